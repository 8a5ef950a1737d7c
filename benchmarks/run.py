"""Times slr through its command line, and prints the tables of docs/benchmarks.md.

Needs Linux, the `bench` extra, and on the PATH: Rscript with readxl, mlr, gretlcli and soffice.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import peers

FIT = "slr fit {} --x x --y y"
PIPE = "cat {} | slr fit - --x x --y y"
PREDICT = "slr predict model.json {}"
MILLION = 1_000_000
SIZES = (100, 2 * MILLION, 20 * MILLION)
EXTENSIONS = {kind: f".{kind}" for kind in ("xlsx", "xls", "ods", "parquet", "jsonl")} | {"files": ""}

LIBRARY = peers.python("import sys, slr_cli; print(slr_cli.fit(sys.argv[1], x='x', y='y').slope)")
DUCKDB = {"DuckDB": peers.DUCKDB}

# Work, data, rows, slr's command, and the peers.
RACES = [
    ("100 rows, as JSON", "plain", 100, FIT + " --format json", {"R": peers.R}),
    (
        "100 rows",
        "plain",
        100,
        FIT,
        {"R": peers.R, "pandas + statsmodels": peers.STATSMODELS, "Miller": peers.MILLER, "gretl": peers.GRETL},
    ),
    (
        "10 million rows",
        "plain",
        10 * MILLION,
        FIT,
        DUCKDB | {"Polars": peers.POLARS, "pandas + statsmodels": peers.STATSMODELS},
    ),
    ("3 million rows, 11 columns, quoted text", "wide", 3 * MILLION, FIT, DUCKDB),
    ("10 million rows, Parquet", "parquet", 10 * MILLION, FIT, DUCKDB),
    ("2 million rows, JSON Lines", "jsonl", 2 * MILLION, FIT, DUCKDB),
    (
        "200,000 rows, .xlsx",
        "xlsx",
        200_000,
        FIT,
        {"R + readxl": peers.READXL, "pandas + openpyxl + statsmodels": peers.OPENPYXL},
    ),
    ("predict, 2 million rows", "plain", 2 * MILLION, PREDICT, {"pandas": peers.PANDAS_PREDICT}),
    (
        "`--residuals out.xlsx`, 100,000 rows",
        "plain",
        100_000,
        FIT + " --residuals out.xlsx",
        {"pandas + XlsxWriter": peers.PANDAS_WORKBOOK},
    ),
    (
        "10,000 groups, 2 million rows",
        "groups10000",
        2 * MILLION,
        FIT + " --by g --format csv",
        {"DuckDB": peers.DUCKDB_GROUPS, "pandas + SciPy": peers.PANDAS_GROUPS, "Miller": peers.MILLER_GROUPS},
    ),
    (
        "500 files of 200 rows",
        "files",
        100_000,
        FIT + " --format csv",
        {"DuckDB": peers.DUCKDB_FILES, "pandas + SciPy": peers.PANDAS_FILES},
    ),
    (
        "Theil–Sen, 100,000 rows",
        "plain",
        100_000,
        FIT + " --method theil-sen",
        {"SciPy on 5,000 rows": peers.SCIPY_THEIL_SEN},
    ),
]
PEER_ROWS = {peers.SCIPY_THEIL_SEN: 5_000}

FLAGS = [
    "--where 'x>300'",
    "--weights 1/x",
    "--log xy",
    "--se hc3",
    "--se hac",
    "--train-size 0.8",
    "--cv 10",
    "--diagnose",
    "--calibration",
    "--y-error 50",
    "--x-error 5 --y-error 50",
    "--method deming",
    "--method theil-sen",
    "--method passing-bablok",
    "--at 5 --solve 900 --save out.json --explain",
    "--plot -",
    "--plot out.png",
    "--report out.html",
    "--residuals out.csv",
]

# Name, data and command.
FEATURES = [
    ("plain fit", "plain", FIT),
    ("`slr_cli.fit`, from Python", "plain", LIBRARY),
    ("pipe", "plain", PIPE),
    ("semicolons, decimal commas", "semicolons", FIT),
    ("2% missing cells", "missing", FIT),
    ("ISO timestamps", "timestamps", FIT),
    ("dates as 31/12/1990 23:59, `--per year`", "spelled_dates", FIT + " --per year"),
    ("those dates, `--season hour`", "spelled_dates", FIT + " --season hour"),
    ("currency text", "currency", FIT),
    ("aligned columns", "aligned", FIT),
    *((f"`.{kind}`", kind, FIT) for kind in ("gz", "bz2", "zst", "parquet", "jsonl")),
    ("`--x 1/x`", "plain", "slr fit {} --x 1/x --y y"),
    ("`--weights COL`", "weights", FIT + " --weights w"),
    ("`--ahead 3`", "timestamps", FIT + " --ahead 3"),
    *((f"`{flags}`", "plain", f"{FIT} {flags}") for flags in FLAGS),
    ("`--by`, 10 groups", "groups10", FIT + " --by g"),
    ("`--by`, 10,000 groups", "groups10000", FIT + " --by g --format csv"),
    ("`--pool`, the file twice", "plain", "slr fit {} {} --x x --y y --pool"),
    ("`slr predict`", "plain", PREDICT),
    ("`slr predict --inverse`", "plain", PREDICT + " --inverse"),
    ("`slr describe`", "plain", "slr describe {}"),
]

# Work whose size has a limit of its own, or grows in another way than by rows.
GROWTH = [
    ("rows, from a file", FIT, [("plain", 10 * MILLION), ("plain", 100 * MILLION)]),
    ("rows, from a pipe", PIPE, [("plain", 10 * MILLION), ("plain", 100 * MILLION)]),
    ("rows, `--cv 10`", FIT + " --cv 10", [("plain", 10 * MILLION), ("plain", 100 * MILLION)]),
    (
        "10,000 then 100,000 groups",
        FIT + " --by g --format csv",
        [("groups10000", 2 * MILLION), ("groups100000", 2 * MILLION)],
    ),
    ("500 then 5,000 files", FIT + " --format csv", [("files", 100_000), ("files", MILLION)]),
    ("100 columns, `--y '*'`", "slr fit {} --x x --y '*'", [("columns", 20_000), ("columns", 200_000)]),
    ("`.xlsx`", FIT, [("xlsx", 20_000), ("xlsx", 200_000)]),
    ("`.ods`", FIT, [("ods", 20_000), ("ods", 200_000)]),
    ("`.xls`", FIT, [("xls", 6_000), ("xls", 60_000)]),
    ("`--report out.xlsx`", FIT + " --report out.xlsx", [("plain", 10_000), ("plain", 100_000)]),
    ("`slr predict -o out.xlsx`", PREDICT + " -o out.xlsx", [("plain", 10_000), ("plain", 100_000)]),
]


class Bench:
    def __init__(self, folder, seed, runs):
        self.folder, self.seed, self.runs = folder, seed, runs
        self.patience = 25  # seconds of repeats for one row of a table
        self.once((FIT + " --save model.json").replace("{}", self.data("plain", 100)))

    def data(self, kind, rows):
        path = self.folder / f"{kind}-{rows}-{self.seed}{EXTENSIONS.get(kind, '.csv')}"
        if not path.exists():
            # In a process of its own: a child's peak memory starts from that of its parent.
            maker = Path(__file__).with_name("data.py")
            subprocess.run([sys.executable, maker, kind, str(rows), path, str(self.seed)], check=True)
        return shlex.quote(str(path)) + "/*.csv" * (kind == "files")

    def once(self, command):
        start = time.perf_counter()
        process = subprocess.Popen(
            command, shell=True, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        # With a hundred rows in thousands of groups, most groups cannot be fitted.
        if status and not ("--by" in command and "-100-" in command):
            sys.exit(f"failed: {command}")
        return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)

    def time(self, *jobs):
        """Median seconds and peak MB of each (command, kind, rows). The runs take turns, after one to warm up."""
        commands = [command.replace("{}", self.data(kind, rows)) for command, kind, rows in jobs]
        warm_up = [self.once(command) for command in commands]
        rounds = min(self.runs, int(self.patience / sum(seconds for seconds, _ in warm_up)))
        results = zip(*[[self.once(command) for command in commands] for _ in range(rounds)] or [warm_up], strict=True)
        return [(statistics.median(each[0] for each in runs), max(each[1] for each in runs)) for runs in results]


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def header(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))


def cost(seconds, megabytes):
    return f"{seconds:.{3 if seconds < 1 else 2}f} s, {megabytes:,.0f} MB"


def races(bench, word):
    header("Work", "slr", "Peer", "Peer's cost", "Ratio")
    for work, kind, rows, command, others in (race for race in RACES if word in race[0]):
        # One peer at a time, since whatever runs after a process that took much memory is slowed by it.
        for at, (name, other) in enumerate(others.items()):
            own, theirs = bench.time((command, kind, rows), (other, kind, PEER_ROWS.get(other, rows)))
            row("" if at else work, cost(*own), name, cost(*theirs), f"{own[0] / theirs[0]:.3g}")


def cores(bench):
    header("10 million rows", "One core", "All cores")
    for name, command in ({"slr": FIT} | DUCKDB).items():
        costs = bench.time(*((prefix + command, "plain", 10 * MILLION) for prefix in ("taskset -c 0 ", "")))
        row(name, *(cost(*each) for each in costs))
    script = shlex.join([sys.executable, str(Path(__file__).with_name("main_thread.py"))])
    subprocess.run(f"{script} {bench.data('plain', 10 * MILLION)}", shell=True, check=True)


def features(bench, word, sizes):
    header("Feature", *(f"{size:,} rows" for size in sizes), "Against plain")
    for name, kind, command in (feature for feature in FEATURES if word in feature[0]):
        own, plain = bench.time((command, kind, SIZES[1]), (FIT, "plain", SIZES[1]))
        costs = [own if size == SIZES[1] else bench.time((command, kind, size))[0] for size in sizes]
        row(name, *(cost(*each) for each in costs), f"{own[0] / plain[0]:.3g}")


def growth(bench, word):
    header("Work", "Rows", "Cost", "Rows", "Cost")
    for work, command, inputs in (each for each in GROWTH if word in each[0]):
        row(
            work,
            *(cell for kind, rows in inputs for cell in (f"{rows:,}", cost(*bench.time((command, kind, rows))[0]))),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    tables = ["peers", "cores", "features", "growth"]
    parser.add_argument("tables", nargs="*", default=tables, help=", ".join(tables))
    parser.add_argument("-k", default="", metavar="WORD", help="only the rows that name this word")
    parser.add_argument("--data", type=Path, help="keep the inputs here (about 11 GB), to use them again")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument("--quick", action="store_true", help="features at 2 million rows only")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.data or Path(scratch)).absolute()
        folder.mkdir(exist_ok=True)
        bench = Bench(folder, args.seed, args.runs)
        if "peers" in args.tables:
            races(bench, args.k)
        if "cores" in args.tables:
            cores(bench)
        bench.patience = 4
        if "features" in args.tables:
            features(bench, args.k, SIZES[1:2] if args.quick else SIZES)
        if "growth" in args.tables:
            growth(bench, args.k)


if __name__ == "__main__":
    main()
