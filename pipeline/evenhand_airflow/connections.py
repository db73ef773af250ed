"""What Airflow's connections and its one variable say, in the form that Evenhand takes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from airflow.sdk import Connection, Variable
from airflow.sdk.exceptions import AirflowNotFoundException

from evenhand.errors import InputError

if TYPE_CHECKING:
    from evenhand.fleet.file import Fleet
    from evenhand.fleet.registry import Registry
    from evenhand.storage.store import S3Access

RAY = "evenhand_ray"
STORAGE = "evenhand_storage"
MLFLOW = "evenhand_mlflow"
WEBHOOK = "evenhand_mlflow_webhook"
NOTIFY = "evenhand_notify"
FLEET = "evenhand_fleet"


def optional(name: str) -> Connection | None:
    try:
        connection: Connection = Connection.get(name)
    except AirflowNotFoundException:
        return None
    return connection


def address(connection: Connection) -> str:
    """The host may be a whole URL. Given as a URI, a connection has its path in `schema`."""
    host, schema = connection.host or "", connection.schema or ""
    if not host:
        raise InputError(f"the Airflow connection {connection.conn_id} has no host. Put the URL there.")
    if "://" not in host:
        host = f"{'https' if 'https' in (schema, connection.conn_type) else 'http'}://{host}"
    port = f":{connection.port}" if connection.port else ""
    path = "" if schema in ("", "http", "https") else f"/{schema}"
    return f"{host.rstrip('/') if port or path else host}{port}{path}"


def storage() -> S3Access | None:
    """Without the connection, the standard AWS variables apply."""
    from evenhand.storage.store import S3Access

    if (connection := optional(STORAGE)) is None:
        return None
    extra = connection.extra_dejson
    return S3Access(
        endpoint_url=extra.get("endpoint_url") or (address(connection) if connection.host else None),
        key_id=connection.login or None,
        secret=connection.password or None,
        region=extra.get("region_name"),
    )


def registry() -> Registry | None:
    from evenhand.fleet.registry import Registry

    if (connection := optional(MLFLOW)) is None:
        return None
    if connection.login:
        return Registry(address(connection), username=connection.login, password=connection.password)
    return Registry(address(connection), token=connection.password or None)


def required_registry() -> Registry:
    if (found := registry()) is None:
        raise InputError(
            f"there is no Airflow connection {MLFLOW}. Create it, with MLflow's URL as its host."
        )
    return found


def fleet(access: S3Access | None) -> Fleet:
    from evenhand.fleet.file import load_fleet

    if not (location := Variable.get(FLEET, default=None)):
        raise InputError(f"the Airflow variable {FLEET} is not set. Set it to the fleet file's path or URI.")
    return load_fleet(location, access)
