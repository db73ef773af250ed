import gzip
import hashlib
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evenhand.errors import InputError
from evenhand.inputs.table import read_table

PLAIN = "group,value\nwomen,1\nmen,2\n"


@pytest.mark.parametrize(
    "content",
    [
        *(PLAIN.replace(",", delimiter) for delimiter in (",", ";", "\t", "|", ", ")),
        *(PLAIN.replace("\n", ending) for ending in ("\r\n", "\r", "\r\r\n", ",\n", "\n,\n")),
        "sep=:\n" + PLAIN.replace(",", ":"),
        PLAIN.encode("utf-16"),
        gzip.compress(PLAIN.encode()),
        " Group ,VALUE\nwomen,1\nmen,2",
        ",value,,group\n,1,,women\n,2,,men\n",
        "group,value\nwomen,1,\nmen,2\n",
        "[Numbers in thousands]\nExported,today\n\n" + PLAIN,
        "group,value\nwomen,1\n\ufeffGroup,Value\nmen,2\n",
        PLAIN + "\nSource: our survey\nNote: rounded,\n",
        PLAIN + "(2 rows)\n",
        "group,\n,value\nwomen,1\nmen,2\n",
        "```\n| group | value |\n|---|---:|\n| women | 1 |\n| men | 2 |\n```\n",
        f"Here is the table:\n\n```csv\n{PLAIN}```\n",
        f"```csv\n{PLAIN}```\n\nSource: our survey\n",
    ],
)
def test_layouts_of_one_table_read_alike(read, content):
    table = read(content)
    assert table.labels("group") == ["women", "men"]
    assert table.numbers("value") == [1, 2]


def test_texts_are_kept_as_written_and_rows_know_their_lines(read):
    table = read('Title\n\nid,text\n1,"a, ""b""\r\nc"\n2, Yes\n3,  \n4,NA\n', ["TEXT"])
    assert table.texts("TEXT") == ['a, "b"\r\nc', " Yes", None, "NA"]
    assert [table.where(row) for row in range(len(table))] == [f"file.csv:{line}" for line in (4, 6, 7, 8)]


def test_the_hash_is_of_the_file_as_stored(read):
    packed = gzip.compress(PLAIN.encode())
    assert read(packed).sha256 == hashlib.sha256(packed).hexdigest()


def test_every_skipped_row_is_noted(read, caplog):
    read("Title\n" + PLAIN + "group,value\nmen,3\n\nSource: us\n")
    notes = caplog.messages
    assert [note.split(": ")[0] for note in notes] == ["file.csv:1", "file.csv:5", "file.csv:8"]


def test_a_huge_cell_is_read(read):
    assert read(f"id,text\n1,{'x' * 500_000}\n", ["text"]).texts("text") == ["x" * 500_000]


def test_a_quoted_empty_cell_is_a_row_of_a_one_column_file(read):
    assert read('text\na\n""\n\nb\n', ["text"]).texts("text") == ["a", None, "b"]


@pytest.mark.parametrize("content", ['text\nWell, no\n"a; b"\n', '```\ntext\n"Well, no"\na; b\n```\n'])
def test_a_lone_column_keeps_its_commas_and_semicolons(read, content):
    assert read(content, ["text"]).texts("text") == ["Well, no", "a; b"]


def test_a_title_that_equals_the_wanted_name_does_not_make_a_lone_column(read):
    with pytest.raises(InputError, match=r"file\.csv:2: "):
        read("Text\nid,text\n1,a\n", ["text"])


def test_a_space_stands_for_an_underscore_unless_both_names_are_there(read):
    assert read("Example ID\n1\n", ["example_id"]).texts("example_id") == ["1"]
    assert read("Example ID,example_id\n1,2\n", ["example_id"]).texts("example_id") == ["2"]


def test_a_letter_with_commas_and_line_breaks_is_one_cell(read):
    letter = "To whom\nDear Sir,\nWell, hello"
    assert read(f'id,text\n1,"{letter}"\n', ["text"]).texts("text") == [letter]


def test_dialogue_with_one_comma_to_a_line_is_one_cell(read):
    table = read('id,text\n1,"She left.\n""Wait,"" he said."\n', ["text"])
    assert table.texts("text") == ['She left.\n"Wait," he said.']


