"""What every DAG and task has in common. The pause before a retry is Airflow's `default_task_retry_delay`."""

import os
from datetime import UTC, datetime, timedelta
from typing import Any

from evenhand.errors import InputError

DEFAULTS: dict[str, Any] = {
    "start_date": datetime(2025, 1, 1, tzinfo=UTC),
    "catchup": False,
    "tags": ["evenhand"],
    "default_args": {"owner": "evenhand", "retries": 2, "execution_timeout": timedelta(minutes=20)},
}


def poll_interval() -> timedelta:
    seconds = os.environ.get("EVENHAND_POLL_SECONDS") or "300"
    if not seconds.isdecimal() or not int(seconds):
        raise InputError(f"EVENHAND_POLL_SECONDS is {seconds!r}. Give a whole number of seconds, at least 1.")
    return timedelta(seconds=int(seconds))
