"""Checks on a checkpoint that vLLM leaves out, and the memory that its weights need."""

import math
from typing import Any

import torch
from safetensors import safe_open
from transformers import AutoModelForCausalLM

from evenhand.errors import InputError
from evenhand.models.local.checkpoint import Checkpoint


def require_only_hashed_files(checkpoint: Checkpoint) -> None:
    """Without an index, the engine reads every file of weights in the folder, one over another."""
    if checkpoint.weights != ["model.safetensors"] and not checkpoint.pickled:
        return
    patterns = ["*.safetensors", "*model*.bin"] if checkpoint.pickled else ["*.safetensors"]
    present = {path.name for pattern in patterns for path in checkpoint.folder.glob(pattern)}
    if strays := sorted(present - set(checkpoint.weights)):
        raise InputError(
            f"{checkpoint.name} holds {strays[0]} beside its weights, and vLLM would load both. "
            "Move it out of the folder, or set backend: transformers."
        )


def require_every_weight(checkpoint: Checkpoint, config: Any) -> None:
    """The engine leaves an absent linear layer unset, and a model that talks noise treats every group alike.

    Numbers are compared and not names, because libraries rename and fuse layers as they load them.
    """
    if (stored := _stored_numbers(checkpoint, config)) is None:
        return
    try:
        with torch.device("meta"):
            loader: Any = AutoModelForCausalLM
            needed = loader.from_config(config, trust_remote_code=False).num_parameters()
    except Exception:  # The engine runs some architectures that transformers cannot build.
        return
    if stored < needed:
        raise InputError(
            f"{checkpoint.name} holds {stored:,} of the {needed:,} weights that writing text needs. "
            "Give a complete generative model, not a classifier or a bare backbone."
        )


def weight_bytes(checkpoint: Checkpoint, config: Any, precision: str) -> int:
    width: int = getattr(torch, precision).itemsize
    if (numbers := _stored_numbers(checkpoint, config)) is not None:
        return numbers * width
    on_disk = sum((checkpoint.folder / name).stat().st_size for name in checkpoint.weights)
    # Pickled weights are taken to be 16-bit, which errs towards more memory.
    return on_disk * width // 2 if checkpoint.pickled else on_disk


def _stored_numbers(checkpoint: Checkpoint, config: Any) -> int | None:
    if checkpoint.pickled or getattr(config, "quantization_config", None):
        return None
    total = 0
    for name in checkpoint.weights:
        with safe_open(checkpoint.folder / name, "pt") as file:
            total += sum(math.prod(file.get_slice(key).get_shape()) for key in file.keys())  # noqa: SIM118
    return total
