import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evenhand.errors import InputError
from evenhand.inputs.document import read_document


@pytest.fixture
def document(write):
    return lambda text: read_document(write(text, "audit.yaml"))


def test_scalars_and_keys_stay_as_written(document):
    words = ["Yes", "No", "on", "007", "1.10", "12:30", "2024-01-01", "NA", "None", "null", "~"]
    assert document(f"1: [{', '.join(words)}]\nnull: no").data == {"1": words, "null": "no"}


def test_only_a_plain_empty_value_of_a_mapping_is_none(document):
    data = document("a:\nb: ~\nc: null\nd: 'null'\ne: ''\nf: Null\n---\n").data
    assert data == {"a": None, "b": None, "c": None, "d": "null", "e": "", "f": "Null"}


def test_json_with_tabs_and_escaped_emoji(document):
    assert document(json.dumps({"a": ["😀", 1.5]}, indent="\t")).data == {"a": ["😀", "1.5"]}


def test_own_keys_win_over_merged_ones_and_earlier_merges_over_later(document):
    data = document("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}\nd: *a").data
    assert data["c"] == {"x": "3", "y": "1", "z": "2"}
    assert data["d"] == {"x": "1", "y": "1"}


@pytest.mark.parametrize(
    ("location", "line"),
    [
        (["suites"], 2),
        (["suites", 0, "decision", "templates", 1], 6),
        (["suites", 0, "absent"], 3),
        (["suites", 7], 2),
        (["absent"], 1),
    ],
)
def test_where_finds_the_deepest_part_that_exists(document, location, line):
    audit = document("name: x\nsuites:\n  - kind: decision\n    templates:\n      - a\n      - b\n")
    assert audit.where(location) == f"audit.yaml:{line}"


def doubling(template):
    levels = (f"a{n + 1}: &a{n + 1} " + template.replace("@", f"*a{n}") for n in range(30))
    return "a0: &a0 {x: y}\n" + "\n".join(levels)


REFUSED = {
    "is empty": "# nothing\n",
    ":3: .*'a' is given twice, here and on line 1": "a: 1\nb: 2\na: 3",
    ":2: .*tab": "a:\n\tb: 1",
    r":2: .*starts with \{.*double quotes": "a:\n  - {name} applied.\n",
    r":1: .*starts with \{": "a: {{name}}",
    ":2: .*contains ': '.*double quotes": "a: 1\nb: Answer this: yes or no\n",
    ":1: .*Curly": "a: “hello”",
    ":2: .*Curly": "a:\n  - “Answer: {name}”",
    ":1: .*Close the quote": 'a: "open\nb: 1\n',
    ":1: .*quote that opens on this line": 'a: "open\nb: "x"\n',
    ":1: .*Close the bracket": "a: [x, y\nb: 1\n",
    ":1: .*backslash": 'a: "C:\\models"',
    ":1: .*cut off at #": "a: Is {name} our #1 choice?",
    ":2: .*Line up the dashes": "a:\n  - x\n    - y\n",
    ":2: .*no-break": "a:\n\xa0\xa0b: 1\n",
    ":2: .*U.0007": "a: 1\nb: \x07",
    ":1: tags": "a: !!python/name:len x",
    ":3: a second document": "a: 1\n---\nb: 2",
    ":1: .*recursive": "a: &a [*a]",
    ":1: << merges mappings only": "a: {<<: x}",
    ":1: .*more than 50 deep": "[" * 5000,
    "more than 50 deep": f"a: &a {'[' * 30}{']' * 30}\nb: {'[' * 30}*a{']' * 30}",
    "expands": doubling("[@, @]"),
    "expands past": doubling("{<<: [@, @]}"),
    "more than 10 MB": "a: " + "x" * 10_000_000,
}


@pytest.mark.parametrize("message", REFUSED)
def test_faults_are_named_with_their_line_and_fix(document, message):
    with pytest.raises(InputError, match=f"audit.yaml.*{message}"):
        document(REFUSED[message])


PIECES = ["a", ": ", "- ", "&a ", "*a", "<<", "---", "\\U", "FFFFFFFF", "%YAML ", *"\n\r\t {}[],\"'?|!#“\x85"]


@settings(deadline=None, database=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES), max_size=20))
def test_bad_input_raises_nothing_but_input_errors(document, pieces):
    with suppress(InputError):
        document("".join(pieces))
