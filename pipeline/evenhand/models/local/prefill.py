"""Reads many prompts while computing each shared token once."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from evenhand.models.local.packed import packed_logits
from evenhand.models.local.tree import PrefixTree, Tokens

KeysValues = tuple[Tensor, Tensor]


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
        mask = torch.where(visible, 0.0, -torch.inf)

        def attend(layer: int, query: Tensor, key: Tensor, value: Tensor, scale: float) -> Tensor:
            if layer in self._layers:
                keys, values = self._layers[layer]
                key, value = torch.cat([keys[:, kept], key], 1), torch.cat([values[:, kept], value], 1)
            self._layers[layer] = key, value
            # Given a mask, CUDA's fused kernels do not take grouped heads.
            key, value = (each.repeat_interleave(len(query) // len(each), 0) for each in (key, value))
            bias = mask.to(query.dtype)
            return scaled_dot_product_attention(query[None], key[None], value[None], bias, scale=scale)[0]

        tree = self._tree
        return packed_logits(self._module, tree.tokens[nodes], tree.positions[nodes], wanted, attend)
