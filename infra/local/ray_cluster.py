"""Ray nodes on this machine: on loopback, behind a token, and contacting nothing else."""

import os
import shutil
import socket
import sys
import tempfile
from collections.abc import Mapping
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from infra.local.services import LOOPBACK, Service, free_port

_OBJECT_STORE_BYTES = 150 * 2**20

# Ray keeps to loopback only in its single-machine mode, in which `ray start` takes no second node. Out
# of that mode it swaps 127.0.0.1 for the machine's outward address. So the mode is left only within
# this one process, with the address pinned.
_JOIN = f"""
from ray._private import ray_constants, services
from ray.scripts.scripts import main
ray_constants.ENABLE_RAY_CLUSTER = True
services.get_node_ip_address = lambda address=None: "{LOOPBACK}"
main()
"""


def client_env(token: str) -> dict[str, str]:
    """What a driver needs in its environment before it imports Ray."""
    return {
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": token,
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
    }


def head(
    folder: Path,
    port: int,
    dashboard_port: int,
    token: str,
    env: Mapping[str, str],
    *,
    cpus: int,
    gpus: int,
) -> Service:
    """`env` is what jobs and actors get, such as keys. CPUs and GPUs are declared, and need not exist."""
    name, agent_port = "ray-head", free_port()
    command = [
        *(sys.executable, "-m", "ray.scripts.scripts", "start", "--head", f"--port={port}"),
        *("--include-dashboard=true", f"--dashboard-host={LOOPBACK}", f"--dashboard-port={dashboard_port}"),
        f"--ray-client-server-port={free_port()}",
        *_node_options(folder, name, agent_port, cpus, gpus),
    ]
    return Service(
        name,
        command,
        _environment(folder, token, env, agent_port),
        lambda: _listens(agent_port) and _takes_jobs(dashboard_port, token),
    )


def node(
    folder: Path, name: str, head_port: int, token: str, env: Mapping[str, str], *, cpus: int, gpus: int
) -> Service:
    """A further node. Start it once the head is ready."""
    agent_port = free_port()
    command = [
        *(sys.executable, "-c", _JOIN, "start", f"--address={LOOPBACK}:{head_port}"),
        *_node_options(folder, name, agent_port, cpus, gpus),
    ]
    return Service(name, command, _environment(folder, token, env, agent_port), lambda: _listens(agent_port))


def discard(folder: Path) -> None:
    """Removes Ray's sockets and its own logs, once the nodes have stopped."""
    link = folder / "ray" / "tmp"
    if _is_ours(link):
        shutil.rmtree(link.resolve(), ignore_errors=True)
    link.unlink(missing_ok=True)


def _node_options(folder: Path, name: str, agent_port: int, cpus: int, gpus: int) -> list[str]:
    return [
        "--block",
        "--disable-usage-stats",
        f"--node-name={name}",
        f"--node-ip-address={LOOPBACK}",
        f"--num-cpus={cpus}",
        f"--num-gpus={gpus}",
        f"--object-store-memory={_OBJECT_STORE_BYTES}",
        f"--temp-dir={_temporary(folder)}",
        f"--dashboard-agent-listen-port={agent_port}",
        # With 0 the system chooses. The default range is the same for every node and cluster.
        "--min-worker-port=0",
        "--max-worker-port=0",
    ]


def _environment(folder: Path, token: str, env: Mapping[str, str], agent_port: int) -> dict[str, str]:
    home = (folder / "ray" / "home").absolute()
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    # Without this file Ray asks the clouds' metadata addresses where it is, even with statistics off.
    (home / "ray_bootstrap_config.yaml").write_text("{}\n")
    given = {**os.environ, **env}
    cache = Path(given.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    return {
        "AWS_EC2_METADATA_DISABLED": "true",
        **env,
        **client_env(token),
        "HOME": str(home),
        "HF_HOME": given.get("HF_HOME", str(cache / "huggingface")),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), given.get("PATH", os.defpath)]),
        # Ray reports even that statistics are off. The node's own agent turns that report away.
        "RAY_USAGE_STATS_REPORT_URL": f"http://{LOOPBACK}:{agent_port}/usage",
        "RAY_GRAFANA_HOST": "DISABLED",
        "RAY_worker_niceness": "0",
        "RAY_enable_worker_prestart": "0",
        "RAY_prestart_worker_first_driver": "0",
        # The nodes share a few cores with the models, so a slow start or answer is no sign of death.
        "RAY_agent_register_timeout_ms": "300000",
        "RAY_worker_register_timeout_seconds": "300",
        "RAY_health_check_failure_threshold": "20",
    }


def _temporary(folder: Path) -> Path:
    """Ray's sockets lie 70 characters below this, and a socket's path may have about 100."""
    link = folder / "ray" / "tmp"
    if not _is_ours(link):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(tempfile.mkdtemp(prefix="ray-", dir="/tmp"))
    return link.resolve()


def _is_ours(link: Path) -> bool:
    """After a restart has emptied /tmp, another user may have taken the name."""
    return link.is_symlink() and link.is_dir() and link.readlink().lstat().st_uid == os.getuid()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(2)
        return probe.connect_ex((LOOPBACK, port)) == 0


def _takes_jobs(port: int, token: str) -> bool:
    connection = HTTPConnection(LOOPBACK, port, timeout=5)
    try:
        connection.request("GET", "/api/jobs/", headers={"Authorization": f"Bearer {token}"})
        return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()
