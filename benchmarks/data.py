"""Makes one synthetic input for the benchmarks: python data.py KIND ROWS PATH SEED."""

import bz2
import gzip
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa

BATCH_ROWS = 2_000_000
WORDS = np.array(["alpha", "north gate", "Smith, J.", 'a 5" pipe', "unit 12", "lorem ipsum dolor", "z"])


def table(kind, rows, start, random):
    x = random.uniform(1, 1000, rows).round(4)
    y = (500 + 3 * x + random.normal(0, 50, rows)).round(4)
    frame = pl.DataFrame({"x": x, "y": y})
    index = start + np.arange(rows)
    if kind == "missing":
        return pl.DataFrame(
            {name: frame[name].scatter(np.flatnonzero(random.random(rows) < 0.02), None) for name in "xy"}
        )
    if kind == "weights":
        return frame.with_columns(w=random.uniform(0.9, 1.1, rows).round(2))
    if kind == "currency":
        return frame.with_columns(y=pl.Series([f"${value:,.2f}" for value in y.tolist()]))
    if kind in ("timestamps", "spelled_dates"):
        step, format = (1, "%Y-%m-%dT%H:%M:%S") if kind == "timestamps" else (60, "%d/%m/%Y %H:%M")
        times = np.datetime64("1990-01-01", "ms") + 1000 * step * index
        return frame.with_columns(x=pl.Series(times).dt.strftime(format))
    if kind.startswith("groups"):
        return frame.with_columns(g="site" + pl.Series(random.integers(int(kind[6:]), size=rows)).cast(str))
    if kind == "wide":
        texts = {f"text{at}": pl.Series(WORDS).gather(random.integers(len(WORDS), size=rows)) for at in range(4)}
        numbers = {f"value{at}": random.normal(size=rows).round(3) for at in range(4)}
        return frame.with_columns(id=index, **texts, **numbers).select("id", *texts, "x", *numbers, "y")
    if kind == "columns":
        return frame.with_columns(**{f"y{at}": (y + random.normal(0, 50, rows)).round(2) for at in range(99)})
    if kind == "aligned":
        return frame.select(pl.col(name).cast(str).str.pad_start(11) for name in "xy")
    return frame


def write_text(kind, rows, path, random):
    style = {
        "semicolons": {"separator": ";", "decimal_comma": True},
        "missing": {"null_value": "NA"},
        "wide": {"quote_style": "non_numeric"},
        "aligned": {"separator": " ", "quote_style": "never"},
    }
    with open(path, "wb") as file:
        for start in range(0, rows, BATCH_ROWS):
            frame = table(kind, min(BATCH_ROWS, rows - start), start, random)
            if kind == "jsonl":
                frame.write_ndjson(file)
            else:
                frame.write_csv(file, include_header=not start, **style.get(kind, {}))


def write(kind, rows, path, random):
    plain = path.with_name(f"{path.stem}-text").with_suffix(".csv")
    openers = {"gz": lambda to: gzip.open(to, "wb", 1), "bz2": lambda to: bz2.open(to, "wb", 1)}
    openers["zst"] = lambda to: pa.CompressedOutputStream(str(to), "zstd")
    if kind == "files":
        path.mkdir()
        for number in range(rows // 200):
            write_text("plain", 200, path / f"{number:05}.csv", random)
    elif kind == "parquet":
        table(kind, rows, 0, random).write_parquet(path)
    elif kind in openers:
        write_text("plain", rows, plain, random)
        with open(plain, "rb") as source, openers[kind](path) as target:
            shutil.copyfileobj(source, target)
    elif kind == "xlsx":
        table(kind, rows, 0, random).to_pandas().to_excel(path, index=False)
    elif kind in ("xls", "ods"):
        write_text("plain", rows, plain, random)
        subprocess.run(
            ["soffice", "--headless", "--convert-to", kind, plain.name], cwd=path.parent, capture_output=True
        )
        plain.with_suffix(f".{kind}").rename(path)
    else:
        write_text(kind, rows, path, random)
    plain.unlink(missing_ok=True)


if __name__ == "__main__":
    kind, rows, path, seed = sys.argv[1:]
    write(kind, int(rows), Path(path), np.random.default_rng(int(seed)))
