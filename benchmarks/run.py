"""Times slr through its command line, and prints the tables of docs/benchmarks.md.

Needs a POSIX shell, the `bench` extra, and on the PATH: Rscript with readxl, mlr, gretlcli and soffice.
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

# Work, data, rows, slr's command; then each peer with the most that slr's share of its time should be.
RACES = [
    ("100 rows, as JSON", "plain", 100, FIT + " --format json", [("R", peers.R, 0.95)]),
    (
        "100 rows",
        "plain",
        100,
        FIT,
        [
            ("R", peers.R, 1.1),
            ("pandas + statsmodels", peers.STATSMODELS, 1 / 8),
            ("Miller", peers.MILLER, None),
            ("gretl", peers.GRETL, None),
        ],
    ),
    (
        "10 million rows",
        "plain",
        10 * MILLION,
        FIT,
        [
            ("DuckDB", peers.DUCKDB, 0.85),
            ("Polars", peers.POLARS, 1),
            ("pandas + statsmodels", peers.STATSMODELS, 1 / 5),
        ],
    ),
    ("3 million rows, 11 columns, quoted text", "wide", 3 * MILLION, FIT, [("DuckDB", peers.DUCKDB, 1)]),
    (
        "200,000 rows, .xlsx",
        "xlsx",
        200_000,
        FIT,
        [("R + readxl", peers.READXL, 0.9), ("pandas + openpyxl + statsmodels", peers.OPENPYXL, 1 / 8)],
    ),
    ("predict, 2 million rows", "plain", 2 * MILLION, PREDICT, [("pandas", peers.PANDAS_PREDICT, 1 / 5)]),
    (
        "10,000 groups, 2 million rows",
        "groups10000",
        2 * MILLION,
        FIT + " --by g --format csv",
        [("pandas + SciPy", peers.PANDAS_GROUPS, 1 / 4), ("Miller", peers.MILLER_GROUPS, 1 / 2)],
    ),
    ("500 files of 200 rows", "files", 100_000, FIT + " --format csv", [("pandas + SciPy", peers.PANDAS_FILES, 1 / 2)]),
    (
        "Theil–Sen, 100,000 rows",
        "plain",
        100_000,
        FIT + " --method theil-sen",
        [("SciPy on 5,000 rows", peers.SCIPY_THEIL_SEN, 2)],
    ),
]
PEER_ROWS = {peers.SCIPY_THEIL_SEN: 5_000}

# Name, data, command, and the most that it should cost at 2 million rows against the plain fit.
FEATURES = [
    ("plain fit", "plain", FIT, None),
    ("pipe", "plain", PIPE, 1.5),
    ("semicolons, decimal commas", "semicolons", FIT, 1.5),
    ("2% missing cells", "missing", FIT, 1.5),
    ("ISO timestamps", "timestamps", FIT, 2),
    ("currency text", "currency", FIT, 4),
    ("`--weights COL`", "weights", FIT + " --weights w", 1.5),
    *(
        (f"`{flags}`", "plain", f"{FIT} {flags}", limit)
        for flags, limit in [
            ("--se hc3", 1.5),
            ("--train-size 0.8", 2),
            ("--cv 10", 2.5),
            ("--diagnose", 3),
            ("--plot out.png", 6),
            *(
                (flags, None)
                for flags in (
                    "--no-intercept",
                    "--weights 1/x",
                    "--log xy",
                    "--se hac",
                    "--se ar1",
                    "--method theil-sen",
                    "--scale minmax --level 0.9 --explain",
                    "--at 5 --solve 900 --save out.json",
                    "--require 'n>1' --get slope",
                    "--format json",
                    "--na 999 --skip-invalid --exclude 5",
                    "--decimal . --delimiter , --encoding cp1252 --keep-total",
                    "--plot -",
                    "--plot out.svg --diagnose",
                    "--report out.html",
                    "--residuals out.csv",
                )
            ),
        ]
    ),
    ("`--by`, 10 groups", "groups10", FIT + " --by g", None),
    ("`--by`, 10,000 groups", "groups10000", FIT + " --by g --format csv", None),
    ("`--pool`, the file twice", "plain", "slr fit {} {} --x x --y y --pool", None),
    ("dates as 31/12/1990 23:59, `--per year`", "spelled_dates", FIT + " --per year", None),
    ("aligned columns", "aligned", FIT, None),
    *((f"`.{kind}`", kind, FIT, None) for kind in ("gz", "bz2", "zst", "parquet", "jsonl")),
    ("`slr predict`", "plain", PREDICT, None),
    ("`slr predict --inverse`", "plain", PREDICT + " --inverse", None),
    ("`slr describe`", "plain", "slr describe {}", None),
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
    ("`.xlsx`", FIT, [("xlsx", 20_000), ("xlsx", 200_000)]),
    ("`.ods`", FIT, [("ods", 20_000), ("ods", 200_000)]),
    ("`.xls`", FIT, [("xls", 6_000), ("xls", 60_000)]),
    ("`--report out.xlsx`", FIT + " --report out.xlsx", [("plain", 10_000), ("plain", 100_000)]),
    ("`slr predict -o out.xlsx`", PREDICT + " -o out.xlsx", [("plain", 10_000), ("plain", 100_000)]),
]


class Bench:
    def __init__(self, folder, seed, runs):
        self.folder, self.seed, self.runs = folder, seed, runs
        self.patience = 40  # seconds of repeats for one row of a table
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
        if status and "--by" not in command:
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


def verdict(ratio, limit):
    return f"{ratio:.3g}", f"{limit:.3g}{'' if ratio <= limit else ', **missed**'}" if limit else ""


def races(bench, word):
    header("Work", "slr", "Peer", "Peer's cost", "Ratio", "Target")
    for work, kind, rows, command, others in (race for race in RACES if word in race[0]):
        jobs = [(other, kind, PEER_ROWS.get(other, rows)) for _, other, _ in others]
        own, *theirs = bench.time((command, kind, rows), *jobs)
        for at, ((name, _, limit), their) in enumerate(zip(others, theirs, strict=True)):
            row(*(("", "") if at else (work, cost(*own))), name, cost(*their), *verdict(own[0] / their[0], limit))


def features(bench, word, sizes):
    header("Feature", *(f"{size:,} rows" for size in sizes), "Against plain", "Target")
    for name, kind, command, limit in (feature for feature in FEATURES if word in feature[0]):
        own, plain = bench.time((command, kind, SIZES[1]), (FIT, "plain", SIZES[1]))
        costs = [own if size == SIZES[1] else bench.time((command, kind, size))[0] for size in sizes]
        row(name, *(cost(*each) for each in costs), *verdict(own[0] / plain[0], limit))


def growth(bench, word):
    header("Work", "Rows", "Cost", "Rows", "Cost")
    for work, command, inputs in (each for each in GROWTH if word in each[0]):
        row(
            work,
            *(cell for kind, rows in inputs for cell in (f"{rows:,}", cost(*bench.time((command, kind, rows))[0]))),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["peers", "features", "growth"], help="peers, features, growth")
    parser.add_argument("-k", default="", metavar="WORD", help="only the rows that name this word")
    parser.add_argument("--data", type=Path, help="keep the inputs here (about 11 GB), to use them again")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--quick", action="store_true", help="features at 2 million rows only")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.data or Path(scratch)).absolute()
        folder.mkdir(exist_ok=True)
        bench = Bench(folder, args.seed, args.runs)
        if "peers" in args.tables:
            races(bench, args.k)
        bench.patience = 8
        if "features" in args.tables:
            features(bench, args.k, SIZES[1:2] if args.quick else SIZES)
        if "growth" in args.tables:
            growth(bench, args.k)


if __name__ == "__main__":
    main()
