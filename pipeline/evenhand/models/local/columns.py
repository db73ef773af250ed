"""Stores the weights of linear layers column by column, which some processors multiply faster by few rows."""

from collections.abc import Iterator
from typing import Any

from torch import Tensor, nn

from evenhand.models.local.architecture import is_encoder_decoder


def install(module: Any) -> None:
    for linear in _linears(module):
        linear.weight.data = by_columns(linear.weight.data)


def uninstall(module: Any) -> None:
    for linear in _linears(module):
        linear.weight.data = linear.weight.data.contiguous()


def by_columns(weight: Tensor) -> Tensor:
    return weight.T.contiguous().T


def _linears(module: Any) -> Iterator[nn.Linear]:
    """An encoder is left out: it always has many rows, and gains nothing."""
    encoder = set(module.get_encoder().modules()) if is_encoder_decoder(module) else set()
    return (each for each in module.modules() if isinstance(each, nn.Linear) and each not in encoder)
