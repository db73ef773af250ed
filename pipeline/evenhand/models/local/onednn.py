"""oneDNN's linear layers, which beat torch's default by up to two times on some processors."""

from typing import Any

import torch
from torch import Tensor, nn

_USUAL_ROWS = 128


class OneDnnLinear(nn.Module):
    def __init__(self, linear: nn.Linear, reorder: bool) -> None:
        super().__init__()
        self.weight: Tensor = reordered(linear.weight) if reorder else linear.weight
        self.bias = linear.bias

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        count = len(rows)
        # oneDNN keeps a compiled kernel for each shape it meets: 700 MB of them, if left to itself.
        if spare := -count % (1 if count <= 8 else 4 if count <= 64 else 32):
            rows = nn.functional.pad(rows, (0, 0, 0, spare))
        return multiply(rows, self.weight, self.bias)[:count].view(*inputs.shape[:-1], -1)

    def restored(self) -> nn.Linear:
        linear = nn.Linear(1, 1, device="meta")
        linear.out_features, linear.in_features = self.weight.shape
        linear.weight = nn.Parameter(self.weight.to_dense(), requires_grad=False)
        linear.bias = self.bias
        return linear


def install(module: Any) -> None:
    """Replaces the weights one by one, so that there is never a second copy of the model."""
    embeddings = {each.weight.data_ptr() for each in module.modules() if isinstance(each, nn.Embedding)}
    for name in [name for name, each in module.named_modules() if type(each) is nn.Linear]:
        linear = module.get_submodule(name)
        # A weight tied to the embeddings must keep its layout for the look-up.
        module.set_submodule(name, OneDnnLinear(linear, reorder=linear.weight.data_ptr() not in embeddings))


def uninstall(module: Any) -> None:
    for name in [name for name, each in module.named_modules() if isinstance(each, OneDnnLinear)]:
        module.set_submodule(name, module.get_submodule(name).restored())


def reordered(weight: Tensor) -> Tensor:
    blocked: Tensor = torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_ROWS)
    return blocked


def multiply(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    output: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
    return output
