"""One audit as a group of tasks. Only the run folder's URI passes between them."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from airflow.sdk import BaseSensorOperator, Context, PokeReturnValue, chain, task_group
from airflow.sdk.exceptions import AirflowSkipException

from evenhand.errors import InputError
from evenhand_airflow import connections, failures
from evenhand_airflow.plan import LABELS, PLAN, Entry
from evenhand_airflow.ray_operator import RayJobOperator

GROUP = "audit"
GPU_POOL = "evenhand_gpu"
_HOURS = {"corpus": 2, "collect": 24, "validate": 1, "findings": 2, "report": 1, "publish": 2}
TASK_IDS = tuple(f"{GROUP}.{name}" for name in ("order", *_HOURS))
_ENDED = ("success", "failed", "skipped", "upstream_failed", "removed")
_LABEL = f"{{{{ ti.xcom_pull(task_ids='{PLAN}', key='{LABELS}', map_indexes=-1)[ti.map_index] }}}}"


class PlaceOrder(BaseSensorOperator):
    """Writes the order into a run folder, once no other DAG run is doing the same audit."""

    template_fields: Sequence[str] = ("entry",)

    def __init__(self, *, entry: Entry, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.entry = entry

    def poke(self, context: Context) -> PokeReturnValue:
        from evenhand.fleet.handover import place
        from evenhand.fleet.order import Order
        from evenhand.storage.store import open_store
        from evenhand_airflow.turns import Holder, take

        ti = context["ti"]

        def working(holder: Holder) -> bool:
            states = ti.get_task_states(
                holder.dag_id, map_index=holder.map_index, task_ids=list(TASK_IDS), run_ids=[holder.run_id]
            )
            return any(state not in _ENDED for state in states.get(holder.run_id, {}).values())

        with failures.recorded(context):
            if self.entry["order"] is None:
                raise InputError(self.entry["reason"])
            access = connections.storage()
            fleet = connections.fleet(access)
            taker = Holder(ti.dag_id, ti.run_id, ti.map_index or 0)
            if (holder := take(open_store(fleet.runs, access), self.entry, taker, working)) != taker:
                self.log.info(
                    "Waiting for run %s of %s, which is doing this audit", holder.run_id, holder.dag_id
                )
                return PokeReturnValue(False)
            order = Order.model_validate(self.entry["order"])
            return PokeReturnValue(True, place(order, fleet, f"{ti.dag_id}-{ti.run_id}", access))


class Stage(RayJobOperator):
    def __init__(self, *, stage: str, run: Any, **kwargs: Any) -> None:
        super().__init__(arguments=["-m", "evenhand.fleet.job", stage, run], **kwargs)

    @property
    def run_uri(self) -> str:
        return str(self.arguments[-1])

    def metadata(self) -> Mapping[str, str]:
        from evenhand.fleet.handover import order_of, secret_names

        order = order_of(self.run_uri, connections.storage())
        return {
            "model": order.model,
            "audit": order.audit_name,
            "secret_names": " ".join(secret_names(order)),
        }


class Corpus(Stage):
    """Skips itself, and so the later tasks of this one audit, if the job finds that it is not due."""

    resumes = True

    def succeeded(self) -> None:
        from evenhand.fleet.handover import outcome

        if (found := outcome(self.run_uri, connections.storage())) and not found.audited:
            raise AirflowSkipException(f"Not due: audit {found.audit_id} ({found.verdict}) is still current.")


@task_group(group_id=GROUP)
def audit(entry: Entry) -> None:
    order = PlaceOrder(
        task_id="order",
        entry=entry,
        map_index_template=_LABEL,
        mode="reschedule",
        poke_interval=60,
        timeout=timedelta(days=7),
    )
    chain(
        *(
            (Corpus if stage == "corpus" else Stage)(
                task_id=stage,
                stage=stage,
                run=order.output,
                map_index_template=_LABEL,
                execution_timeout=timedelta(hours=hours),
                pool=GPU_POOL if stage == "collect" else None,
            )
            for stage, hours in _HOURS.items()
        )
    )
