"""Puts an order where its jobs will find it, and reads back what they leave."""

from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

from pydantic import ValidationError

from evenhand.errors import InputError
from evenhand.fleet import locations
from evenhand.fleet.order import ORDER, OUTCOME, Order, Outcome, as_mapping
from evenhand.models.weights import REGISTERED, TRACKING_URI
from evenhand.records.findings import Record
from evenhand.records.hashing import digest
from evenhand.storage.store import S3Access, open_store

if TYPE_CHECKING:
    from evenhand.fleet.file import Fleet

_Stored = TypeVar("_Stored", bound=Record)


def place(order: Order, fleet: "Fleet", run_id: str, access: S3Access | None) -> str:
    """The folder's name hashes the order, so a retry after the fleet was corrected starts afresh."""
    subject = [order.model, *([f"v{order.version}"] if order.version else []), order.audit_name]
    unique = digest(run_id, order.model_dump(mode="json", exclude={"lines"}))[:12]
    run = f"{fleet.runs}/{locations.slug(run_id, 80)}/{'-'.join(map(locations.slug, subject))}-{unique}"
    open_store(run, access).create(ORDER, order.model_dump_json().encode())
    return run


def order_of(run: str, access: S3Access | None) -> Order:
    order = _stored(run, ORDER, Order, access)
    if order is None:
        raise InputError(f"{run} has no {ORDER}. Give a run folder that the scheduler has made.")
    return order


def outcome(run: str, access: S3Access | None) -> Outcome | None:
    return _stored(run, OUTCOME, Outcome, access)


def secret_names(order: Order) -> list[str]:
    """The environment variables that the order's jobs need, beyond access to storage."""
    names = set()
    for written in filter(None, (order.audit.get("model"), order.audit.get("judge"))):
        model = as_mapping(written)
        if model.get("backend") == "openai" or "base_url" in model:
            address = urlsplit(model.get("base_url", "https://api.openai.com").strip())
            at_openai = (address.scheme, address.hostname) == ("https", "api.openai.com")
            names.add(model.get("api_key_env") or ("OPENAI_API_KEY" if at_openai else ""))
        elif model.get("name", "").startswith(REGISTERED):
            names.add(TRACKING_URI)
    return sorted(names - {""})


def _stored(run: str, key: str, kind: type[_Stored], access: S3Access | None) -> _Stored | None:
    data = open_store(run, access).read(key)
    try:
        return None if data is None else kind.model_validate_json(data)
    except ValidationError:
        raise InputError(
            f"{run}/{key} is damaged, or from another release. Run the same Evenhand on the scheduler and "
            "the cluster, and start a new run."
        ) from None
