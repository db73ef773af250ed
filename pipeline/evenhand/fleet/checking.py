"""Finds the mistakes that would otherwise show only in a scheduled run. It asks no registry or model."""

from evenhand.config.audit import Audit
from evenhand.config.loading import check_audit
from evenhand.errors import InputError
from evenhand.fleet.file import Fleet
from evenhand.fleet.order import Broken, Order
from evenhand.fleet.orders import specimen_orders
from evenhand.inputs.document import Document


def audit_of(order: Order) -> Audit:
    return check_audit(order.audit, Document(order.audit_file, "", order.audit, dict(order.lines)).where)


def check_fleet(fleet: Fleet) -> None:
    """Raises with every mistake, each once."""
    mistakes = []
    for order in specimen_orders(fleet):
        if isinstance(order, Broken):
            mistakes.append(order.reason)
            continue
        try:
            audit_of(order)
        except InputError as error:
            mistakes.append(str(error))
    if mistakes:
        raise InputError("\n".join(dict.fromkeys(mistakes)))
