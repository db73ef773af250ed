"""Audits one model of the fleet now."""

from airflow.sdk import DAG, Param

from evenhand_airflow import plan
from evenhand_airflow.audit import audit
from evenhand_airflow.policy import DEFAULTS
from evenhand_airflow.summary import summary

with DAG(
    "on_demand_audit",
    doc_md=__doc__,
    schedule=None,
    params={
        "model": Param(
            type="string",
            minLength=1,
            title="Model",
            description="Its name in the fleet file. For a registered model: NAME, NAME/VERSION or NAME@ALIAS.",
        ),
        "audit": Param(
            None, type=["null", "string"], title="Audit", description="Empty runs all of its audits."
        ),
        "size": Param(
            None,
            type=["null", "string"],
            enum=[None, "quick", "standard", "full"],
            title="Size",
            description="Empty keeps the audit file's size.",
        ),
        "force": Param(False, type="boolean", title="Force", description="Run even if it is not due."),
    },
    **DEFAULTS,
) as dag:
    audit.expand(entry=plan.requested_model()) >> summary()
