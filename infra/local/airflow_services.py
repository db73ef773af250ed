"""Airflow's components on loopback, with SQLite. `airflow standalone` would listen on every interface."""

import json
import sqlite3
import subprocess
import sys
import urllib.request
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from importlib.metadata import version
from os import environ
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from infra.local.services import LOOPBACK, Service, StackError

ADMIN = "admin"
_CHECKOUT = Path(__file__).parents[2]
_AIRFLOW = (sys.executable, "-m", "airflow")
_PASSWORD = "EVENHAND_AIRFLOW_PASSWORD"


def environment(
    folder: Path,
    port: int,
    *,
    task_port: int,
    admin_password: str,
    jwt_secret: str,
    fernet_key: str,
    fleet: str,
    connections: Mapping[str, Mapping[str, Any]],
) -> dict[str, str]:
    """Airflow's home is `airflow` in the folder. A connection is given in Airflow's JSON form."""
    home, url = _home(folder), f"http://{LOOPBACK}:{port}"
    settings: dict[str, dict[str, object]] = {
        "core": {
            "dags_folder": _CHECKOUT / "dags",
            "load_examples": False,
            # The weekly DAG asks for itself to be created paused.
            "dags_are_paused_at_creation": False,
            "executor": "LocalExecutor",
            "parallelism": 3,
            "default_task_retry_delay": 20,
            "fernet_key": fernet_key,
            "execution_api_server_url": f"http://{LOOPBACK}:{task_port}/execution/",
            "hostname_callable": f"{__name__}.hostname",
            "simple_auth_manager_users": f"{ADMIN}:admin",
            "simple_auth_manager_passwords_file": home / "passwords.json",
            "dagbag_import_timeout": 180,
        },
        "database": {"sql_alchemy_conn": f"sqlite:///{home / 'airflow.db'}?timeout=60"},
        "api": {"host": LOOPBACK, "port": port, "base_url": url, "workers": 1, "secret_key": jwt_secret}
        # The Swagger page loads its scripts from a public host.
        | {"enable_swagger_ui": False},
        "api_auth": {"jwt_secret": jwt_secret},
        # The limits on silence are long, because an audit on the same machine can starve a component.
        "scheduler": {
            "enable_health_check": False,
            "scheduler_idle_sleep_time": 1,
            "job_heartbeat_sec": 15,
            "scheduler_heartbeat_sec": 15,
            "scheduler_health_check_threshold": 120,
            "pool_metrics_interval": 300,
            "ti_metrics_interval": 300,
            "dagrun_metrics_interval": 300,
        },
        "triggerer": {
            "job_heartbeat_sec": 15,
            "triggerer_health_check_threshold": 120,
            "runner_health_check_threshold": 120,
            "blocked_main_thread_warning_threshold": 10,
        },
        "dag_processor": {
            "parsing_processes": 1,
            "min_file_process_interval": 600,
            "dag_file_processor_timeout": 240,
            "health_check_threshold": 120,
            "print_stats_interval": 0,
        },
        "workers": {"min_heartbeat_interval": 10, "execution_api_timeout": 60},
        "logging": {"colored_console_log": False},
        "metrics": {"statsd_on": False, "otel_on": False},
        "traces": {"otel_on": False},
    }
    return {
        "AIRFLOW_HOME": str(home),
        "AIRFLOW_VAR_EVENHAND_FLEET": fleet,
        "AWS_EC2_METADATA_DISABLED": "true",
        "DO_NOT_TRACK": "1",
        "PYTHONPATH": str(_CHECKOUT),
        _PASSWORD: admin_password,
        **{
            f"AIRFLOW__{section}__{key}".upper(): str(value)
            for section, values in settings.items()
            for key, value in values.items()
        },
        **{
            f"AIRFLOW_CONN_{name.upper()}": json.dumps({"conn_type": "generic", **connection})
            for name, connection in connections.items()
        },
    }


def hostname() -> str:
    """Airflow's default asks DNS for this machine's name, and then fetches logs from that address."""
    return LOOPBACK


def prepare(folder: Path, env: Mapping[str, str]) -> None:
    """Creates the database, the pool and the admin's password. A pool that was resized since is left so."""
    home = _home(folder)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    passwords = home / "passwords.json"
    passwords.touch(mode=0o600)
    passwords.write_text(json.dumps({ADMIN: env[_PASSWORD]}))

    migrated = home / f"migrated-{version('apache-airflow-core')}"
    if not migrated.exists():
        _run(env, "db", "migrate")
        # Otherwise a component that reads makes the three others wait to write.
        _query(folder, "pragma journal_mode = wal")
        migrated.touch()
    if not _query(folder, "select 1 from slot_pool where pool = 'evenhand_gpu'"):
        _run(
            env, "pools", "set", "evenhand_gpu", "1", "Audits that may collect at once", "--include-deferred"
        )


def services(folder: Path, env: Mapping[str, str]) -> list[Service]:
    """The API server comes first: it is asked whether the others are ready.

    Tasks have a server of their own. In one server, a user's request waits for SQLite's lock on the event
    loop, which a task's request that holds the lock needs in order to commit.
    """
    tasks = env["AIRFLOW__CORE__EXECUTION_API_SERVER_URL"]
    env = {name: value for name, value in env.items() if name != _PASSWORD}
    healthy = partial(_healthy, env["AIRFLOW__API__BASE_URL"])

    def parsed() -> bool:
        found = _query(folder, "select distinct dag_id from serialized_dag")
        return len(found) >= len(list((_CHECKOUT / "dags").glob("*.py"))) and healthy("dag_processor")

    return [
        Service(f"airflow-{name}", [*_AIRFLOW, *command], env, ready)
        for name, command, ready in (
            ("api-server", ["api-server", "--apps=core"], partial(healthy, "metadatabase")),
            (
                "task-server",
                ["api-server", "--apps=execution", f"--port={urlsplit(tasks).port}"],
                lambda: _get(f"{tasks}health") is not None,
            ),
            ("dag-processor", ["dag-processor"], parsed),
            ("scheduler", ["scheduler", "--skip-serve-logs"], partial(healthy, "scheduler")),
            ("triggerer", ["triggerer", "--skip-serve-logs"], partial(healthy, "triggerer")),
        )
    ]


def _home(folder: Path) -> Path:
    return folder.absolute() / "airflow"


def _healthy(url: str, component: str) -> bool:
    health = _get(f"{url}/api/v2/monitor/health")
    return health is not None and health[component]["status"] == "healthy"


def _get(url: str) -> Any:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(url, timeout=10) as response:
            return json.load(response)
    except OSError:
        return None


def _query(folder: Path, statement: str) -> list[Any]:
    with closing(sqlite3.connect(_home(folder) / "airflow.db", timeout=60)) as database:
        return database.execute(statement).fetchall()


def _run(env: Mapping[str, str], *arguments: str) -> None:
    done = subprocess.run([*_AIRFLOW, *arguments], env={**environ, **env}, capture_output=True, text=True)
    if done.returncode:
        ending = "\n".join((done.stdout + done.stderr).splitlines()[-15:])
        raise StackError(f"`airflow {' '.join(arguments[:2])}` failed:\n{ending}")
