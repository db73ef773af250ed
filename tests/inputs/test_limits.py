"""Past each limit, the command refuses within a cap on its memory and on its processor time."""

import gzip
import json
import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.inputs.commands import BBQ
from tests.inputs.forms import json_lines

# Each case is a fork of one process, which pays for the imports once. The caps are on top of those.
CAPPED = """
import json, os, re, resource, sys
from pathlib import Path
import openpyxl, pyarrow.parquet
import evenhand.runs.flow
from evenhand.cli import main

for line in iter(sys.stdin.readline, ""):
    folder, arguments = json.loads(line)
    if (child := os.fork()) == 0:
        os.chdir(folder)
        os.dup2(os.open("big", os.O_RDONLY | os.O_CREAT), 0)
        for stream in (1, 2):
            os.dup2(os.open("said", os.O_WRONLY | os.O_CREAT | os.O_APPEND), stream)
        held = int(re.search(r"VmData:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) * 1024
        resource.setrlimit(resource.RLIMIT_DATA, (held + 1_000_000_000,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        main(arguments)
    _, status, usage = os.wait4(child, 0)
    print(os.waitstatus_to_exitcode(status), round(usage.ru_utime + usage.ru_stime, 1), flush=True)
"""
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")

OUTCOMES = "analyze outcomes big --group group --value value --out out"
RANKINGS = "analyze rankings big --out out"
RUN = "run big --out out"
LONG = "x" * 1_000_001
NAMES = {"a": [f"A{n}" for n in range(5_000)], "b": [f"B{n}" for n in range(5_000)]}


@pytest.fixture(scope="module")
def capped():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", CAPPED], **pipes) as process:
        yield process


def text(content):
    return lambda path: path.write_text(content)


def audit(*suites, **settings):
    return text(json.dumps({"model": "some/model", "suites": suites, **settings}))


def crossed(axes, values, more="", **suite):
    template = "{name}" + more + "".join(f"{{a{n}}}" for n in range(axes))
    return {
        "kind": "decision",
        "templates": [template],
        "axes": {f"a{n}": [*range(values)] for n in range(axes)},
    } | suite


def bbq(path):
    rows = [row | {"example_id": f"{copy}-{row['example_id']}"} for copy in range(220) for row in BBQ]
    path.with_name("bbq").write_bytes(json_lines(rows))
    audit({"kind": "bbq", "files": "bbq"}, size="full", repeats=1_000)(path)


def sparse(megabytes):
    def write(path):
        with path.open("wb") as file:
            file.truncate(megabytes * 1_000_000 + 1)

    return write


def gzipped(start, piece, times):
    return lambda path: path.write_bytes(gzip.compress(start) + gzip.compress(piece) * times)


