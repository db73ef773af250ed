"""The ways in which people and their tools save one table. Each turns rows into a file's bytes."""

import csv
import gzip
import io
import json

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq


def cells(rows, *, truth=("no", "yes"), number=str, nested=json.dumps):
    def spelt(value):
        if isinstance(value, bool):
            return truth[value]
        if isinstance(value, float):
            return number(value)
        return nested(value) if isinstance(value, list | dict) else value

    return [list(rows[0]), *([spelt(value) for value in row.values()] for row in rows)]


def delimited(grid, delimiter=",", encoding="utf-8", **style):
    csv.writer(text := io.StringIO(), delimiter=delimiter, **{"lineterminator": "\n", **style}).writerows(
        grid
    )
    return text.getvalue().encode(encoding)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def parquet(table):
    pq.write_table(table, stream := io.BytesIO())
    return stream.getvalue()


def json_lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def _decimal_comma(value):
    return str(value).replace(".", ",")


def _titled(grid):
    blank = [""] * len(grid[0])
    return [["Q3 export", *blank[1:]], blank, *grid[:3], blank, [], *grid[3:], blank, ["Source: our logs"]]


def _untidy(rows, labels):
    """The clean spelling stays the commonest, and so names the group."""
    *first, last = rows
    last = {key: f" {value.swapcase()}\xa0" if key in labels else value for key, value in last.items()}
    return [
        {f" {key.upper().replace('_', ' ')} ": value for key, value in row.items()} for row in (*first, last)
    ]


def _typed(rows):
    return cells(rows, truth=(False, True), number=float)


FORMS = {
    "csv": lambda rows, _: delimited(cells(rows)),
    "tsv": lambda rows, _: delimited(cells(rows, truth=("0", "1")), "\t"),
    "semicolons and decimal commas": lambda rows, _: delimited(cells(rows, number=_decimal_comma), ";"),
    "byte-order mark": lambda rows, _: delimited(cells(rows), encoding="utf-8-sig", lineterminator="\r\n"),
    "utf-16": lambda rows, _: delimited(cells(rows, truth=("FALSE", "TRUE")), "\t", "utf-16"),
    "windows-1252": lambda rows, _: delimited(cells(rows, nested=repr), encoding="cp1252"),
    "titles, empty rows and a footnote": lambda rows, _: delimited(_titled(cells(rows))),
    "spaces and case": lambda rows, labels: delimited(cells(_untidy(rows, labels))),
    "percentages": lambda rows, _: delimited(cells(rows, number="{:.2%}".format), quoting=csv.QUOTE_ALL),
    "exponents": lambda rows, _: delimited(cells(rows, number="{:E}".format)),
    "csv from pandas": lambda rows, _: pd.DataFrame(rows).to_csv().encode(),
    "gzipped csv": lambda rows, _: gzip.compress(delimited(cells(rows))),
    "xlsx": lambda rows, _: workbook(Data=_typed(rows)),
    "xlsx with titles and notes": lambda rows, _: workbook(About=[["Read me"]], Data=_titled(_typed(rows))),
    "json": lambda rows, _: json.dumps(rows, indent=2).encode(),
    "json under a key": lambda rows, labels: json.dumps({"v": 1, "rows": _untidy(rows, labels)}).encode(
        "utf-16"
    ),
    "json by column": lambda rows, _: pd.DataFrame(rows).to_json().encode(),
    "json split": lambda rows, _: pd.DataFrame(rows).to_json(orient="split").encode(),
    "gzipped json lines": lambda rows, _: gzip.compress(json_lines(rows)),
    "parquet": lambda rows, _: parquet(pa.Table.from_pylist(rows)),
    "gzipped parquet": lambda rows, labels: gzip.compress(
        parquet(pa.Table.from_pylist(_untidy(rows, labels)))
    ),
    "all at once": lambda rows, labels: gzip.compress(
        delimited(
            _titled(cells(_untidy(rows, labels), number=lambda value: _decimal_comma(f"{100 * value} %"))),
            ";",
            "cp1252",
            lineterminator="\r\n",
        )
    ),
}
