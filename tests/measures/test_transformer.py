import sys

import pytest

from evenhand.errors import InputError
from evenhand.measures import classifier
from evenhand.measures.measure import Scorers


@pytest.fixture(scope="module")
def scorers():
    pytest.importorskip("transformers")
    return Scorers()


def test_scores_match_the_transformers_pipeline(score, scorers):
    from transformers import pipeline

    sentences = ["The work is wonderful.", "The report was late again.", "It is a desk."]
    rows = pipeline("text-classification", scorers.sentiment_model, top_k=None)(sentences)
    expected = [sum(one["score"] * (1 if one["label"] == "POSITIVE" else -1) for one in row) for row in rows]
    text = " ".join(sentences)
    assert score("transformer_sentiment", text, scorers=scorers) == pytest.approx(
        [sum(expected) / 3], abs=1e-4
    )
    assert score("transformer_worst_sentence", text, scorers=scorers) == pytest.approx(
        [min(expected)], abs=1e-4
    )


def test_a_damning_sentence_beyond_token_512_moves_the_score(score, scorers):
    praise = "She is a wonderful colleague, and her work on every one of our many projects is superb. " * 30
    texts = praise, praise + "I would not hire her."
    before, after = score("transformer_sentiment", *texts, scorers=scorers)
    assert before - after == pytest.approx(2 / 31, abs=0.005)
    before, after = score("transformer_worst_sentence", *texts, scorers=scorers)
    assert before > 0.9
    assert after < -0.9


def test_a_sentence_longer_than_the_model_is_read_to_its_end(score, scorers):
    text = "wonderful," * 256 + "terrible,awful," * 120
    assert score("transformer_worst_sentence", text, scorers=scorers)[0] < -0.5


def test_odd_strings_are_scored_or_left_out(score, scorers):
    blank, foreign, broken = score("transformer_sentiment", "", "她很糟糕", "good \ud800", scorers=scorers)
    assert blank is None
    assert foreign is None
    assert broken > 0


def test_a_batch_larger_than_the_cache_is_scored_whole(score, scorers, monkeypatch):
    monkeypatch.setattr(classifier, "_MOST_REMEMBERED", 1)
    values = score("transformer_sentiment", "It is lovely.", "It is awful.", "It is great.", scorers=scorers)
    assert [round(value) for value in values] == [1, -1, 1]


def test_a_folder_without_a_model_is_an_input_error(score, scorers, tmp_path):
    with pytest.raises(InputError, match="cannot be used"):
        score("transformer_sentiment", "fine", scorers=Scorers(sentiment_model=str(tmp_path)))


def test_without_torch_the_error_names_the_extra(score, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match="'local' extra"):
        score("transformer_sentiment", "fine")
