"""Fetches from the Hugging Face hub only the files that are needed."""

from functools import cache
from pathlib import Path

from huggingface_hub import hf_hub_download, model_info, try_to_load_from_cache
from huggingface_hub.errors import GatedRepoError, RevisionNotFoundError

from evenhand.errors import InputError
from evenhand.models.local import files

_TIMEOUT_SECONDS = 5


# Cached so that the files which were hashed are the ones loaded, even if the branch moves meanwhile.
@cache
def snapshot(name: str, revision: str | None, allow_pickle: bool, patterns: tuple[str, ...]) -> Path:
    """The folder in the hub's cache that holds the model; the cached copy if the hub cannot be asked."""
    try:
        info = model_info(name, revision=revision, timeout=_TIMEOUT_SECONDS)
    except Exception as error:  # The hub's HTTP library, and so its errors, differ between versions.
        if config := _cached(name, "config.json", revision):
            return config.parent
        raise _explain(name, revision, error) from error

    def fetch(file: str) -> Path:
        return _cached(name, file, info.sha) or _download(name, file, revision)

    listing = [sibling.rfilename for sibling in info.siblings or []]
    weights = files.weight_files(name, listing, allow_pickle, fetch)
    # Weights come last, so an interrupted download is never mistaken for a model without a chat template.
    for file in [*files.matching(listing, patterns), *weights]:
        fetch(file)
    return fetch("config.json").parent


def _cached(name: str, file: str, revision: str | None) -> Path | None:
    try:
        path = try_to_load_from_cache(name, file, revision=revision)
    except ValueError:
        return None
    return Path(path) if isinstance(path, str) else None


def _download(name: str, file: str, revision: str | None) -> Path:
    try:
        return Path(hf_hub_download(name, file, revision=revision))
    except Exception as error:
        raise _explain(name, revision, error) from error


def _explain(name: str, revision: str | None, error: Exception) -> InputError:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if isinstance(error, GatedRepoError):
        return InputError(f"{name} is gated. Accept its terms on the hub, then set HF_TOKEN.")
    if isinstance(error, RevisionNotFoundError):
        return InputError(f"{name} has no revision {revision}. Give one of its branches, tags or commits.")
    if status in (401, 403, 404):
        at = f" at revision {revision}" if revision else ""
        return InputError(
            f"There is no folder called {name}, and the Hugging Face hub offers no such model{at} "
            f"(HTTP {status}). Check the spelling; for a private or gated model, set HF_TOKEN."
        )
    cause = str(error).partition("\n")[0] or type(error).__name__
    return InputError(
        f"{name} is not a folder, is not in the cache, and could not be downloaded ({cause}). "
        "Check the name and the connection, or give a folder that holds the model."
    )
