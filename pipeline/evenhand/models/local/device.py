"""Where the model runs, and how much work suits that place."""

import re
from dataclasses import dataclass

import torch

from evenhand.errors import InputError


def choose_device(name: str) -> torch.device:
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count() if torch.cuda.is_available() else 0)]
    present = [*gpus, *(["mps"] if torch.backends.mps.is_available() else []), "cpu"]
    chosen = {"auto": present[0], "cuda": "cuda:0"}.get(name, name)
    if chosen in present:
        return torch.device(chosen)
    problem = "is not available here" if re.fullmatch(r"cuda(:\d+)?|mps", name) else "is not a device"
    raise InputError(f"device: {name} {problem}. Use one of: auto, {', '.join(present)}.")


@dataclass(frozen=True)
class Budget:
    chunk: int
    """Prompt tokens in one forward pass: enough to keep the device busy, few enough for a cheap mask."""
    rows: int
    """Rows generated at once."""
    cache_bytes: int | None
    """The bound on their keys and values. None when the user has set the number of rows."""

    def rows_of(self, row_bytes: int) -> int:
        if self.cache_bytes is None:
            return self.rows
        return max(1, min(self.rows, self.cache_bytes // row_bytes))


def budget_for(device: torch.device, batch_size: int | None, weight_bytes: int) -> Budget:
    if device.type == "cuda":
        free, _ = torch.cuda.mem_get_info(device)
        chunk, rows, cache_bytes = 2048, 512, free // 2
    else:
        # A step reads every weight, however few its rows, so a larger model is worth a larger cache.
        chunk, rows, cache_bytes = 512, 64, max(2**30, weight_bytes // 2)
    return Budget(chunk, batch_size, None) if batch_size else Budget(chunk, rows, cache_bytes)
