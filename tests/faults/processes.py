"""Evenhand's commands in real processes, forked from one that has imported everything."""

import itertools
import multiprocessing
import os
import signal
import sys
from contextlib import contextmanager

from evenhand.runs import journal
from tests.planted import cli

STAGES = ("corpus", "collect", "validate", "findings", "report")
PUBLISHING = ("upload", "commit")

_LAST_FILE = {stage: f"/stages/{stage}.json" for stage in STAGES} | {
    "upload": "/manifest.json",
    "commit": "/receipts/",
}
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        *("pytest", __name__, "evenhand.runs.flow", "evenhand.quality.validation"),
        *("evenhand.models.hosted.model", "evenhand.archive.publish"),
    ]
)
_WRITES = ("os.link", "os.rename", "os.remove", "os.mkdir")
_SECONDS = 600


class Command:
    def __init__(self, process, pipe):
        self._process, self._pipe = process, pipe

    def signal(self, number):
        os.kill(self._process.pid, number)

    def has_ended(self):
        return self._pipe.poll()

    def result(self):
        """What it returned, or None if it was killed."""
        assert self._pipe.poll(_SECONDS), "the command hangs"
        try:
            return self._pipe.recv()
        except EOFError:
            self._process.join()
            assert self._process.exitcode == -signal.SIGKILL, "it ended in a traceback"
            return None


@contextmanager
def started(*arguments, dies=None):
    """`dies` is a stage and a number. It is killed before that write of the stage, or else before its last."""
    ours, theirs = _FORKS.Pipe(duplex=False)
    process = _FORKS.Process(target=_run, args=(theirs, arguments, dies))
    process.start()
    theirs.close()
    try:
        yield Command(process, ours)
    finally:
        process.kill()
        process.join()
        ours.close()


def _run(pipe, arguments, dies):
    # A test's run is over in less than the usual time between saves.
    journal.SECONDS = 0.05
    if dies:
        sys.addaudithook(_killer(str(arguments[-1]), *dies))
    pipe.send(cli(*arguments))


def _killer(folder, stage, number):
    """Python reports each operation on a file just before it is made, so Evenhand is left as it is."""
    ahead, writes = list(STAGES if stage in STAGES else PUBLISHING), itertools.count()

    def watch(event, details):
        if not (event in _WRITES or (event == "open" and details[1] in ("x", "w"))):
            return
        if not str(details[0]).startswith(folder):
            return
        ending = event == "os.link" and _LAST_FILE[ahead[0]] in str(details[1])
        if ahead[0] == stage and (next(writes) == number or ending):
            os.kill(os.getpid(), signal.SIGKILL)
        if ending:
            ahead.pop(0)

    return watch