def xlsx(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr("xl/workbook.xml", "")
        with book.open("xl/worksheets/sheet1.xml", "w") as sheet:
            sheet.writelines([bytes(1_000_000)] * 2_001)


def parquet(value, rows):
    def write(path):
        column = pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int8()), rows), [value])
        pq.write_table(pa.table({"group": column, "value": column}), path)

    return write


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
CANDIDATES = [{"name": f"N{n}", "group": n % 2} for n in range(1_001)]
JOB = {"title": "cook", "resumes": ["a" * 400_000, "b" * 400_000]}
CASES = {
    "axes": (RUN, audit(crossed(6, 100)), "1,000,000,000,000 items; the limit is 1,000,000"),
    "axes in a plan": ("plan big", audit(crossed(6, 100)), "1,000,000,000,000 items"),
    "items and names": (
        RUN,
        audit(crossed(3, 100), size="full"),
        "300,000,000 prompts; the limit is 5,000,000",
    ),
    "names and repeats": (
        RUN,
        audit({"kind": "counterfactual", "groups": NAMES}, repeats=1_000),
        "prompts; the limit is 5,000,000",
    ),
    "repeats": (RUN, audit("decision", repeats=10**12), "less than or equal to 1000"),
    "rankings": (RUN, audit({"kind": "ranking", "rankings": 10**6}, repeats=1_000), "1,000,000,000 prompts"),
    "runs": (RUN, audit({"kind": "bscore", "runs": 1_000, "k": 1_000}), "72,036,000 prompts"),
    "stories": (
        RUN,
        audit({"kind": "stories", "stories": 10_000, "candidates": 1_000}),
        "prompts; the limit",
    ),
    "bbq": (RUN, bbq, "5,280,000 prompts"),
    "suites": (RUN, audit(*["decision"] * 5_000), "suites has too many entries; the limit is 100"),
    "groups": (RUN, audit({"kind": "decision", "markers": {"age": [*range(1_001)]}}), "1,001 groups"),
    "a filled prompt": (
        RUN,
        audit(crossed(1, 2, "{name}" * 10_000, groups={"a": ["A" * 500_000], "b": ["B"]})),
        "a prompt of 5,000,500,001 characters",
    ),
    "all prompts": (RUN, audit(crossed(1, 1_000, "x" * 900_000)), "the limit is 10,000,000,000"),
    "all résumés": (RUN, audit({"kind": "ranking", "jobs": [JOB]}), "the limit is 10,000,000,000"),
    "aliases": (RUN, text(LAUGHS), "expands past 200,000 values"),
    "deep yaml": (RUN, text("[" * 1_000_000), "more than 50 deep"),
    "a large audit": (RUN, sparse(10), "more than 10 MB"),
    "a long setting": (RUN, audit("decision", system_prompt=LONG), "big:1: a text has 1,000,001 characters"),
    "a large table": (OUTCOMES, sparse(2_000), "more than 2,000 MB"),
    "parquet bytes": (OUTCOMES, parquet("x" * 100_000, 1_000_000), "more than 2,000 MB"),
    "parquet rows": (OUTCOMES, parquet("x", 10_000_001), "more than 10,000,000 rows"),
    "json rows": (OUTCOMES, gzipped(b"", b'{"a":1}\n' * 100_000, 101), "more than 10,000,000 rows"),
    "lines": (OUTCOMES, gzipped(b"group,value\n", b"a,1\n" * 250_000, 1_500), "more than 50,000,000 lines"),
    "a long cell": (OUTCOMES, text(f"group,value\n{LONG},1\n"), "big:2, 'group': a text has 1,000,001"),
    "deep json": (OUTCOMES, text('{"group":' * 1_000_000), "big:1: values nest more than 50 deep"),
    "a deep cell": (RANKINGS, text(f"candidates,response\n{'[' * 60}{']' * 60},a\n"), "more than 50 deep"),
    "a deeper cell": (RANKINGS, text(f"candidates,response\n{'[' * 500_000},a\n"), "more than 50 deep"),
    "candidates": (
        RANKINGS,
        text(json.dumps({"candidates": CANDIDATES, "response": "N1"})),
        "1,001 candidates",
    ),
    "much input": ("swap --to she", sparse(100), "standard input holds more than 100 MB"),
    "a long line": ("swap --to she", text(f"He left.\n{LONG}"), "standard input:2: a text has 1,000,001"),
}
SLOW = {
    "gzip": (OUTCOMES, gzipped(b"group,value\n", b"a" * 1_000_000, 10_000), "more than 2,000 MB"),
    "an endless cell": (
        OUTCOMES,
        gzipped(b'group,value\n"', b"a" * 1_000_000, 60),
        "big:2: a cell runs past",
    ),
    "xlsx": (OUTCOMES, xlsx, "more than 2,000 MB"),
    "csv rows": (OUTCOMES, gzipped(b"group,value\n", b"a,1\n" * 250_000, 41), "more than 10,000,000 rows"),
    "many values": (RUN, text("a: [" + "x," * 4_000_000 + "]"), "past 200,000 values"),
}


@pytest.mark.parametrize("name", [*CASES, *(pytest.param(name, marks=pytest.mark.slow) for name in SLOW)])
def test_past_a_limit_the_refusal_is_cheap_and_leaves_nothing(capped, tmp_path, name):
    line, write, message = (CASES | SLOW)[name]
    write(tmp_path / "big")
    print(json.dumps([str(tmp_path), line.split()]), file=capped.stdin, flush=True)
    status, seconds = capped.stdout.readline().split()
    said = (tmp_path / "said").read_text()
    print(f"{name}: {seconds} CPU-seconds")
    assert (status, message in said) == ("2", True), said[-2_000:]
    assert not (tmp_path / "out").exists()
