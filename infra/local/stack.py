"""Starts or stops SeaweedFS, Ray, MLflow and Airflow on loopback, without Docker.

`up` starts whichever of them is not running. Its options are remembered.
"""

import argparse
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from infra.local import (
    airflow_services,
    credentials,
    mlflow_server,
    needs,
    ray_cluster,
    seaweedfs,
    services,
    settings,
    wiring,
)
from infra.local.credentials import Credentials
from infra.local.services import Service, StackError
from infra.local.settings import BUCKET, CHECKOUT, Settings

_PORTS = {
    "seaweedfs": ("s3_port",),
    "ray-head": ("ray_port", "ray_dashboard_port"),
    "mlflow": ("mlflow_port",),
    "airflow-api-server": ("airflow_port",),
    "airflow-task-server": ("airflow_task_port",),
}
# They would take precedence over the stack's own storage, or send its jobs to another cluster.
_FOREIGN = ("AWS_", "MLFLOW_", "RAY_ADDRESS", "RAY_API_SERVER_ADDRESS", "RAY_AUTH_", "EVENHAND_AIRFLOW_")
_CLUSTER_NOTE = (
    "# NAME=value lines for Ray's jobs alone, such as the keys of hosted models. Read when Ray starts.\n"
)


def up(folder: Path, wanted: Settings) -> None:
    _check(folder, wanted)
    settings.save(wanted, folder)
    secrets = credentials.load(folder / wiring.CREDENTIALS)
    credentials.write_private(folder / wiring.SHELL, wiring.shell(wanted, secrets))
    if not (folder / wiring.CLUSTER).exists():
        credentials.write_private(folder / wiring.CLUSTER, _CLUSTER_NOTE)
    started: list[str] = []
    try:
        _start(folder, wanted, secrets, started)
    except BaseException:
        for name in reversed(started):
            services.stop(folder, name)
        raise


def down(folder: Path) -> None:
    # Tasks go first: they would record the others' absence as failures, and they report to the API server.
    for name in ("airflow-scheduler", "airflow-triggerer", "*"):
        services.stop(folder, name)
    ray_cluster.discard(folder)


def _check(folder: Path, wanted: Settings) -> None:
    if services.processes(folder) and wanted != settings.load(folder):
        raise StackError("the stack is running with other options. Run `make stack-down` first.")
    ports = {
        _option(port): getattr(wanted, port)
        for name, own in _PORTS.items()
        for port in own
        if not services.is_running(folder, name)
    }
    problems = needs.missing_software() + needs.taken_ports(ports)
    if len(set(ports.values())) < len(ports):
        problems.append("Two services were given the same port. Give each its own.")
    if "://" not in wanted.fleet and not Path(wanted.fleet).is_file():
        problems.append(f"There is no fleet file {wanted.fleet}. Name one: make stack WITH='--fleet FILE'")
    if problems:
        raise StackError("\n  ".join(["the stack cannot start.", *problems]))


def _start(folder: Path, wanted: Settings, secrets: Credentials, started: list[str]) -> None:
    def launch(group: Sequence[Service]) -> None:
        for service in group:
            if not services.is_running(folder, service.name):
                # A service that crashed can leave children behind.
                services.stop(folder, service.name)
                print(f"Starting {service.name}", file=sys.stderr, flush=True)
                started.append(service.name)
                services.start(service, folder)

    jobs = wiring.cluster(folder, wanted, secrets)
    store = seaweedfs.service(folder, wanted.s3_port, secrets.s3_key_id, secrets.s3_secret)
    registry = mlflow_server.service(
        folder, wanted.mlflow_port, wiring.storage(wanted, secrets), artifacts=f"s3://{BUCKET}/mlflow"
    )
    launch([store])
    if not services.is_running(folder, "ray-head"):
        ports = wanted.ray_port, wanted.ray_dashboard_port
        head = ray_cluster.head(folder, *ports, secrets.ray_token, jobs, cpus=wanted.cpus, gpus=wanted.gpus)
        launch([head])
        # Ray gives its node a fixed 30 seconds to come up, which it can miss beside the others' starts.
        services.wait(head, folder)
    launch([registry])

    env = wiring.airflow(folder, wanted, secrets)
    airflow_services.prepare(folder, env)
    services.wait(store, folder)
    seaweedfs.create_bucket(wanted.url("s3"), secrets.s3_key_id, secrets.s3_secret, BUCKET)
    airflow = airflow_services.services(folder, env)
    launch(airflow)
    for service in (registry, *airflow):
        services.wait(service, folder)
    target = f"{wanted.url('airflow')}/evenhand/mlflow"
    mlflow_server.add_webhook(wanted.url("mlflow"), target, secrets.webhook_secret)
    # One may have answered, and died while the others were starting.
    if dead := [name for name in started if not services.is_running(folder, name)]:
        raise services.failure(folder, dead[0])


@contextmanager
def _alone(folder: Path) -> Iterator[None]:
    import fcntl

    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise StackError(f"another command is starting or stopping {folder}. Wait for it.") from None
        yield


def _addresses(folder: Path, running: Settings) -> str:
    shown = folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
    return f"""\
Airflow    {running.url("airflow")}   user {airflow_services.ADMIN}, password in EVENHAND_AIRFLOW_PASSWORD
Ray        {running.url("ray_dashboard")}   token in RAY_AUTH_TOKEN
MLflow     {running.url("mlflow")}
S3         {running.url("s3")}   bucket {BUCKET}
Fleet      {running.fleet}
Passwords  . {shown / wiring.SHELL}
Logs       {shown / "logs"}
To stop    make stack-down"""


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _parser() -> argparse.ArgumentParser:
    def count(text: str) -> int:
        if not text.isdecimal():
            raise argparse.ArgumentTypeError(f"{text} is not a whole number")
        return int(text)

    def port(text: str) -> int:
        if not 0 < count(text) < 65536:
            raise argparse.ArgumentTypeError(f"{text} is not from 1 to 65535")
        return int(text)

    def place(text: str) -> str:
        return text if "://" in text else str(Path(text).resolve())

    parser = argparse.ArgumentParser("stack", description=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("action", choices=("up", "down"))
    parser.add_argument("--folder", type=Path, default=CHECKOUT / ".stack", help="for all state (.stack)")
    parser.add_argument(
        "--fleet", type=place, help="the fleet file's path or URI (examples/fleet/fleet.yaml)"
    )
    parser.add_argument("--cpus", type=count, help="that Ray declares (this machine's)")
    parser.add_argument("--gpus", type=count, help="that Ray declares; they need not exist (this machine's)")
    for name, default in asdict(Settings()).items():
        if name.endswith("_port"):
            parser.add_argument(_option(name), type=port, metavar="N", help=f"({default})")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(_parser().parse_args(arguments))
    action, folder = options.pop("action"), options.pop("folder").resolve()
    try:
        if action == "down":
            found = services.processes(folder)
            if (folder / "pids").is_dir():
                with _alone(folder):
                    down(folder)
            print(f"Stopped. Its data stays in {folder}." if found else "The stack is not running.")
            return 0
        with _alone(folder):
            wanted = replace(settings.load(folder), **options)
            up(folder, wanted)
    except StackError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    print(_addresses(folder, wanted))
    return 0


if __name__ == "__main__":
    for variable in [name for name in os.environ if name.startswith(_FOREIGN)]:
        del os.environ[variable]
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    sys.exit(main())
