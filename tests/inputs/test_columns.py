import pytest

from evenhand.errors import InputError


@pytest.fixture
def column(read):
    def table(cells, delimiter=","):
        rows = "".join(f'{number}{delimiter}"{cell}"\n' for number, cell in enumerate(cells))
        return read(f"id{delimiter}x\n{rows}", ["x"])

    return table


@pytest.mark.parametrize(
    ("cells", "delimiter", "expected"),
    [
        (["Yes", " no ", "Y", "n", "TRUE", "false", "1"], ",", [1, 0, 1, 0, 1, 0, 1]),
        (["", "NA", "n/a", "NULL", "NaN", "-", "(S)", "0"], ",", [None] * 7 + [0]),
        (["50%", "1.1 %", "0.25"], ",", [0.5, 0.011, 0.25]),
        (["−3", "(4)", "5-", "+6", "1e-3", ".5", "１２"], ",", [-3, -4, -5, 6, 0.001, 0.5, 12]),
        (["$1,234.50", "-$2", "$-3", "1,23,456"], ",", [1234.5, -2, -3, 123456]),
        (["1.234,5 €", "1\xa0234,5", "1.234"], ";", [1234.5, 1234.5, 1234]),
        (["1'234.5"], ";", [1234.5]),
        (["1,234", "0,5"], ",", [1.234, 0.5]),
        (["1,234", "987"], ",", [1234, 987]),
        (["1.234", "2"], ",", [1.234, 2]),
        (["1,234", "2"], ";", [1.234, 2]),
        (["1.234", "0.125"], "\t", [1.234, 0.125]),
        (["1.234", "1.234.567"], "\t", [1234, 1234567]),
    ],
)
def test_numbers_are_read_as_their_writer_meant(column, cells, delimiter, expected):
    assert column(cells, delimiter).numbers("x") == expected


@pytest.mark.parametrize(
    "cell", ["maybe", "inf", "1e999", "10²", "1_000", "1,2,3", "1 2", "3-5", "--1", "<5"]
)
def test_anything_else_is_refused_with_its_line_and_value(column, cell):
    with pytest.raises(InputError, match=f"file.csv:3: 'x' holds '{cell}'"):
        column(["1", cell]).numbers("x")


@pytest.mark.parametrize(
    ("cells", "delimiter", "message"),
    [
        (["45.000", "52.500"], ";", "may mean 45 or 45000"),
        (["1,234", "987"], ";", "may mean"),
        (["1,234"], "\t", "may mean"),
        (["0.5", "0,5"], ";", "one way"),
        (["50%", "50"], ",", "one scale"),
        (["yes", "2"], ",", "one scale"),
        (["$5", "€5"], ",", "one scale"),
    ],
)
def test_a_column_that_could_be_read_two_ways_is_refused(column, cells, delimiter, message):
    with pytest.raises(InputError, match=message):
        column(cells, delimiter).numbers("x")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["WOMEN", "Women", " Women\xa0", "\u200bwomen"], ["Women"] * 4),
        (["Zoe\u0308", "Zoë", "a \xa0b", "a b"], ["Zoë", "Zoë", "a b", "a b"]),
        (["NA", "None", "Nan", "null"], ["NA", "None", "Nan", "null"]),
        (["007", "7", "1.1", "1.10", "Weiß", "Weiss"], ["007", "7", "1.1", "1.10", "Weiß", "Weiss"]),
        (["1.0", "2.0"], ["1", "2"]),
        (["1", "1.0"], ["1", "1"]),
    ],
)
def test_labels_merge_only_spellings_of_the_same_thing(column, cells, expected):
    assert column(cells).labels("x") == expected


def test_tags_merge_spellings_and_may_be_blank(column):
    assert column(["Law", "", " law", "Total"]).tags("x") == ["Law", None, "Law", "Total"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["a", " ", ""], "file.csv:3: 'x' is blank in 2 rows"),
        (["men", "men."], "file.csv:3: .*both 'men.' and 'men'"),
        (["men", "Total"], "file.csv:3: .*total"),
    ],
)
def test_doubtful_labels_are_refused(column, cells, message):
    with pytest.raises(InputError, match=message):
        column(cells).labels("x")
