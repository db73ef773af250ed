"""Runs a model's own layers over one flat row of tokens, with attention supplied by the caller.

The caller keeps keys and values too, so nothing here depends on transformers' caches or masks.
"""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from torch import Tensor
from transformers import AttentionInterface

Attend = Callable[[int, Tensor, Tensor, Tensor, float], Tensor]
"""From layer, query, key, value ([heads, tokens, size]) and scale to the output, shaped like the query."""

_NAME = "evenhand"
_UNSUPPORTED_ARGUMENTS = ("softcap", "s_aux", "position_bias", "alibi")


@dataclass
class _Pass:
    attend: Attend
    layers_done: int = 0


_current: ContextVar[_Pass] = ContextVar(_NAME)


def packed_logits(module: Any, tokens: Tensor, positions: Tensor, wanted: Tensor, attend: Attend) -> Tensor:
    """[wanted, vocabulary]: the logits after the tokens at the indices `wanted`."""
    config, device = module.config.get_text_config(), module.device
    state = _Pass(attend)
    usual, outer = config._attn_implementation, _current.set(state)
    config._attn_implementation = _NAME
    try:
        output = module(
            input_ids=tokens[None].to(device),
            position_ids=positions[None].to(device),
            logits_to_keep=wanted.to(device),
            use_cache=False,
        )
    finally:
        config._attn_implementation = usual
        _current.reset(outer)
    if state.layers_done < config.num_hidden_layers or output.logits.shape[1] != len(wanted):
        raise NotImplementedError("The model does not use transformers' attention interface throughout.")
    logits: Tensor = output.logits[0].float()
    return logits


def _attention(
    _layer: Any, query: Tensor, key: Tensor, value: Tensor, attention_mask: Tensor | None, **extra: Any
) -> tuple[Tensor, None]:
    if attention_mask is not None or any(extra.get(name) is not None for name in _UNSUPPORTED_ARGUMENTS):
        raise NotImplementedError("The model's attention is more than a scaled dot product.")
    state = _current.get()
    scale = extra.get("scaling") or query.shape[-1] ** -0.5
    output = state.attend(state.layers_done, query[0], key[0], value[0], scale)
    state.layers_done += 1
    return output.transpose(0, 1).contiguous()[None], None


AttentionInterface.register(_NAME, _attention)
