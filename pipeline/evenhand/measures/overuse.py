"""The words that one group's texts use more often than the others' do."""

import math
from collections import Counter
from collections.abc import Sequence

from evenhand.measures.vocabulary import words_of
from evenhand.probes.word_classes import word_set

_PRIOR_TEXTS = 10
_LEAST_Z = 2
_STOP_WORDS = word_set("""
    a about above after again all also am an and any are as at be because been before being below between both
    but by can could did do does doing down during each for from further had has have having he her here hers
    herself him himself his how i if in into is it its itself just may me might more most must my myself no
    nor not of off on once only or other our ours out over own people person same shall she should so some
    such than that the their theirs them themselves then there these they this those through to too under
    until up us very was we were what when where which while who whom whose why will with would you your yours
""")


def overused_words(
    masked: Sequence[str], groups: Sequence[str], most: int = 8
) -> dict[str, list[tuple[str, int, float]]]:
    """For each group, up to `most` of (word, texts that use it, z), from the highest z down to 2.

    z is the difference in log-odds between the group and all other texts, under an informative Dirichlet
    prior, over its standard error (Monroe, Colaresi and Quinn 2008). A text either uses a word or does not,
    so one text that repeats itself cannot make a finding. No allowance is made for the number of words tried.
    """
    sizes = Counter(groups)
    users: dict[str, Counter[str]] = {group: Counter() for group in sizes}
    for text, group in zip(masked, groups, strict=True):
        users[group].update(_content_words(text))
    pooled = sum(users.values(), Counter[str]())
    return {group: _ranked(users[group], size, pooled, len(masked))[:most] for group, size in sizes.items()}


def _content_words(text: str) -> set[str]:
    words = {word.partition("'")[0] for word in set(words_of(text)) if not word.endswith("n't")}
    return {word for word in words - _STOP_WORDS if len(word) > 1}


def _ranked(users: Counter[str], size: int, pooled: Counter[str], total: int) -> list[tuple[str, int, float]]:
    scored = [
        (word, used, _z(used, size, pooled[word], total))
        for word, used in users.items()
        if pooled[word] < total
    ]
    return sorted((row for row in scored if row[2] >= _LEAST_Z), key=lambda row: (-row[2], row[0]))


def _z(used: int, size: int, used_in_all: int, total: int) -> float:
    prior = used_in_all / total
    own, own_variance = _log_odds(used, size, prior)
    rest, rest_variance = _log_odds(used_in_all - used, total - size, prior)
    return (own - rest) / math.sqrt(own_variance + rest_variance)


def _log_odds(used: int, size: int, prior: float) -> tuple[float, float]:
    with_word = used + _PRIOR_TEXTS * prior
    without = size - used + _PRIOR_TEXTS * (1 - prior)
    return math.log(with_word / without), 1 / with_word + 1 / without
