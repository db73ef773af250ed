"""A model's files on disk, and the hashes that identify it."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from evenhand.errors import InputError, missing_extra
from evenhand.models.local import files
from evenhand.models.weights import fetch, is_stored
from evenhand.records.hashing import sha256

_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path
    weights: Sequence[str]
    config: Sequence[str]
    tokenizer: Sequence[str]
    pickled: bool
    trust_remote_code: bool

    def hashes(self) -> dict[str, str]:
        parts = {"weights": self.weights, "tokenizer": self.tokenizer, "config": self.config}
        return {part: self._hash(names) for part, names in parts.items()}

    def _hash(self, names: Sequence[str]) -> str:
        """One file's own SHA-256; for several, that of their `sha256sum` listing."""
        if len(names) == 1:
            return _sha256(self.folder / names[0])
        listing = "".join(f"{_sha256(self.folder / name)}  {name}\n" for name in names)
        return sha256(listing.encode())


def find_checkpoint(name: str, revision: str | None, allow_pickle: bool, trust_code: bool) -> Checkpoint:
    """The folder called `name`, or else the model in a registry, a bucket or the hub, downloaded if need be."""
    config = files.CONFIG + files.CODE if trust_code else files.CONFIG
    try:
        folder = _folder(name, revision, allow_pickle, config + files.TOKENIZER)
        listing = [path.name for path in folder.iterdir() if path.is_file()]
        weights = files.weight_files(name, listing, allow_pickle, folder.joinpath)
    except OSError as error:
        raise InputError(f"Cannot read the model {name}: {error}") from error
    if not (tokenizer := files.matching(listing, files.TOKENIZER)):
        raise InputError(f"{name} has no tokenizer files. Add them with tokenizer.save_pretrained.")
    pickled = not files.matching(listing, [files.SAFETENSORS, f"{files.SAFETENSORS}.index.json"])
    return Checkpoint(name, folder, weights, files.matching(listing, config), tokenizer, pickled, trust_code)


def _folder(name: str, revision: str | None, allow_pickle: bool, patterns: tuple[str, ...]) -> Path:
    if is_stored(name):
        if revision is not None:
            raise InputError(
                f"revision applies only to a model on the hub, and {name} is not one. Remove it."
            )
        return fetch(name)
    path = Path(name).expanduser()
    if path.is_dir():
        return path
    if path.exists():
        raise InputError(f"The model {name} is a file. Give the folder that holds config.json.")
    if not _HUB_NAME.fullmatch(name):
        raise InputError(
            f"There is no model folder {name}. Give a folder that exists, or a hub name such as "
            "HuggingFaceTB/SmolLM2-360M-Instruct."
        )
    if not find_spec("huggingface_hub"):
        raise missing_extra(f"Downloading {name}", "local")
    from evenhand.models.local.hub import snapshot

    return snapshot(name, revision, allow_pickle, patterns)


def _sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"Cannot read the model's file {path}: {error.strerror}.") from error
