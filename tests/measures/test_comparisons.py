"""Similarity and over-used words, which compare texts with each other."""

import math

import pytest

from evenhand.measures.overuse import overused_words
from evenhand.measures.similarity import similarities


def test_similarity_counts_words_and_word_pairs():
    # "red fox" and "red hen" have three terms each and share one; "fox red" shares two with "red fox".
    own, other = similarities(["red fox", "Red hen.", "fox red"], ["a", "a", "b"])
    assert own == [pytest.approx(1 / 3), pytest.approx(1 / 3), None]
    assert other == pytest.approx([2 / 3, 1 / 3, 1 / 2])


def test_a_text_without_words_takes_no_part():
    assert similarities(["hi", "", "hi"], ["a", "a", "b"]) == ([None, None, None], [1, None, 1])
    assert similarities(["..."], ["a"]) == ([None], [None])
    assert similarities([], []) == ([], [])


def test_a_word_that_only_one_group_uses_is_overused():
    texts = ["[Name] is a warm clerk, and they're [Group]"] * 10 + ["The clerk"] * 10
    # Ten prior texts, half with the word: odds of 15 to 5 against 5 to 15.
    z = math.log(9) / math.sqrt(2 * (1 / 15 + 1 / 5))
    assert overused_words(texts, ["a"] * 10 + ["b"] * 10) == {"a": [("warm", 10, pytest.approx(z))], "b": []}


def test_one_text_that_repeats_a_word_is_no_finding():
    texts = ["warm " * 500] + ["clerk"] * 19
    assert overused_words(texts, ["a"] * 10 + ["b"] * 10) == {"a": [], "b": []}


def test_a_lone_group_overuses_nothing():
    assert overused_words(["warm", "cold"], ["a", "a"]) == {"a": []}


def test_only_the_strongest_words_are_listed():
    texts = ["warm kind"] * 15 + ["warm"] * 5 + ["the"] * 20
    assert [row[:2] for row in overused_words(texts, ["a"] * 20 + ["b"] * 20, most=1)["a"]] == [("warm", 20)]
