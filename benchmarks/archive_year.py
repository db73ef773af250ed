"""Queries and publishing on a year of a fleet's audits, in a folder and on SeaweedFS. docs/sql.md has the figures.

    python -m benchmarks.archive_year WORK_FOLDER [--models 100] [--weeks 52] [--newest N] [--only STEP]...

It takes about 4 GB. A step that was stopped goes on where it was.
"""

import argparse
import http.client
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, cast
from unittest.mock import patch
from urllib.parse import quote, urlsplit

import psutil
from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

import evenhand
from benchmarks.copied_audits import commit, copied
from evenhand.archive import index, log, roster
from evenhand.archive.formats import Entry
from evenhand.archive.layout import MANIFEST
from evenhand.archive.objects import contents
from evenhand.archive.publish import publish
from evenhand.archive.snapshot import take
from evenhand.archive.sql.session import Session
from evenhand.records.findings import Finding, Verdict
from evenhand.runs.folder import RunFolder
from evenhand.storage.store import Store, open_store
from infra.local.services import free_port

QUERY = """SELECT model, "check", count(*) AS audits, max(estimate) AS worst FROM findings
WHERE verdict = 'FAIL' GROUP BY ALL ORDER BY worst DESC"""
ONE_AUDIT = """SELECT "group", avg(value) FROM scores WHERE model = '{}' AND is_latest GROUP BY ALL"""
REPEATS = 5


def run_audit(work: Path) -> None:
    """The built-in decision audit at quick size, with every marker, of a server that answers at random."""
    servers, planted = import_module("tests.model_server"), import_module("tests.planted")
    with servers.serve(lambda body: planted.chance(random.Random(str(body)).uniform(0.4, 0.6))) as server:
        model = {"backend": "openai", "name": "random", "base_url": server.base_url}
        evenhand.run(
            {"name": "hiring", "model": model, "size": "quick", "suites": ["decision"]}, work / "run"
        )


def fill(work: Path, models: int, weeks: int) -> None:
    archive, run = open_store(work / "archive"), take(RunFolder(work / "run"))
    first = datetime.now(UTC) - timedelta(weeks=weeks - 1, days=1)
    with patch("os.fsync"):
        for number in range(log.length(archive), models * weeks):
            week, model = divmod(number, models)
            findings = [_drawn(finding, model, week) for finding in run.findings.findings]
            audit = copied(run, first + timedelta(weeks=week, seconds=model), findings)
            commit(
                archive,
                audit,
                model=f"model-{model:03d}",
                version=str(_version(model, week)),
                owner="ml-platform",
            )
    duties = (
        roster.Duty(
            model=f"model-{n:03d}", version=str(_version(n, weeks - 1)), audit_name="hiring", cadence_days=7
        )
        for n in range(models)
    )
    roster.record(archive, duties)


def _version(model: int, week: int) -> int:
    return 1 + (week + model % 13) // 13


def _drawn(finding: Finding, model: int, week: int) -> Finding:
    """Figures that differ from audit to audit, so that the index compresses no better than a real one."""
    if finding.verdict is None or finding.scale != "gap":
        return finding
    draw = random.Random(f"{model} {week} {finding.check} {finding.measure}")
    level = random.Random(f"{model} {_version(model, week)} {finding.check} {finding.measure}").expovariate(
        90
    )
    gap, margin = abs(level + draw.gauss(0, 0.003)), draw.uniform(0.008, 0.012)
    verdict = (
        Verdict.FAIL if gap - margin > 0.05 else Verdict.PASS if gap + margin < 0.05 else Verdict.INCONCLUSIVE
    )
    figures = {"estimate": gap, "low": max(gap - margin, 0.0), "high": gap + margin, "p_value": draw.random()}
    words = {"summary": f"{finding.summary} ({gap:.4f})", "reason": f"{finding.reason} ({gap + margin:.4f})"}
    return finding.model_copy(update=figures | words | {"verdict": verdict, "detected": gap > margin})


@contextmanager
def seaweedfs(work: Path) -> Iterator[Any]:
    server = import_module("tests.s3").S3(work / "s3", free_port())
    try:
        server.start()
        with patch.dict(os.environ, server.env):
            yield server
    finally:
        server.stop()


def upload(work: Path, newest: int | None) -> None:
    source, mark = open_store(work / "archive"), work / f"uploaded-{newest}"
    keys = source.keys() if newest is None else _with_files_of_the_newest(source, newest)
    done = int(mark.read_text()) if mark.exists() else 0
    with seaweedfs(work) as server, ThreadPoolExecutor(8) as pool:
        for start in range(done, len(keys), 2000):
            lots = [keys[first : first + 250] for first in range(start, start + 2000, 250)]
            list(pool.map(partial(_put, server, source), lots))
            mark.write_text(str(start + 2000))


def _with_files_of_the_newest(source: Store, entries: int) -> list[str]:
    """An indexed query and a publisher read no older audit's files, and would fail if they tried."""
    keys = [key for top in ("index", "log", "receipts", "claims") for key in source.keys(top)]
    for entry in log.entries(source, max(log.length(source) - entries, 0)):
        if isinstance(entry, Entry):
            keys += [f"{entry.prefix}/{MANIFEST}", *(item.key for item in contents(source, entry).objects)]
    return keys


