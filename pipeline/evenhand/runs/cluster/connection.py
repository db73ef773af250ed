"""Connects to a running cluster, or says within a minute why it cannot. It never starts one."""

import ipaddress
import logging
import os
import re
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from evenhand.errors import EvenhandError, InputError, missing_extra

_ADDRESS = re.compile(r"(?:\[(?P<ipv6>[\da-fA-F:]+)\]|(?P<host>\w[\w.-]*)):(?P<port>\d{1,5})")
_SECONDS_BETWEEN_CHECKS = 5
_SECONDS_OF_SILENCE = 25

# Left alone, Ray tries for ten minutes. It reads these when it is imported.
_PATIENCE = {
    "RAY_gcs_server_port_wait_time_s": "1",
    "RAY_py_gcs_connect_timeout_s": "10",
    "RAY_gcs_server_request_timeout_seconds": "20",
}


class Link:
    """Notices a head that has gone. Ray itself would wait a minute, then abort the process."""

    def __init__(self, address: str) -> None:
        self.address = address
        self._checked = self._heard = time.monotonic()
        self._answered = True

    def check(self) -> None:
        if (now := time.monotonic()) - self._checked < _SECONDS_BETWEEN_CHECKS:
            return
        fault = _fault(self.address)
        if self._answered:
            self._heard = now
        self._checked, self._answered = time.monotonic(), fault is None
        if fault and now - self._heard > _SECONDS_OF_SILENCE:
            raise _lost(self.address, fault)

    def answers(self) -> bool:
        return _fault(self.address) is None


@contextmanager
def connected(given: str) -> Iterator[Link]:
    address = _resolve(given)
    if not find_spec("ray"):
        raise missing_extra("Running on Ray", "ray")
    if address != "auto":
        if fault := _fault(address):
            raise EvenhandError(
                f"cannot reach Ray at {address} ({fault}). Check that the cluster is up, and give its head's "
                "own port, usually 6379. Evenhand does not start Ray."
            )
        if _is_loopback(address):
            # Otherwise Ray swaps it for this machine's outward address, where such a cluster does not listen.
            os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    for name, value in _PATIENCE.items():
        os.environ.setdefault(name, value)
    import ray
    from ray.exceptions import RayError

    borrowed = ray.is_initialized()
    with _stopping_on_sigterm() as listen:
        try:
            if not borrowed:
                _init(address)
                listen()
            reached = str(ray.get_runtime_context().gcs_address)
            if borrowed and address not in ("auto", reached):
                raise InputError(
                    f"this process is already connected to Ray at {reached}, not {address}. Give auto to "
                    "use that cluster, or call ray.shutdown() first."
                )
            yield Link(reached)
        except RayError as error:
            # Those of tasks and actors are dealt with where they arise, so this is a call to the head.
            raise _lost(address, str(error).strip().partition("\n")[0].rstrip(".")) from None
        finally:
            if not borrowed:
                ray.shutdown()


def _lost(address: str, cause: str) -> EvenhandError:
    return EvenhandError(
        f"lost the Ray cluster at {address} ({cause}). Run the command again once it is back; finished work "
        "is kept."
    )


def _resolve(given: str) -> str:
    """Ray starts a cluster for "local" or for nothing, also when RAY_ADDRESS says so."""
    address, source = given, "the Ray address"
    if given == "auto" and os.environ.get("RAY_ADDRESS"):
        address, source = os.environ["RAY_ADDRESS"], "RAY_ADDRESS"
    parts = _ADDRESS.fullmatch(address)
    if address == "auto" or (parts and 0 < int(parts["port"]) < 65536):
        return address
    raise InputError(
        f"{source} is {address!r}, but must be auto or the head's HOST:PORT, such as 10.0.0.5:6379. Evenhand "
        "connects to a running cluster and never starts one. To go through a dashboard's URL, submit "
        "`evenhand run --ray auto` as a Ray job."
    )


def _init(address: str) -> None:
    import ray
    from ray.exceptions import AuthenticationError, RayError

    try:
        ray.init(address, logging_level=logging.ERROR)
    except AuthenticationError:
        raise EvenhandError(
            f"Ray at {address} did not accept this process's token, or it has none. Set RAY_AUTH_MODE=token, "
            "and RAY_AUTH_TOKEN to the cluster's token."
        ) from None
    except (OSError, RuntimeError, RayError) as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        raise EvenhandError(
            f"cannot join Ray at {address} ({cause}). Give the head's own port, usually 6379, and not the "
            "dashboard's. Run on one of the cluster's nodes or as a Ray job, with its version of Ray."
        ) from None


def _endpoint(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    return host.strip("[]"), int(port)


def _fault(address: str) -> str | None:
    try:
        socket.create_connection(_endpoint(address), timeout=5).close()
    except (OSError, UnicodeError) as error:
        return str(getattr(error, "strerror", None) or error)
    return None


def _is_loopback(address: str) -> bool:
    host, _ = _endpoint(address)
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@contextmanager
def _stopping_on_sigterm() -> Iterator[Callable[[], None]]:
    """Unwinds as Ctrl-C does, which Ray's waits pass on intact, so that actors and the lease are released.

    It yields a function that installs the handler again, since `ray.init` puts in its own.
    """
    if threading.current_thread() is not threading.main_thread():
        yield lambda: None
        return
    terminated = False

    def interrupt(number: int, frame: object) -> None:
        nonlocal terminated
        if not terminated:
            terminated = True
            raise KeyboardInterrupt

    def listen() -> None:
        signal.signal(signal.SIGTERM, interrupt)

    earlier = signal.getsignal(signal.SIGTERM)
    listen()
    try:
        yield listen
    except KeyboardInterrupt:
        if terminated:
            raise SystemExit(128 + signal.SIGTERM) from None
        raise
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL if earlier is None else earlier)
