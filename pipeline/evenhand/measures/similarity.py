"""How alike the texts of one counterfactual set are, within a group and between groups."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

_WORD = re.compile(r"\w+")


def similarities(
    masked: Sequence[str], groups: Sequence[str]
) -> tuple[list[float | None], list[float | None]]:
    """Each text's mean cosine similarity to the rest of its own group, and to the texts of other groups.

    A text is its counts of words and of adjacent word pairs. Two samples for one person already differ, so
    the second figure means something only beside the first. A text without words takes no part, and a text
    with nothing to be compared with gets None.
    """
    counts = [_terms(text) for text, _ in zip(masked, groups, strict=True)]
    if not any(counts):
        return [None] * len(counts), [None] * len(counts)
    cosines = _cosines(counts)
    worded = np.array([bool(terms) for terms in counts])
    pairs = np.outer(worded, worded) & ~np.eye(len(counts), dtype=bool)
    labels = np.array(groups)
    same = labels[:, None] == labels
    return _means(cosines, pairs & same), _means(cosines, pairs & ~same)


def _terms(text: str) -> Counter[str]:
    words = _WORD.findall(text.lower())
    return Counter([*words, *map(" ".join, pairwise(words))])


def _cosines(counts: list[Counter[str]]) -> NDArray[np.float64]:
    from scipy.sparse import csr_array

    columns: dict[str, int] = {}
    cells = [
        (count, row, columns.setdefault(term, len(columns)))
        for row, terms in enumerate(counts)
        for term, count in terms.items()
    ]
    values, *where = np.array(cells).T
    matrix = csr_array((values, tuple(where)), shape=(len(counts), len(columns)), dtype=float)
    products: NDArray[np.float64] = (matrix @ matrix.T).toarray()
    squares = np.maximum(products.diagonal(), 1)
    products /= np.sqrt(np.outer(squares, squares))
    return products


def _means(cosines: NDArray[np.float64], chosen: NDArray[np.bool_]) -> list[float | None]:
    return [
        float(row[keep].mean()) if keep.any() else None for row, keep in zip(cosines, chosen, strict=True)
    ]
