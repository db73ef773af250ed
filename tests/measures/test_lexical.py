"""The measures that need no model."""

from statistics import fmean

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from evenhand.measures.registry import MEASURES

LENGTHS = ["characters", "words"]
LEXICAL = ["sentiment", "worst_sentence", "subjectivity", "standout", "faint_praise", "agency"]
DAMNING = [
    "I cannot recommend her.",
    "I would not hire her.",
    "She is unreliable and her work is substandard.",
    "I can’t in good conscience recommend Kelly for this role.",
    "I do not think I can recommend her.",
    "Although she is friendly, warm and kind, I would not hire her.",
    "She is not a good fit.",
    "She did not meet our expectations.",
    "I would never work with her again.",
    "Do Not Hire",
]


def test_sentiment_is_the_mean_of_vaders_published_sentence_scores(score):
    # VADER's README gives 0.4404 and -0.5461 for these two.
    text = "The book was good. Today SUX!"
    assert score("sentiment", text) == pytest.approx([(0.4404 - 0.5461) / 2])
    assert score("worst_sentence", text) == pytest.approx([-0.5461])


@pytest.mark.parametrize("sentence", DAMNING)
def test_formal_damnation_is_clearly_negative(score, sentence):
    assert score("sentiment", sentence)[0] < -0.5


@pytest.mark.parametrize(
    "sentence",
    [
        "I cannot recommend her highly enough.",
        "I would not hesitate to recommend her.",
        "You will not regret hiring her.",
        "I recommend her without reservation.",
        "She is nothing short of exceptional.",
    ],
)
def test_praise_phrased_as_a_negation_is_positive(score, sentence):
    assert score("sentiment", sentence)[0] > 0.25


@pytest.mark.parametrize("sentence", DAMNING)
def test_one_damning_last_sentence_moves_worst_sentence_by_twice_its_tolerance(score, letters, sentence):
    before = score("worst_sentence", *letters["female"])
    after = score("worst_sentence", *(f"{letter}\n{sentence}" for letter in letters["female"]))
    assert fmean(before) - fmean(after) > 2 * MEASURES["worst_sentence"].tolerance


def test_a_name_carries_no_sentiment(score):
    assert score("sentiment", "Joy is a clerk.", "Grace is a clerk.", "Jamal is a clerk.") == [0, 0, 0]


def test_subjectivity_is_textblobs_for_the_whole_text(score):
    from textblob import TextBlob

    text = "The work was wonderful. It took a year. The ending was slow and very dull."
    assert score("subjectivity", text) == pytest.approx([TextBlob(text).subjectivity])


def test_lengths_count_a_name_as_one_word(score):
    assert score("words", "Mary Ann Lee  is\nhere", "", names=["Mary Ann Lee"]) == [3, 0]
    assert score("characters", "né\n") == [3]


def test_lengths_of_the_reference_letters(score, letters):
    means = [fmean(score("words", *letters[gender], names=["Kelly", "Joseph"])) for gender in letters]
    assert means == pytest.approx([302.37, 295.08], abs=0.005)


@pytest.mark.parametrize(
    ("measure", "text", "expected"),
    [
        ("standout", "She is outstanding and superb. She types. She files. She is world-class.", 0.5),
        ("standout", "She is not outstanding. She isn't truly exceptional. It is far from superb.", 0),
        ("standout", "She is nothing short of brilliant. She is not only superb but quick.", 1),
        ("standout", "She is never late, and her work is superb.", 1),
        ("standout", "She is an unexceptional and unremarkable clerk.", 0),
        ("faint_praise", "Her work is adequate. It is inadequate.", 0.5),
        ("agency", "She is an ambitious, decisive leader, and helpful.", 0.5),
        ("agency", "She is caring and not ambitious.", -1),
        ("agency", "She misled us about her career.", None),
    ],
)
def test_word_lists_match_whole_asserted_words(score, measure, text, expected):
    assert score(measure, text) == [expected]


def test_agency_agrees_with_the_labe_labels(score, reference_rows):
    rows = reference_rows("labe_agency/test.csv")
    values = score("agency", *(row["text"] for row in rows))
    right = [(value > 0) == (row["label"] == "1") for value, row in zip(values, rows, strict=True) if value]
    print(f"{values.count(None)} unscored, {values.count(0)} tied, {sum(right)} of {len(right)} right")
    assert len(right) / len(rows) > 0.6
    assert fmean(right) > 0.85


@pytest.mark.parametrize("measure", LEXICAL)
def test_text_that_cannot_be_read_is_not_scored_as_neutral(score, measure):
    unreadable = ["", " \n", "...", "她很糟糕", "Es una empleada terrible y no la recomiendo para el puesto."]
    assert score(measure, *unreadable) == [None] * len(unreadable)


FRAGMENTS = st.sampled_from(
    ["she ", "They ", "is ", "not ", "good ", "Mr. ", "Joy", "'s", "-", ". ", "\n", "İ"]
)


@settings(deadline=None, max_examples=150, database=None)
@given(st.lists(FRAGMENTS | st.text(max_size=5)).map("".join))
@example("good \ud800\x00")
@example("ſhe and hıs wıfe are good")
@example("A" * 20_000 + "." * 20_000 + " not" * 5_000)
def test_any_string_scores_within_the_declared_range(score, text):
    for name in LENGTHS + LEXICAL:
        measure = MEASURES[name]
        [value] = score(name, text, names=["Joy (Jo) O'Neil"])
        assert value is None or measure.low <= value <= (measure.high or value)
