"""Starts `registry_audit` for each new version or moved alias that no webhook has delivered."""

from airflow.sdk import DAG

from evenhand_airflow.events import poll
from evenhand_airflow.policy import DEFAULTS, poll_interval

with DAG("registry_poll", doc_md=__doc__, schedule=poll_interval(), max_active_runs=1, **DEFAULTS) as dag:
    poll()
