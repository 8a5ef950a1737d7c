"""Rows as the bytes of each format."""

import bz2
import gzip
import io
import json

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import xlwt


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


def xls(rows):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("data")
    for number, row in enumerate(rows):
        for at, cell in enumerate(row):
            sheet.write(number, at, cell)
    return saved(workbook.save)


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
