"""Starts and stops the processes of a local stack. Only processes that were started here are ended."""

import json
import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import psutil

LOOPBACK = "127.0.0.1"


class StackError(Exception):
    """What could not be started, and how to get it."""


@dataclass(frozen=True)
class Service:
    name: str
    command: Sequence[str]
    """Stays in the foreground."""
    env: Mapping[str, str]
    """Added to this process's environment. Secrets go here, never in the command."""
    ready: Callable[[], bool]


class _Record(TypedDict):
    pid: int
    started: float


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])


def start(service: Service, folder: Path) -> None:
    """Returns at once. The log goes to `logs/NAME.log` in the folder, and the process id to `pids/`."""
    for name in ("logs", "pids"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    with (folder / "logs" / f"{service.name}.log").open("ab") as log:
        process = psutil.Popen(
            list(service.command),
            env={**os.environ, **service.env},
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    record = {"pid": process.pid, "started": process.create_time()}
    (folder / "pids" / f"{service.name}.json").write_text(json.dumps(record))


def wait(service: Service, folder: Path, seconds: float = 600) -> None:
    deadline = time.monotonic() + seconds
    while not service.ready():
        if not is_running(folder, service.name) or time.monotonic() > deadline:
            raise failure(folder, service.name)
        time.sleep(0.5)


def failure(folder: Path, name: str) -> StackError:
    log = folder / "logs" / f"{name}.log"
    ending = "\n".join(log.read_text(errors="replace").splitlines()[-15:])
    return StackError(f"{name} did not start. {log} ends:\n{ending}")


def is_running(folder: Path, name: str) -> bool:
    """Whether the service's own process lives. Children that outlast it do not count."""
    return any(_leader(record) for record in _records(folder, name))


def processes(folder: Path, name: str = "*") -> list[psutil.Process]:
    """The living processes of the named services, with their descendants and orphans."""
    found: list[psutil.Process] = []
    for record in _records(folder, name):
        for process in filter(None, [_leader(record), *_orphans(record, folder)]):
            with suppress(psutil.NoSuchProcess):
                found += [process, *process.children(recursive=True)]
    return [process for process in dict.fromkeys(found) if _lives(process)]


def stop(folder: Path, name: str = "*") -> None:
    own: list[psutil.Process] = []
    for end, patience in ((psutil.Process.terminate, 15), (psutil.Process.kill, 5)):
        # Asked again, because a supervisor may have replaced a child that ended.
        own = list(dict.fromkeys([*own, *processes(folder, name)]))
        for process in own:
            with suppress(psutil.NoSuchProcess):
                end(process)
        deadline = time.monotonic() + patience
        while (own := [process for process in own if _lives(process)]) and time.monotonic() < deadline:
            psutil.wait_procs(own, timeout=0.2)
    for file in (folder / "pids").glob(f"{name}.json"):
        file.unlink()


@contextmanager
def running(service: Service, folder: Path) -> Iterator[None]:
    start(service, folder)
    try:
        wait(service, folder)
        yield
    finally:
        stop(folder, service.name)


def _records(folder: Path, name: str) -> list[_Record]:
    return [json.loads(file.read_text()) for file in sorted((folder / "pids").glob(f"{name}.json"))]


def _leader(record: _Record) -> psutil.Process | None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(record["pid"])
        # The system may have given the id to another process since.
        if abs(process.create_time() - record["started"]) < 2 and _lives(process):
            return process
    return None


def _orphans(record: _Record, folder: Path) -> list[psutil.Process]:
    """A service leads a session, which its children stay in when it or their parent dies."""
    members = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            # The session's id too may have gone to another, but that would not be working in this folder.
            if pid and os.getsid(pid) == record["pid"] and folder.samefile(psutil.Process(pid).cwd()):
                members.append(psutil.Process(pid))
    return members


def _lives(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
