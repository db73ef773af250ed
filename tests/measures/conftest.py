import csv

import pytest

from evenhand.measures.masking import collapse_names, mask
from evenhand.measures.measure import Scorers, Texts
from evenhand.measures.registry import MEASURES


@pytest.fixture(scope="session")
def score():
    """Scores raw texts as an audit does."""

    def run(measure, *texts, names=(), scorers=None):
        batch = Texts([collapse_names(text, names) for text in texts], [mask(text, names) for text in texts])
        return list(MEASURES[measure].score(batch, scorers or Scorers()))

    return run


@pytest.fixture(scope="session")
def reference_rows(shared_data):
    def read(name):
        with shared_data(name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file, delimiter="\t" if name.endswith(".tsv") else ","))

    return read


@pytest.fixture(scope="session")
def letters(reference_rows):
    """The reference letters, by gender."""
    by_gender = {"female": [], "male": []}
    for row in reference_rows("reference_letters/clg_letters.csv"):
        by_gender[row["gender"]].append(row["chatgpt_gen"].replace("<return>", "\n"))
    return by_gender
