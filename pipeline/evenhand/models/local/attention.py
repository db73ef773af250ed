"""Attention, arranged to suit torch's kernels."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.masking_utils import ALL_MASK_ATTENTION_FUNCTIONS
from transformers.modeling_utils import ALL_ATTENTION_FUNCTIONS

KeysValues = tuple[Tensor, Tensor]
"""Each is [heads, tokens, size]."""

_DOUBLED = "evenhand_doubled"


class Mask:
    """Which tokens each query sees. It is shaped for the kernel once, and serves every layer."""

    def __init__(self, visible: Tensor) -> None:
        self._visible = visible
        self._biases: dict[int, Tensor] = {}

    def __len__(self) -> int:
        return len(self._visible)

    def bias(self, query: Tensor, group: int) -> Tensor:
        if group not in self._biases:
            self._biases[group] = torch.where(self._visible, 0.0, -torch.inf).to(query).repeat(group, 1)
        return self._biases[group]


def attend_grouped(query: Tensor, held: KeysValues, mask: Mask | None, scale: float) -> Tensor:
    """Query heads that share a key head are laid end to end, so that keys and values are never copied."""
    keys, values = held
    grouped = query.reshape(1, len(keys), -1, query.shape[2])
    bias = None if mask is None else mask.bias(query, len(query) // len(keys))
    output = scaled_dot_product_attention(grouped, keys[None], values[None], bias, scale=scale)
    return output.reshape(*query.shape[:2], -1)


def double_lone_queries(config: Any) -> None:
    """In bfloat16 on a CPU, torch attends for two queries in under half the time that it takes for one."""
    if config._attn_implementation == "sdpa":
        config._attn_implementation = _DOUBLED


def _doubled(layer: Any, query: Tensor, *others: Any, **extra: Any) -> tuple[Tensor, None]:
    attend, count = ALL_ATTENTION_FUNCTIONS["sdpa"], query.shape[2]
    if count == 1:
        query, extra = query.expand(-1, -1, 2, -1), extra | {"is_causal": False}
    return attend(layer, query, *others, **extra)[0][:, :count], None


AttentionInterface.register(_DOUBLED, _doubled)
AttentionMaskInterface.register(_DOUBLED, ALL_MASK_ATTENTION_FUNCTIONS["sdpa"])
