"""Turns a fleet into orders."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from evenhand.errors import EvenhandError, InputError
from evenhand.fleet import locations
from evenhand.fleet.entries import Rule, Terms, matches
from evenhand.fleet.file import Fault, Fleet, check_models
from evenhand.fleet.order import Broken, Order, as_mapping
from evenhand.fleet.pasted import looks_like_key, refuse_keys
from evenhand.fleet.registry import Registered, Registry, Version
from evenhand.models.weights import REGISTERED
from evenhand.records.options import nearest

REGISTRY = "registry"
"""Stands as the model of a `Broken` when the fault is the registry's, or a rule's."""

_LINES_DEPTH = 4


def weekly_orders(fleet: Fleet, registry: Registry | None) -> list[Order | Broken]:
    """Every audit of every model. Whether one is due is for its first job to decide."""
    orders = [order for name in fleet.reading.models for order in _listed_orders(fleet, name)]
    if not fleet.uses_registry:
        return orders
    try:
        if registry is None:
            raise InputError(
                "the fleet takes models from a registry, but none is set up. Add the Airflow connection "
                "evenhand_mlflow, or remove registry from the fleet file."
            )
        models = registry.models()
    except EvenhandError as error:
        owner = next((rule.owner for rule in fleet.reading.rules if rule.owner), None)
        return [*orders, Broken(REGISTRY, "all", owner, str(error))]
    for model in models:
        orders += _weekly_of(fleet, registry, model)
    for rule in fleet.reading.rules:
        if isinstance(rule, Fault) and not any(fleet.rule_for(model.name) is rule for model in models):
            orders.append(Broken(REGISTRY, "all", rule.owner, rule.reason))
        elif isinstance(rule, Rule):
            orders += _unregistered(rule, [model.name for model in models])
    return orders


def version_orders(
    fleet: Fleet, model: str, version: str, registry: Registry | None = None
) -> list[Order | Broken]:
    """Empty if no rule covers the model. The registry gives the owner, and the version in production."""
    rule = fleet.rule_for(model)
    if rule is None:
        return []
    tags: dict[str, str] = {}
    registered = registry and registry.model(model)
    for tagged in (registered, registry and registry.version(model, version)):
        tags |= tagged.tags if tagged else {}
    orders = _registered_orders(fleet, rule, model, version, tags)
    aliases = registered.aliases if registered else {}
    wanted = rule.production if isinstance(rule, Rule) else ()
    if (live := next((aliases[alias] for alias in wanted if alias in aliases), version)) == version:
        return orders
    return [own.model_copy(update={"production": live}) if isinstance(own, Order) else own for own in orders]


def demand_orders(
    fleet: Fleet,
    model: str,
    audit: str | None,
    size: str | None,
    force: bool,
    registry: Registry | None = None,
) -> list[Order | Broken]:
    """`model` is a listed name or models:/NAME/VERSION; with the registry, also NAME or NAME@ALIAS."""
    if model in fleet.reading.models:
        orders = _listed_orders(fleet, model)
    else:
        orders = version_orders(fleet, *_demanded_version(fleet, model, registry), registry)
    if audit:
        names = [order.audit_name for order in orders]
        if audit not in names:
            raise InputError(
                f"{model} has no audit called {audit}.{nearest(audit, names)} Its audits: {', '.join(names)}."
            )
        orders = [order for order in orders if order.audit_name == audit]
    return [_demanded(order, size, force) if isinstance(order, Order) else order for order in orders]


def specimen_orders(fleet: Fleet) -> list[Order | Broken]:
    """Those of every listed model, and for each rule those of a version that it could match."""
    orders = [order for name in fleet.reading.models for order in _listed_orders(fleet, name)]
    for rule in fleet.reading.rules:
        orders += _registered_orders(fleet, rule, rule.names[0], "1", {})
    return orders


def required_audits(fleet: Fleet, model: str) -> tuple[str, ...]:
    """The audits that a version of this registered model must pass."""
    rule = fleet.rule_for(model)
    return fleet.audits_of(rule) if rule else ()


def _listed_orders(fleet: Fleet, name: str) -> list[Order | Broken]:
    entry = fleet.reading.models[name]
    if isinstance(entry, Fault):
        return _broken(fleet, entry, name, None, entry.reason)
    model = _anchored(fleet.reading.written_models[name], fleet.reading.location)
    return [_order(fleet, entry, audit, name, None, entry.owner, model) for audit in fleet.audits_of(entry)]


def _weekly_of(fleet: Fleet, registry: Registry, model: Registered) -> list[Order | Broken]:
    rule = fleet.rule_for(model.name)
    if rule is None:
        return []
    try:
        versions = _covered(registry, model, rule.aliases if isinstance(rule, Rule) else None)
    except EvenhandError as error:
        return _broken(fleet, rule, model.name, None, str(error))
    if not versions and isinstance(rule, Fault):
        return _broken(fleet, rule, model.name, None, rule.reason)
    return [
        order
        for version in versions
        for order in _registered_orders(fleet, rule, model.name, version.number, model.tags | version.tags)
    ]


def _covered(registry: Registry, model: Registered, aliases: Iterable[str] | None) -> list[Version]:
    numbers = dict.fromkeys(model.aliases[alias] for alias in aliases or () if alias in model.aliases)
    aliased = [v for number in numbers if (v := registry.version(model.name, number)) and v.ready]
    return aliased or [version for version in registry.versions(model.name) if version.ready][-1:]


def _unregistered(rule: Rule, known: list[str]) -> list[Broken]:
    """A misspelt name would otherwise leave its model unaudited without a word."""
    return [
        Broken(name, "all", rule.owner, f"the registry has no model called {name}.{nearest(name, known)}")
        for name in rule.names
        if not {"*", "?"} & set(name) and not any(matches(other, (name,)) for other in known)
    ]


def _registered_orders(
    fleet: Fleet, rule: Rule | Fault, name: str, version: str, tags: Mapping[str, str]
) -> list[Order | Broken]:
    if isinstance(rule, Fault):
        return _broken(fleet, rule, name, version, rule.reason)
    tagged = tags.get(rule.owner_tag, "")
    owner = tagged if tagged and not looks_like_key(tagged) else rule.owner
    model = {**rule.model, "name": f"{REGISTERED}{name}/{version}"}
    return [_order(fleet, rule, audit, name, version, owner, model) for audit in fleet.audits_of(rule)]


def _broken(
    fleet: Fleet, entry: Terms | Fault, name: str, version: str | None, reason: str
) -> list[Order | Broken]:
    return [Broken(name, audit, entry.owner, reason, version) for audit in fleet.audits_of(entry)]


def _order(
    fleet: Fleet, terms: Terms, audit_name: str, name: str, version: str | None, owner: str | None, model: Any
) -> Order | Broken:
    file = fleet.reading.audits[audit_name]
    if isinstance(file, InputError):
        return Broken(name, audit_name, owner, str(file), version)
    try:
        document = locations.read(file, fleet.reading.access)
        if not isinstance(document.data, dict):
            raise InputError(f"{document.where(())}: an audit must be a mapping of keys to values.")
        audit = {"name": audit_name, **document.data, "model": model}
        if "system_prompt" in terms.model_fields_set:
            audit["system_prompt"] = terms.system_prompt
        if terms.sampling and isinstance(sampling := audit.get("sampling") or {}, dict):
            audit["sampling"] = sampling | terms.sampling.model_dump(exclude_unset=True)
        refuse_keys(audit, document.where)
        check_models(audit, document.where)
    except EvenhandError as error:
        return Broken(name, audit_name, owner, str(error), version)
    if audit.get("judge"):
        audit["judge"] = _anchored(audit["judge"], file)
    if (cache := audit.get("cache", fleet.cache)) and isinstance(cache, str):
        audit["cache"] = locations.beside(file, cache)
    return Order(
        model=name,
        version=version,
        audit_name=audit_name,
        audit=audit,
        audit_file=document.source,
        lines=tuple(line for line in document.lines.items() if len(line[0]) <= _LINES_DEPTH),
        archive=fleet.archive,
        owner=owner,
        cadence_days=terms.cadence_days,
    )


def _anchored(written: Any, file: str) -> Any:
    """A model's folder may be given from where the file lies."""
    model = as_mapping(written)
    if "://" in file or model.get("backend") == "openai" or "base_url" in model:
        return written
    try:
        folder = Path(file).parent / model["name"]
        return model | {"name": str(folder)} if folder.is_dir() else written
    except OSError:
        return written


def _demanded_version(fleet: Fleet, text: str, registry: Registry | None) -> tuple[str, str]:
    wanted = text.removeprefix(REGISTERED)
    name, _, number = wanted.rpartition("/")
    if name and number.isascii() and number.isdecimal() and fleet.rule_for(name):
        return name, str(int(number))
    name, alias = wanted.rsplit("@", 1) if "@" in wanted else (wanted, "")
    if registry and name and fleet.rule_for(name) and (model := registry.model(name)):
        if alias and alias not in model.aliases:
            raise InputError(
                f"{name} has no alias {alias}. Its aliases: {', '.join(model.aliases) or 'none'}."
            )
        if versions := _covered(registry, model, [alias]):
            return name, versions[0].number
    listed = list(fleet.reading.models)
    raise InputError(
        f"the fleet has no model called {text}.{nearest(text, listed)} Listed: {', '.join(listed) or 'none'}. "
        "Give a registered one as NAME/VERSION, with a name that a rule under registry matches."
    )


def _demanded(order: Order, size: str | None, force: bool) -> Order:
    audit = order.audit | {"size": size} if size else order.audit
    return order.model_copy(update={"audit": audit, "cadence_days": None if force else order.cadence_days})