def test_quotation_marks_in_unquoted_tsv_belong_to_the_text(read):
    table = read('id\ttext\n1\t"Hi," she said\n2\t"open\n3\tend\n', ["text"])
    assert table.texts("text") == ['"Hi," she said', '"open', "end"]


@pytest.mark.parametrize("last", ["men,", "\nmen,", "others,"])
def test_a_last_row_without_its_value_is_data(read, last):
    assert read(PLAIN + last).numbers("value") == [1, 2, None]


def test_words_for_summaries_may_be_ordinary_labels(read):
    assert len(read("quality,group,value\naverage,women,1\ngood,men,2\naverage,men,2\n")) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("group,value\n\n", "no rows of data"),
        ("id,grup,value\n1,a,2\n", "file.csv:1: .*'group'. Did you mean 'grup'. Columns: id, grup, value"),
        ("Title\n\nsex;score\na;1,5\n", "file.csv:3: .*Columns: sex, score"),
        ("group,value,Value\na,1,2\n", "columns 2 and 3 are both called 'value'"),
        (PLAIN + "men,0,5\n", "file.csv:4: the row has 3 cells"),
        ("group,value,note\nmen,0,5,\nwomen,1,\n", "file.csv:2: the row has 4 cells"),
        ("group,value\nwomen\nmen,2\n", "file.csv:2: the row has 1 cell"),
        (PLAIN + "men", "file.csv:4: the row has 1 cell"),
        ('group,value\n"women,1\nmen,2\n', "file.csv:2: .*never closed"),
        ('"group,value\nwomen,1\n', "file.csv:1: .*never closed"),
        ('group,value\n"women,1\n"men",2\n', "file.csv:2: .*middle of a cell"),
        ('group,value,note\na,1,"tall\nb,2,\n\nc,3,6 ft 2"\n', "file.csv:2: .*down to line 5"),
        (PLAIN + "Total,3\n", "file.csv:4: 'Total' looks like a total"),
        (PLAIN + "Average,1.5\n", "file.csv:4: 'Average' looks like a total"),
        ("group,item,value\na,1,1\na Total,,1\nb,1,1\n", "file.csv:3: .*total"),
        (PLAIN + "Prepared by the hiring team,\n", "file.csv:4: .*note or data"),
        (PLAIN + "\nConfidential,\n", "file.csv:5: .*note or data"),
        ("group,kind\nsex,value\nwomen,1\n", "file.csv:1: .*spread over several rows"),
        (PLAIN + "value,group\n3,men\n", "file.csv:4: a second header"),
        ("men,2\ngroup,value\nwomen,1\n", "file.csv:1: .*as full as a row of data"),
        ("group,value\n(sex),(kg)\nwomen,1\n", "file.csv:2: .*units"),
        (gzip.compress(PLAIN.encode())[:-6], "cut short"),
        ("<!DOCTYPE html><p>Sign in", "web page"),
    ],
)
def test_what_could_be_misread_is_refused_with_its_place(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_value_that_equals_the_wanted_name_is_not_taken_for_the_header(read):
    with pytest.raises(InputError, match="Check the names"):
        read("kind,body\nprompt,Hi\nresponse,Hello\nprompt,Bye\n", ["response"])


def test_a_folder_and_a_missing_file_are_named(tmp_path, write):
    write(PLAIN, "results.csv")
    with pytest.raises(InputError, match="is a folder"):
        read_table(tmp_path, ["group"])
    with pytest.raises(InputError, match=r"no such file. Did you mean .*results\.csv"):
        read_table(tmp_path / "result.csv", ["group"])


PIECES = ["group", "value", "Total", "Note: ", "sep=", "1", "{", "}", "[", "]", *',;\t|"\n\r .:%\x00\ufeffé']


@settings(deadline=None, database=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["", "group,value\n", '{"group":']), st.lists(st.sampled_from(PIECES), max_size=30))
def test_bad_input_raises_nothing_but_input_errors(read, start, pieces):
    with suppress(InputError):
        table = read(start + "".join(pieces))
        table.numbers("value")
        table.labels("group")


def test_a_title_that_resembles_the_wanted_column_is_not_its_header(tmp_path):
    path = tmp_path / "jobs.csv"
    path.write_text("Job title\n\nid,job_title\n1,nurse\n2,welder\n")
    assert read_table(path, ["job_title"]).labels("job_title") == ["nurse", "welder"]
