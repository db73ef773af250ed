"""Mounts the webhook on Airflow's API server."""

from typing import Any

from airflow.plugins_manager import AirflowPlugin


class Webhook:
    """Every Airflow process loads the plugins, and only the API server should pay for FastAPI."""

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        from evenhand_airflow.webhook import app

        await app(scope, receive, send)


class EvenhandPlugin(AirflowPlugin):
    name = "evenhand"
    fastapi_apps = [{"name": "Evenhand", "app": Webhook(), "url_prefix": "/evenhand"}]  # noqa: RUF012
