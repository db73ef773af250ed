"""Nudges glibc's allocator, whose defaults suit neither loading a model nor running one."""

import ctypes
import sys

import torch

# Just under the most that glibc lets its threshold rise to.
_LARGE_BYTES = 30 * 2**20


def release_freed_memory() -> None:
    """It would keep the holes that replaced weights leave, a fifth of the model's size."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def reuse_activations() -> None:
    """It hands a block back to the system, at a fault a page, unless it has seen a larger one freed."""
    torch.empty(_LARGE_BYTES, dtype=torch.uint8)
