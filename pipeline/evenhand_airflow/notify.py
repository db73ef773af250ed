"""Posts a message to the webhook in the `evenhand_notify` connection. Its URL is treated as a secret."""

import logging
from collections.abc import Mapping

import httpx

from evenhand.errors import EvenhandError
from evenhand_airflow import connections


def send(text: str, fields: Mapping[str, object]) -> bool:
    """False if the connection is absent or empty. The URL is its password, which Airflow encrypts, or its host."""
    connection = connections.optional(connections.NOTIFY)
    if connection is None or not (connection.password or connection.host):
        logging.getLogger(__name__).info("No one is notified: %s holds no URL.", connections.NOTIFY)
        return False
    url = connection.password if "://" in (connection.password or "") else connections.address(connection)
    # httpx logs the URL of every request at INFO.
    logging.getLogger("httpx").setLevel(logging.WARNING)
    # Slack reads these three as markup, and a message can quote what a model's owner wrote.
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    try:
        response = httpx.post(str(url), json={"text": text, **fields}, timeout=20)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        fault = type(error).__name__
    else:
        if response.is_success:
            return True
        fault = f"HTTP {response.status_code}"
    raise EvenhandError(
        f"cannot send a notification ({fault}). Check the URL in the Airflow connection {connections.NOTIFY}."
    )
