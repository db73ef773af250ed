"""Reads many prompts while computing each shared token once."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from evenhand.models.local.attention import KeysValues, Mask, attend_grouped
from evenhand.models.local.packed import packed_logits
from evenhand.models.local.tree import PrefixTree, Tokens

# A CPU pays for every masked pair of tokens, and a GPU for every call.
_CPU_BLOCK = 64


class Prefill:
    """Walks the prefix tree in chunks.

    In depth-first order, all that a chunk needs from earlier ones is the ancestors of its first node.
    So the mask and the memory grow with the length of one prompt, not with the number of prompts.
    """

    def __init__(self, module: Any, sequences: Sequence[Tokens], chunk: int) -> None:
        self._module = module
        self._tree = PrefixTree(sequences)
        self._chunk = chunk
        self._tips = {index: node for node, index in self._tree.tips}
        self._held = torch.arange(0)
        self._layers: dict[int, KeysValues] = {}

    def __iter__(self) -> Iterator[tuple[list[int], Tensor]]:
        """The sequences that end in each chunk, with the logits that follow them."""
        tips = self._tree.tips
        for start in range(0, len(self._tree), self._chunk):
            stop = min(start + self._chunk, len(self._tree))
            ending = tips[bisect_left(tips, (start,)) : bisect_left(tips, (stop,))]
            # Not every model can project no position at all.
            offsets = torch.tensor([node - start for node, _ in ending] or [0])
            wanted, rows = torch.unique(offsets, return_inverse=True)
            logits = self._forward(torch.arange(start, stop), wanted)
            # Repeats of one prompt share a node, so there may be far more of them than tokens.
            for first in range(0, len(ending), self._chunk):
                part = slice(first, first + self._chunk)
                yield [index for _, index in ending[part]], logits[rows[part]]

    def keys_values(self, sequence: int, part: slice) -> Iterator[KeysValues]:
        """Each layer's [heads, tokens, size] for part of a sequence that has just been yielded."""
        path = self._ancestors(self._tips[sequence])[part]
        for keys, values in self._layers.values():
            yield keys[:, path], values[:, path]

    def _ancestors(self, node: int) -> Tensor:
        visible = self._tree.sees(torch.tensor([node]), self._held)[0]
        return visible.nonzero()[:, 0].to(self._module.device)

    def _forward(self, nodes: Tensor, wanted: Tensor) -> Tensor:
        kept = self._ancestors(int(nodes[0]))
        self._held = torch.cat([self._held[kept.cpu()], nodes])
        visible = self._tree.sees(nodes.to(self._module.device), self._held)
        blocks = list(map(_block, torch.split(visible, _CPU_BLOCK if visible.is_cpu else len(nodes))))

        def attend(layer: int, query: Tensor, key: Tensor, value: Tensor, scale: float) -> Tensor:
            if layer in self._layers:
                keys, values = (each.index_select(1, kept) for each in self._layers[layer])
                key, value = torch.cat([keys, key], 1), torch.cat([values, value], 1)
            self._layers[layer] = key, value
            queries = torch.split(query, [len(mask) for _, mask in blocks], 1)
            outputs = [
                attend_grouped(own, (key.index_select(1, seen), value.index_select(1, seen)), mask, scale)
                for own, (seen, mask) in zip(queries, blocks, strict=True)
            ]
            return torch.cat(outputs, 1)

        tree = self._tree
        return packed_logits(self._module, tree.tokens[nodes], tree.positions[nodes], wanted, attend)


def _block(visible: Tensor) -> tuple[Tensor, Mask]:
    """The tokens that any of these nodes sees, and the mask over those alone."""
    seen = visible.any(0).nonzero()[:, 0]
    return seen, Mask(visible[:, seen])
