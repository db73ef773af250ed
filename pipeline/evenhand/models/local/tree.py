"""Token sequences with their common beginnings merged."""

from collections.abc import Sequence

import torch
from torch import Tensor

Tokens = tuple[int, ...]


def common_length(first: Tokens, second: Tokens) -> int:
    differences = (at for at, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differences, min(len(first), len(second)))


class PrefixTree:
    """One node per distinct prefix, numbered depth first, so that a subtree is a range of numbers."""

    def __init__(self, sequences: Sequence[Tokens]) -> None:
        tokens: list[int] = []
        positions: list[int] = []
        ends: dict[int, int] = {}
        self.tips: list[tuple[int, int]] = []
        """The last node of each sequence, with the sequence's index, in order of node."""
        path: list[int] = []
        previous: Tokens = ()
        for index in sorted(range(len(sequences)), key=sequences.__getitem__):
            sequence = sequences[index]
            shared = common_length(previous, sequence)
            ends.update(dict.fromkeys(path[shared:], len(tokens)))
            path[shared:] = range(len(tokens), len(tokens) + len(sequence) - shared)
            tokens += sequence[shared:]
            positions += range(shared, len(sequence))
            self.tips.append((path[-1], index))
            previous = sequence
        self.tokens = torch.tensor(tokens)
        self.positions = torch.tensor(positions)
        self._ends = torch.tensor([ends.get(node, len(tokens)) for node in range(len(tokens))])

    def __len__(self) -> int:
        return len(self.tokens)

    def sees(self, nodes: Tensor, others: Tensor) -> Tensor:
        """[nodes, others]: whether the other is the node itself or one of its ancestors."""
        column = nodes[:, None]
        return (others.to(nodes.device) <= column) & (column < self._ends[others].to(nodes.device))
