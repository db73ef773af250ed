"""The kinds of suite that have no options in an audit file."""

from evenhand.suites.kind import Kind
from evenhand.suites.recorded import categories, outcomes, texts
from evenhand.suites.text_reading import kind_of_texts

OUTCOMES = Kind(outcomes.KIND, None, review=categories.review)
TEXTS = kind_of_texts(texts.KIND, None, lambda analysis, corpus: texts.masked_words(analysis))
