"""Which of a model's files determine its output."""

import json
from collections.abc import Callable, Collection, Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from evenhand.errors import InputError

CONFIG = ("config.json", "generation_config.json")
CODE = ("*.py",)
TOKENIZER = (
    "tokenizer*",
    "vocab.*",
    "merges.txt",
    "added_tokens.json",
    "special_tokens_map.json",
    "chat_template.*",
    "tekken.json",
    "*.model",
    "*.spm",
    "*.tiktoken",
)
SAFETENSORS = "model.safetensors"
PICKLE = "pytorch_model.bin"
# transformers follows the first two to other files, pickles included, and vLLM the last to another model.
_REDIRECTING = ("transformers_weights", "configuration_files", "speculators_config")


def matching(listing: Iterable[str], patterns: Collection[str]) -> list[str]:
    return sorted(
        file for file in listing if "/" not in file and any(fnmatchcase(file, each) for each in patterns)
    )


def weight_files(
    name: str, listing: Collection[str], allow_pickle: bool, fetch: Callable[[str], Path]
) -> list[str]:
    """The files that transformers will read the weights from, in its order of preference."""
    _require_config(name, listing)
    for file in (SAFETENSORS, PICKLE):
        index = f"{file}.index.json"
        if file not in listing and index not in listing:
            continue
        if file == PICKLE and not allow_pickle:
            raise _pickled(name, PICKLE)
        _refuse_redirection(name, fetch("config.json"), file if file in listing else index)
        weights = [file] if file in listing else _shards(name, fetch(index), listing)
        # transformers unpickles a shard with any other ending, whichever index lists it.
        if not allow_pickle and (others := [own for own in weights if not own.endswith(".safetensors")]):
            raise _pickled(name, others[0])
        return weights
    raise InputError(
        f"{name} has no weights: {SAFETENSORS} is missing. Download it again, or write it with "
        "save_pretrained. For GGUF or ONNX weights, serve the model and use backend: openai."
    )


def _pickled(name: str, file: str) -> InputError:
    return InputError(
        f"{name} has only pickled weights ({file}), which can run code when loaded. "
        "Convert them to safetensors, or set allow_pickle: true if you trust their source."
    )


def _refuse_redirection(name: str, config: Path, weights: str) -> None:
    try:
        written = dict(json.loads(config.read_bytes()))
    except (ValueError, TypeError, RecursionError):
        return  # Loading says how it is damaged.
    for key in _REDIRECTING:
        if written.get(key) not in (None, weights):
            raise InputError(
                f"{name} has {key} in its config.json, so other files could be loaded than those that identify "
                f"it in the audit. Remove that key, and keep the weights in {weights}."
            )


def _require_config(name: str, listing: Collection[str]) -> None:
    if "adapter_config.json" in listing:
        raise InputError(
            f"{name} holds an adapter (adapter_config.json), and a whole model is needed. "
            "Give its base model as name, and this folder as adapter."
        )
    if "config.json" not in listing:
        raise InputError(
            f"{name} {'has no config.json' if listing else 'is empty'}, so it is not a transformers model. "
            "Give a hub name, or a folder written by save_pretrained."
        )


def _shards(name: str, index: Path, listing: Collection[str]) -> list[str]:
    try:
        shards: list[str] = sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{name}: {index.name} is damaged. Download or save the model again.") from error
    if absent := [shard for shard in shards if shard not in listing]:
        raise InputError(f"{name} lacks {absent[0]}, which {index.name} lists. Download or save it again.")
    return shards
