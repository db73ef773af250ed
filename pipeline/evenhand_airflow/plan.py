"""The first task of each auditing DAG. It lists the audits, and the rest of the DAG is mapped over the list."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypedDict

from airflow.sdk import get_current_context, task

from evenhand_airflow import connections, failures

if TYPE_CHECKING:
    from evenhand.fleet.file import Fleet
    from evenhand.fleet.order import Broken, Order
    from evenhand.fleet.registry import Registry

PLAN = "plan"
LABELS = "labels"


class Entry(TypedDict):
    """Has either an order or the reason why there is none."""

    label: str
    model: str
    version: str | None
    audit_name: str
    owner: str | None
    required: list[str]
    """For a registered version, all the audits that it must pass."""
    order: dict[str, Any] | None
    reason: str | None


@task(task_id=PLAN)
def whole_fleet() -> list[Entry]:
    from evenhand.fleet.orders import weekly_orders

    return _plan(weekly_orders)


@task(task_id=PLAN)
def registered_version() -> list[Entry]:
    from evenhand.fleet.orders import version_orders

    asked = get_current_context()["params"]
    model, version = asked["model"], str(asked["version"])

    def orders(fleet: Fleet, registry: Registry | None) -> list[Order | Broken]:
        # Otherwise another version's PASS would stand until this audit ends.
        if registry and fleet.rule_for(model):
            registry.remove_copied_tags(model, version)
        return version_orders(fleet, model, version, registry)

    return _plan(orders)


@task(task_id=PLAN)
def requested_model() -> list[Entry]:
    from evenhand.fleet.orders import demand_orders

    asked = get_current_context()["params"]
    model, audit, size, force = (asked[name] for name in ("model", "audit", "size", "force"))
    return _plan(lambda fleet, registry: demand_orders(fleet, model, audit, size, force, registry))


def _plan(orders: Callable[[Fleet, Registry | None], Iterable[Order | Broken]]) -> list[Entry]:
    context = get_current_context()
    with failures.recorded(context):
        fleet = connections.fleet(connections.storage())
        entries = [entry_of(order, fleet) for order in orders(fleet, connections.registry())]
    # Every later task fetches its label, and should not have to fetch all the orders with it.
    context["ti"].xcom_push(LABELS, [entry["label"] for entry in entries])
    return entries


def entry_of(order: Order | Broken, fleet: Fleet) -> Entry:
    from evenhand.fleet.order import Order
    from evenhand.fleet.orders import required_audits

    name = f"{order.model} v{order.version}" if order.version else order.model
    return Entry(
        # Airflow's column for a label holds 250 characters.
        label=f"{name} / {order.audit_name}"[:250],
        model=order.model,
        version=order.version,
        audit_name=order.audit_name,
        owner=order.owner,
        required=list(required_audits(fleet, order.model)) if order.version else [],
        order=order.model_dump(mode="json") if isinstance(order, Order) else None,
        reason=None if isinstance(order, Order) else order.reason,
    )