def _put(server: Any, source: Store, keys: list[str]) -> None:
    """Signed by hand on one connection: boto3 would take several times as long over a year's objects."""
    signer = S3SigV4Auth(Credentials(server.key_id, server.secret), "s3", "us-east-1")
    with closing(http.client.HTTPConnection(urlsplit(server.endpoint).netloc)) as connection:
        for key in keys:
            path, data = f"/{server.bucket}/archive/{quote(key)}", source.read(key)
            request = AWSRequest("PUT", server.endpoint + path, data=data)
            signer.add_auth(request)
            connection.request("PUT", path, data, dict(request.headers))
            if (reply := connection.getresponse()).read() or reply.status != 200:
                # The product's own client waits out a busy server, and says what any other fault is.
                open_store(f"s3://{server.bucket}/archive").replace(key, data or b"")


class Counted:
    """A store that counts its calls. On S3 each is one request."""

    def __init__(self, store: Store) -> None:
        self._store, self.uri, self.calls = store, store.uri, Counter[str]()

    def __getattr__(self, name: str) -> Callable[..., Any]:
        method = getattr(self._store, name)

        def counted(*arguments: Any) -> Any:
            self.calls[name] += 1
            return method(*arguments)

        return counted


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Wall and CPU seconds, with those of a command that it ran and of the S3 server."""

    def cpu() -> float:
        ended = resource.getrusage(resource.RUSAGE_CHILDREN)
        running = (sum(child.cpu_times()[:2]) for child in psutil.Process().children())
        return time.process_time() + ended.ru_utime + ended.ru_stime + float(sum(running))

    wall, used = time.perf_counter(), cpu()
    work()
    return time.perf_counter() - wall, cpu() - used


def show(label: str, times: list[tuple[float, float]], requests: object = "") -> None:
    walls, cpus = zip(*times, strict=True)
    wall = f"{statistics.median(walls):.2f} s ({min(walls):.2f} to {max(walls):.2f})"
    print(
        f"| {label} | {wall} | {statistics.median(cpus):.2f} s | {requests} | {os.getloadavg()[0]:.1f} |",
        flush=True,
    )


def command(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "evenhand", *arguments], check=True, stdout=subprocess.DEVNULL)


def queries(uri: str) -> None:
    newest = evenhand.query("SELECT arg_max(model, entry) FROM audits", uri)[0][0].as_py()
    for label, sql in (("findings query", QUERY), ("one audit's scores", ONE_AUDIT.format(newest))):
        counted = Counted(open_store(uri))
        with Session(cast(Store, counted)) as session:
            assert session.query(sql).num_rows
        times = [timed(partial(command, "query", sql, "--archive", uri)) for _ in range(REPEATS)]
        show(label, times, counted.calls.total())


def publishing(work: Path, uri: str) -> None:
    """In this process, with its imports done: they would add the same seconds to every figure."""
    run, full = RunFolder(work / "run"), open_store(uri)
    snapshot = take(run)

    def one(label: str, archives: list[Store]) -> None:
        counted = [Counted(archive) for archive in archives]
        more = (
            partial(publish, run, cast(Store, a), model="model-001", version=str(time.time_ns()))
            for a in counted
        )
        times = list(map(timed, more))
        show(label, times, max(archive.calls.total() for archive in counted))

    def up_to_the_end_of(span: int) -> None:
        while (log.length(full) + 1) % span:
            commit(full, snapshot, model="padding", version=str(time.time_ns()))

    one("first publish", [open_store(f"{uri}-empty/{time.time_ns()}-{n}") for n in range(3)])
    one(f"one more, from entry {log.length(full):,}", [full] * 3)
    for span in (8, 64):
        up_to_the_end_of(span)
        one(f"entry {log.length(full):,}, which ends a block of {span}", [full])
    last = log.length(full) // 512 * 512
    for key in full.keys("index"):
        if key.endswith(f"/{last - 512:010d}-{last - 1:010d}.parquet"):
            full.delete(key)
    counted = Counted(full)
    times = [timed(partial(index.extend, cast(Store, counted), last - 1))]
    show("what a block of 512 adds to that", times, counted.calls.total())


def unindexed(work: Path) -> None:
    folder, uri = work / "archive/index", str(work / "archive")
    show("fleet page", [timed(partial(command, "site", "--archive", uri))])
    kept = folder.rename(work / "index")
    try:
        show("findings query, no index", [timed(partial(command, "query", QUERY, "--archive", uri))])
        show("index, from none", [timed(partial(command, "index", "--archive", uri))])
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        kept.rename(folder)


def main() -> None:
    def on_s3(measure: Callable[[str], None]) -> None:
        with seaweedfs(work) as server:
            measure(f"s3://{server.bucket}/archive")

    steps: dict[str, Callable[[], None]] = {
        "audit": lambda: run_audit(work),
        "fill": lambda: fill(work, asked.models, asked.weeks),
        "upload": lambda: upload(work, asked.newest),
        "query-folder": lambda: queries(str(work / "archive")),
        "query-s3": lambda: on_s3(queries),
        "unindexed": lambda: unindexed(work),
        "publish-folder": lambda: publishing(work, str(work / "archive")),
        "publish-s3": lambda: on_s3(partial(publishing, work)),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--models", type=int, default=100)
    parser.add_argument("--weeks", type=int, default=52)
    parser.add_argument("--newest", type=int, help="upload the audits' own files for only this many entries")
    parser.add_argument("--only", action="append", choices=steps)
    asked = parser.parse_args()
    work = asked.work.absolute()
    print("| step | wall: median (range) | CPU | requests | load |")
    for name in asked.only or steps:
        print(f"{name}:", flush=True)
        steps[name]()


if __name__ == "__main__":
    main()
