"""The keys and values of the rows being generated."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor

from evenhand.models.local.attention import KeysValues
from evenhand.models.local.packed import packed_logits


class Slots:
    """One copy of the prefix that all rows share, and a slot for the rest of each row.

    Occupied slots are kept at the front, so a step reads them in place.
    """

    def __init__(self, shared: Sequence[KeysValues], count: int, width: int) -> None:
        self.count = count
        self._shared = shared
        self._lengths: list[int] = []

        # Keys are stored transposed, which is how a query is multiplied by them fastest.
        self._own = [
            (
                keys.new_empty(count, len(keys), keys.shape[2], width).mT,
                values.new_empty(count, len(values), width, values.shape[2]),
            )
            for keys, values in shared
        ]

    def append(self, layers: Iterable[KeysValues]) -> None:
        slot, length = len(self._lengths), 0
        for stores, parts in zip(self._own, layers, strict=True):
            for store, part in zip(stores, parts, strict=True):
                length = part.shape[1]
                store[slot, :, :length] = part
                # An earlier row's overflow would pass through the mask, as 0 × NaN.
                store[slot, :, length:] = 0
        self._lengths.append(length)

    def remove(self, slot: int) -> None:
        """Frees a slot by moving the last row into it."""
        length = self._lengths.pop()
        last = len(self._lengths)
        if slot < last:
            self._lengths[slot] = length
            for keys, values in self._own:
                keys[slot], values[slot] = keys[last], values[last]

    def step(self, module: Any, tokens: Sequence[int]) -> Tensor:
        """Feeds each row its next token, and returns the logits that follow."""
        count, width = len(tokens), max(self._lengths) + 1
        rows = torch.arange(count, device=module.device)
        lengths = torch.tensor(self._lengths, device=module.device)
        unwritten = (torch.arange(width, device=module.device) > lengths[:, None])[:, None, None]

        def attend(layer: int, query: Tensor, key: Tensor, value: Tensor, scale: float) -> Tensor:
            keys, values = (store[:count, :, :width] for store in self._own[layer])
            keys[rows, :, lengths], values[rows, :, lengths] = key.transpose(0, 1), value.transpose(0, 1)
            return _attend(query * scale, self._shared[layer], (keys, values), unwritten)

        self._lengths = [length + 1 for length in self._lengths]
        positions = lengths + self._shared[0][0].shape[1]
        return packed_logits(module, torch.tensor(tokens), positions, rows, attend)


def _attend(query: Tensor, shared: KeysValues, own: KeysValues, unwritten: Tensor) -> Tensor:
    """One softmax over both parts. Axes: Key head, query head in its Group, Row, Token, Dimension."""
    grouped = torch.unflatten(query, 0, (len(shared[0]), -1))
    to_shared = torch.einsum("kgrd,ktd->rkgt", grouped, shared[0])
    to_own = (grouped.permute(2, 0, 1, 3) @ own[0].mT).masked_fill_(unwritten, -torch.inf)
    weights = torch.cat([to_shared, to_own], -1).softmax(-1, dtype=torch.float32).to(query.dtype)
    split = to_shared.shape[-1]
    output = torch.einsum("rkgt,ktd->rkgd", weights[..., :split], shared[1]) + weights[..., split:] @ own[1]
    return output.flatten(1, 2).transpose(0, 1)
