"""Rows as the bytes of each format."""

import bz2
import gzip
import io
import json
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import xlwt

EMPTY_VALUE = b"<v></v>"  # of a formula, as openpyxl writes it


def text(rows):
    return "".join(",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in rows).encode()


def saved(save):
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


def book(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return workbook


def edited(archive, member, old, new):
    def save(to):
        with zipfile.ZipFile(io.BytesIO(archive)) as source, zipfile.ZipFile(to, "w") as target:
            assert old in source.read(member)
            for name in source.namelist():
                target.writestr(name, source.read(name).replace(old, new) if name == member else source.read(name))

    return saved(save)


def with_formulas(rows):
    """A workbook in which each pair among the cells is a formula and its value."""
    pairs = [cell for row in rows for cell in row if isinstance(cell, tuple)]
    content = saved(book(data=[[f"={cell[0]}" if cell in pairs else cell for cell in row] for row in rows]).save)
    for formula, value in pairs:
        start = f"<f>{formula}</f>".encode()
        content = edited(content, "xl/worksheets/sheet1.xml", start + EMPTY_VALUE, start + b"<v>%r</v>" % value)
    return content


def xls(rows):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("data")
    for number, row in enumerate(rows):
        for at, cell in enumerate(row):
            sheet.write(number, at, cell)
    return saved(workbook.save)


def parquet(columns, **settings):
    return saved(lambda to: pq.write_table(pa.table(columns), to, **settings))


def records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


WORKBOOKS = {
    "xlsx": lambda rows: saved(book(data=rows).save),
    "xls": xls,
    "ods": lambda rows: saved(
        lambda to: pd.DataFrame([dict(enumerate(row)) for row in rows]).to_excel(
            to, engine="odf", header=False, index=False
        )
    ),
}
WRITERS = WORKBOOKS | {
    "csv": text,
    "gz": lambda rows: gzip.compress(text(rows[:3]), mtime=0) + gzip.compress(text(rows[3:]), mtime=0),
    "bz2": lambda rows: bz2.compress(text(rows)),
    "zst": lambda rows: pa.compress(text(rows), "zstd", asbytes=True),
    "jsonl": lambda rows: "".join(json.dumps(record) + "\n" for record in records(rows)).encode(),
    "parquet": lambda rows: saved(lambda to: pq.write_table(pa.Table.from_pylist(records(rows)), to)),
}
