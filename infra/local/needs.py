"""What a local stack needs, checked before anything starts."""

import socket
from collections.abc import Mapping
from importlib.metadata import PackageNotFoundError, version

from infra.local import seaweedfs
from infra.local.services import LOOPBACK, StackError

_PACKAGES = ("apache-airflow", "boto3", "mlflow", "ray")


def missing_software() -> list[str]:
    problems = []
    try:
        seaweedfs.program()
    except StackError:
        problems.append("SeaweedFS's weed is not on the PATH. Run `make tools`, which installs it in .tools.")
    if absent := [package for package in _PACKAGES if not _installed(package)]:
        problems.append(f"This Python lacks {', '.join(absent)}. Run `make setup`, and use .venv/bin/python.")
    return problems


def taken_ports(ports: Mapping[str, int]) -> list[str]:
    """`ports` is keyed by the option that changes each."""
    return [
        f"Port {port} is in use. Stop what listens on it, or choose another: make stack WITH='{option} N'"
        for option, port in ports.items()
        if not _is_free(port)
    ]


def _installed(package: str) -> bool:
    try:
        version(package)
    except PackageNotFoundError:
        return False
    return True


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        # Connections that linger after a stop do not keep a server from starting.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((LOOPBACK, port))
        except OSError:
            return False
    return True
