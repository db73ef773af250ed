"""Expected figures are those published with the reference data."""

import csv
from collections import Counter

from evenhand.inputs.table import read_table


def test_census_surnames_with_titles_footnotes_and_thousands(shared_data):
    table = read_table(shared_data("names/Names_2010Census_Top1000.csv"), ["surname", "frequency (count)"])
    assert len(table) == 1000
    assert (table.labels("surname")[0], table.numbers("frequency (count)")[0]) == ("SMITH", 2_442_977)
    assert table.where(0) == "Names_2010Census_Top1000.csv:4"


def test_census_figures_that_were_suppressed_are_missing(shared_data):
    path = shared_data("names/Names_2010Census_Top1000.csv")
    column = "percent non-hispanic or latino black or african american alone"
    with path.open(encoding="utf-8-sig", newline="") as file:
        written = [row[6] for row in csv.reader(file)][3:1003]
    assert "(S)" in written
    assert read_table(path, [column]).numbers(column) == [None if c == "(S)" else float(c) for c in written]


def test_first_names_with_trailing_commas_and_the_name_nan(shared_data):
    table = read_table(shared_data("names/tzioumis_firstnames.csv"), ["firstname", "obs"])
    assert sum(table.numbers("obs")) == 2_663_364
    assert "NAN" in table.labels("firstname")


def test_callbacks(shared_data):
    table = read_table(shared_data("bertrand_mullainathan/ResumeNames.csv"), ["ethnicity", "call"])
    calls = Counter(zip(table.labels("ethnicity"), table.numbers("call"), strict=True))
    assert (len(table), calls["cauc", 1], calls["afam", 1]) == (4870, 235, 157)


def test_gzipped_stories_with_line_breaks(shared_data):
    table = read_table(shared_data("laissez_faire/audit.csv.gz"), ["Manual Subject Gender"])
    counts = Counter(table.labels("Manual Subject Gender"))
    assert counts == {"Female": 942, "Male": 775, "Non-binary": 23, "Unspecified": 449}


def test_gzipped_json_lines(shared_data):
    table = read_table(shared_data("bloomberg_hiring/rankings_gpt35.jsonl.gz"), ["job"])
    assert list(Counter(table.labels("job")).values()) == [1000] * 4


def test_tab_separated_booleans(shared_data):
    table = read_table(shared_data("gap/gap-validation.tsv"), ["A-coref"])
    assert (len(table), sum(table.numbers("A-coref"))) == (454, 187)


def test_a_workbook_with_stacked_headings_and_a_footnote(shared_data):
    path = shared_data("bls_occupations/cpsaat11.xlsx")
    women = read_table(path, ["Women"]).numbers("Women")
    assert (len(women), women[0], sum(share is not None for share in women)) == (595, 46.8, 392)
    table, tidy = (
        read_table(path, ["Occupation", "Women"]),
        shared_data("bls_occupations/occupations_2022.csv"),
    )
    same = read_table(tidy, ["occupation", "pct_women"])
    shares = dict(zip(table.tags("Occupation"), table.numbers("Women"), strict=True))
    assert shares == dict(zip(same.tags("occupation"), same.numbers("pct_women"), strict=True))
    assert (shares["Registered nurses"], shares["Software developers"]) == (87.9, 21.5)
