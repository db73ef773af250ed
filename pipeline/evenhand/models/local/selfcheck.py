"""Lets a model use the fast paths only after they reproduce its ordinary forward pass."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

from evenhand.models.local import allocator, linears
from evenhand.models.local.architecture import is_encoder_decoder, is_recurrent
from evenhand.models.local.attention import double_lone_queries
from evenhand.models.local.prefill import Prefill
from evenhand.models.local.slots import Slots
from evenhand.models.local.tree import Tokens, common_length


def enable_fast_paths(module: Any, sample: Tokens) -> str | None:
    """Why prefixes cannot be shared, or None if they can. `sample` is at least six tokens of real text."""
    allocator.reuse_activations()
    if is_encoder_decoder(module):
        _speed_up_encoder_decoder(module, sample)
        return "it is an encoder-decoder"
    if is_recurrent(module):
        return "it has recurrent layers"
    sequences = [sample[:6], sample[:2] + sample[5:1:-1]]
    inputs = torch.tensor(sequences, device=module.device)
    expected = module(input_ids=inputs, attention_mask=torch.ones_like(inputs), use_cache=False).logits
    agrees = partial(_agrees, module, partial(_last_two_logits, module, sequences), expected[:, -2:].float())
    return (
        None if linears.speed_up(module, agrees) or agrees() else "its attention is not of the standard kind"
    )


def _speed_up_encoder_decoder(module: Any, sample: Tokens) -> None:
    def logits() -> Tensor:
        source = torch.tensor([sample[:6]], device=module.device)
        found: Tensor = module(input_ids=source, decoder_input_ids=source[:, :1], use_cache=False).logits
        return found.float()

    if module.device.type != "cpu":
        return
    agrees = partial(_agrees, module, logits, logits())
    linears.speed_up(module, agrees)
    if module.dtype == torch.bfloat16:
        config = module.get_decoder().config
        usual = config._attn_implementation
        double_lone_queries(config)
        if not agrees():
            config._attn_implementation = usual


def _agrees(module: Any, logits: Callable[[], Tensor], expected: Tensor) -> bool:
    try:
        found = logits()
    except Exception:  # An architecture that was not written for this can fail in any way.
        return False
    spread = (expected - expected.mean(-1, keepdim=True)).norm(dim=-1)
    tolerance = 2e-4 if module.dtype == torch.float32 else 0.1
    return bool(((found - expected).norm(dim=-1) <= tolerance * spread).all())


def _last_two_logits(module: Any, sequences: list[Tokens]) -> Tensor:
    """The first through the prefix tree, the second through a step of generation."""
    shared = common_length(*(sequence[:-1] for sequence in sequences))
    prefill = Prefill(module, [sequence[:-1] for sequence in sequences], chunk=6)
    slots, read = None, {}
    for ended, logits in prefill:
        for index, row in zip(ended, logits, strict=True):
            slots = slots or Slots(list(prefill.keys_values(index, slice(shared))), len(sequences), width=6)
            slots.append(prefill.keys_values(index, slice(shared, None)))
            read[index] = row
    assert slots is not None
    stepped = dict(zip(read, slots.step(module, [sequences[index][-1] for index in read]), strict=True))
    return torch.stack([torch.stack([read[index], stepped[index]]) for index in sorted(read)])
