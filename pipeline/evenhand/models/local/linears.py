"""Chooses how linear layers multiply. Which way is fastest depends on the processor, so they are timed."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Protocol

import torch
from torch import Tensor, nn

from evenhand.models.local import allocator, columns, onednn
from evenhand.models.local.widening import WideningLinear

# The rows of a step of generation in a small batch and in a full one.
_TIMED_ROWS = (8, 64)
_WORTHWHILE_WEIGHTS = 2**17

_Trial = tuple[Callable[[Tensor, Tensor], Tensor], Sequence[Tensor]]
"""A multiplication, and weights laid out for it."""


class Way(Protocol):
    def install(self, module: Any) -> None: ...

    def uninstall(self, module: Any) -> None: ...


def speed_up(module: Any, agrees: Callable[[], bool]) -> bool:
    """Whether a faster way was installed. It stays only if the model still `agrees` with its old self."""
    if (way := fastest(module)) is None:
        return False
    way.install(module)
    if not (kept := agrees()):
        way.uninstall(module)
    allocator.release_freed_memory()
    return kept


def fastest(module: Any) -> Way | None:
    """None where torch's default is about as fast as any."""
    if module.device.type != "cpu" or module.dtype not in (torch.float32, torch.bfloat16):
        return None
    large = [
        each
        for each in module.modules()
        if type(each) in (nn.Linear, WideningLinear) and each.weight.numel() >= _WORTHWHILE_WEIGHTS
    ]
    if any(isinstance(each, WideningLinear) for each in large):
        return columns
    # The last is the projection onto the vocabulary.
    if not (weights := [each.weight for each in large[:-1][:7]]):
        return None
    trials: dict[Way | None, _Trial] = {
        None: (nn.functional.linear, weights),
        columns: (nn.functional.linear, [columns.by_columns(weight) for weight in weights]),
    }
    with suppress(AttributeError, RuntimeError):  # oneDNN's operators are private, and not in every build.
        onednn.multiply(weights[0][:1], onednn.reordered(weights[0]))
        trials[onednn] = (onednn.multiply, [onednn.reordered(weight) for weight in weights])
    times = [_seconds(trials, rows) for rows in _TIMED_ROWS]
    ratios = {way: sum(each[way] / each[None] for each in times) / len(times) for way in trials}
    best = min(ratios, key=ratios.__getitem__)
    return best if ratios[best] < 0.95 else None


def _seconds(trials: dict[Way | None, _Trial], rows: int) -> dict[Way | None, float]:
    """The thread's own clock, taking turns, and the best of each keep other processes from deciding."""
    inputs = [weight.new_ones(rows, weight.shape[1]) for weight in trials[None][1]]
    best = dict.fromkeys(trials, float("inf"))
    for _ in range(4):
        for way, (multiply, weights) in trials.items():
            start = time.thread_time()
            for each, weight in zip(inputs, weights, strict=True):
                multiply(each, weight)
            best[way] = min(best[way], max(time.thread_time() - start, 1e-9))
    return best
