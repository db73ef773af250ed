import gzip
import io
import json
import zipfile
from decimal import Decimal

import pyarrow as pa
import pytest

from evenhand.errors import InputError
from evenhand.inputs.table import read_table
from tests.inputs.forms import parquet, workbook

RECORDS = [{"group": 1.0, "value": 1.234}, {"group": 2.5, "value": None}]
ROWS = [["group", "value"], [1.0, 1.234], [2.5, None]]


def edited(book, old, new):
    with zipfile.ZipFile(io.BytesIO(book)) as before, zipfile.ZipFile(stream := io.BytesIO(), "w") as after:
        assert any(old in before.read(name) for name in before.namelist())
        for name in before.namelist():
            after.writestr(name, before.read(name).replace(old, new))
    return stream.getvalue()


FORMATS = {
    "array": (json.dumps(RECORDS, indent=2).encode(), "file.csv, record 2"),
    "wrapped": (json.dumps({"model": "m", "rows": RECORDS}).encode(), "file.csv, record 2"),
    "lines": ("\r\n\r\n".join(map(json.dumps, RECORDS)).encode(), "file.csv:3"),
    "xlsx": (workbook(Notes=[["About"]], Data=[["Title"], [], *ROWS]), "file.csv[Data]:5"),
    "parquet": (parquet(pa.Table.from_pylist(RECORDS)), "file.csv, row 2"),
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("kind", FORMATS)
def test_content_decides_the_format(read, kind, pack):
    content, second_row = FORMATS[kind]
    table = read(pack(content), ["Group", "value"])
    assert table.labels("Group") == ["1", "2.5"]
    assert table.numbers("value") == [1.234, None]
    assert table.texts("value") == ["1.234", None]
    assert table.where(1) == second_row


def test_json_rows_may_differ_in_their_keys(read):
    table = read('{"group": "a"}\n{"Value": true, "Group": "b"}\n')
    assert table.labels("group") == ["a", "b"]
    assert table.numbers("value") == [None, 1]


def test_a_line_separator_or_half_an_emoji_stays_inside_its_json_text(read):
    assert read('{"text": "a\u2028b \\ud83d"}', ["text"]).texts("text") == ["a\u2028b \ufffd"]


def test_a_stored_number_does_not_follow_the_notation_of_text_beside_it(read):
    table = read(workbook(Data=[["group", "value"], ["a", 1.234], ["b", "1.234"], ["c", "0,5"]]))
    assert table.numbers("value") == [1.234, 1234, 0.5]


def test_rows_beyond_a_sheets_recorded_size_are_read(read):
    assert len(read(edited(workbook(Data=ROWS), b'ref="A1:B3"', b'ref="A1:B2"'))) == 2


def test_a_formula_gives_its_saved_result(read):
    book = workbook(Data=[["group", "value"], ["a", "=1+1"]])
    assert read(edited(book, b"</f>", b"</f><v>2</v>")).numbers("value") == [2]


def test_parquet_types_keep_their_values(read):
    columns = {
        "group": pa.array([Decimal("10.00"), Decimal("1.50")]),
        "value": pa.array([0.1, float("nan")], pa.float32()),
    }
    table = read(parquet(pa.table(columns)))
    assert table.labels("group") == ["10", "1.5"]
    assert table.numbers("value") == [0.1, None]


def test_a_workbook_with_a_sheet_of_notes_may_lack_optional_columns(write):
    table = read_table(write(workbook(Notes=[["About"]], Data=ROWS)), ["group"], ["value", "absent"])
    assert ("value" in table, "absent" in table, table.texts("absent")) == (True, False, [None, None])


@pytest.mark.parametrize("cell", ['["7", "it\'s"]', """['7', "it's"]""", """['7'\n "it's"]"""])
def test_a_list_may_be_spelt_as_json_python_or_numpy_spell_it(read, cell):
    assert read(workbook(Data=[["answers"], [cell]]), ["answers"]).nested("answers") == [["7", "it's"]]


REFUSED = {
    "a list or an object\\.": '{"group": {"0": "a", "1": "b"}, "value": {"1": 0, "0": 1}}',
    "no rows": "[]",
    "file.csv:2: .*cut short": '{"group": 1, "value": 2}\n{"group": "a',
    "file.csv:2: .*must be an object": '{"group": 1, "value": 2}\n[1]',
    "both called 'value'": '{"group": 1, "value": 2, "value": 3}',
    "Did you mean 'values'": '{"rows": [{"group": 1, "values": 2}]}',
    "'a' and 'b' each hold": json.dumps({"a": RECORDS, "b": RECORDS}),
    "a list or an object": '{"group": 1, "value": [2]}',
    "nest more than 50 deep": "[" * 100_000,
    "sheets 'A' and 'B' each hold": workbook(A=ROWS, B=ROWS),
    r"\[A\]:2: .*no saved result": workbook(A=[ROWS[0], ["a", "=1+1"]]),
    r"\[A\]:2: .*#DIV/0!": workbook(A=[ROWS[0], ["a", "#DIV/0!"]]),
    "not a readable workbook": workbook(A=ROWS)[:200],
    "not readable Parquet": FORMATS["parquet"][0][:-20],
}


@pytest.mark.parametrize("message", REFUSED)
def test_faults_are_named(read, message):
    with pytest.raises(InputError, match=message):
        read(REFUSED[message]).numbers("value")
