"""Turns Evenhand's errors into Airflow's, and keeps the reason for the run's summary."""

from collections.abc import Iterator
from contextlib import contextmanager

from airflow.sdk import Context
from airflow.sdk.exceptions import AirflowFailException

from evenhand.errors import EvenhandError, InputError

REASON = "reason"


@contextmanager
def recorded(context: Context) -> Iterator[None]:
    try:
        yield
    except EvenhandError as error:
        context["ti"].xcom_push(REASON, str(error))
        if isinstance(error, InputError):
            # Bad input stays bad, so this skips the retries.
            raise AirflowFailException(str(error)) from None
        raise
