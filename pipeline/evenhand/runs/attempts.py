"""The audit as each attempt gave it. A rerun may change what is no part of the recipe, such as a device."""

from pydantic import ValidationError

from evenhand.config.audit import Audit
from evenhand.errors import InputError
from evenhand.records.hashing import digest
from evenhand.runs.folder import AUDIT, RunFolder

_LATEST = "attempts/latest"


def keep(folder: RunFolder, audit: Audit) -> str:
    """Stores the audit with its back ends named, and returns its key."""
    text = audit.model_dump_json(indent=1)
    key = f"attempts/{digest(text)}.json"
    folder.store.create(key, text.encode())
    return key


def begin(folder: RunFolder, audit: Audit) -> None:
    """Makes this the audit that a later stage reads."""
    folder.store.replace(_LATEST, keep(folder, audit).encode())


def latest(folder: RunFolder) -> Audit:
    return read(folder, (folder.store.read(_LATEST) or b"").decode() or AUDIT)


def read(folder: RunFolder, key: str) -> Audit:
    data, where = folder.store.read(key), f"{folder.store.uri}/{key}"
    if data is None:
        raise InputError(f"{where} does not exist. Run the corpus stage first.")
    try:
        return Audit.model_validate_json(data)
    except ValidationError as error:
        problem = error.errors()[0]
    raise InputError(
        f"{where} cannot be read ({'.'.join(map(str, problem['loc'])) or 'the file'}: {problem['msg']}). "
        "Use the version of Evenhand that wrote it, or delete it and run the audit again."
    )
