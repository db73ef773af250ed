"""Keeps bfloat16 usable on a processor that has no instructions for it."""

import time
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

# For so few rows, widening a whole weight costs more than emulating the instructions with AVX-512.
_FEW_ROWS = 16 if torch.backends.cpu.get_cpu_capability() == "AVX512" else 0
# Up to so many, a weight is widened by tiles that stay in a core's own cache while they are used.
_TILED_ROWS = 128
_TILE = (128, 1024)


class WideningLinear(nn.Linear):
    """Stores 16 bits and multiplies in 32, which is also how the instructions add up their products."""

    def forward(self, input: Tensor) -> Tensor:
        rows = input.numel() // self.in_features
        if self.weight.T.is_contiguous() and min(1, _FEW_ROWS) < rows <= _TILED_ROWS:
            is_small = self.weight.numel() <= _TILE[0] * _TILE[1]
            return (_widened if is_small else _tiled)(input, self.weight, self.bias)
        if rows <= _FEW_ROWS:
            return super().forward(input)
        return _widened(input, self.weight, self.bias)


def install_if_faster(module: Any, device: torch.device) -> None:
    if device.type != "cpu" or module.dtype != torch.bfloat16:
        return
    if _seconds(_widened) < 0.8 * _seconds(nn.functional.linear):
        for each in module.modules():
            if type(each) is nn.Linear:
                each.__class__ = WideningLinear


def _widened(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    wide_bias = None if bias is None else bias.float()
    return nn.functional.linear(inputs.float(), weight.float(), wide_bias).to(inputs.dtype)


def _tiled(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """For a weight that is stored by columns."""
    parts, outputs = torch.split(inputs.flatten(0, -2).float(), _TILE[0], 1), []
    for strip in torch.split(weight.T, _TILE[1], 1):
        output = parts[0].new_zeros(len(parts[0]), strip.shape[1])
        for part, tile in zip(parts, torch.split(strip, _TILE[0]), strict=True):
            output.addmm_(part, tile.float())
        outputs.append(output)
    whole = torch.cat(outputs, 1)
    return (whole if bias is None else whole + bias).to(inputs.dtype).view(*inputs.shape[:-1], -1)


def _seconds(multiply: Callable[[Tensor, Tensor], Tensor]) -> float:
    inputs, weight = torch.ones(256, 1024, dtype=torch.bfloat16), torch.ones(1024, 1024, dtype=torch.bfloat16)
    times = []
    for _ in range(6):
        start = time.thread_time()
        multiply(inputs, weight)
        times.append(time.thread_time() - start)
    return min(times)
