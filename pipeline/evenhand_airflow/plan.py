"""The first task of each auditing DAG. It lists the audits, and the rest of the DAG is mapped over the list."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypedDict

from airflow.sdk import get_current_context, task

from evenhand_airflow import connections, failures

if TYPE_CHECKING:
    from evenhand.fleet.order import Order
    from evenhand.fleet.orders import Broken

PLAN = "plan"


class Entry(TypedDict):
    """Has either an order or the reason why there is none."""

    label: str
    model: str
    version: str | None
    audit_name: str
    owner: str | None
    order: dict[str, Any] | None
    reason: str | None


@task(task_id=PLAN)
def whole_fleet() -> list[Entry]:
    from evenhand.fleet.orders import weekly_orders

    with failures.recorded(get_current_context()):
        return entries(weekly_orders(connections.fleet(connections.storage()), connections.registry()))


@task(task_id=PLAN)
def registered_version(params: Any = None) -> list[Entry]:
    from evenhand.fleet.orders import version_orders

    model, version = params["model"], str(params["version"])
    with failures.recorded(get_current_context()):
        return entries(version_orders(connections.fleet(connections.storage()), model, version), version)


@task(task_id=PLAN)
def requested_model(params: Any = None) -> list[Entry]:
    from evenhand.fleet.orders import demand_orders

    with failures.recorded(get_current_context()):
        fleet = connections.fleet(connections.storage())
        return entries(
            demand_orders(
                fleet, params["model"], params["audit"] or None, params["size"] or None, params["force"]
            )
        )


def entries(orders: Iterable[Order | Broken], version: str | None = None) -> list[Entry]:
    from evenhand.fleet.order import Order

    listed = []
    for order in orders:
        own_version = getattr(order, "version", None) or version
        name = f"{order.model} v{own_version}" if own_version else order.model
        listed.append(
            Entry(
                # Airflow's column for a label holds 250 characters.
                label=f"{name} / {order.audit_name}"[:250],
                model=order.model,
                version=own_version,
                audit_name=order.audit_name,
                owner=order.owner,
                order=order.model_dump(mode="json") if isinstance(order, Order) else None,
                reason=None if isinstance(order, Order) else order.reason,
            )
        )
    return listed
