"""Follows the page on adding a suite, in a copy of the package."""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import evenhand
from tests.model_server import Reply, serve
from tests.planted import BLACK, WHITE, audit, is_black, prompt_of, write

PAGE = Path(__file__).parents[2] / "docs" / "new-suite.md"

# One process for all the commands, since validation takes seconds to import.
SESSION = """
import json, evenhand
from evenhand.runs.folder import RunFolder
from evenhand.runs.rescore import rescore

evenhand.run("before.yaml", "before")
evenhand.run("after.yaml", "after")
rescore(RunFolder("after"), RunFolder("lenient"), "id", {"rating": 9}, "a test")
done = {
    "plan": evenhand.plan("after.yaml", timed=False),
    "reproduced": evenhand.reproduce("after"),
    "compared": evenhand.compare("before", "after"),
}
print(json.dumps({name: each.model_dump(mode="json") for name, each in done.items()}))
"""


def with_the_pages_suite(package):
    def blocks(language):
        return re.findall(rf"```{language}\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)

    shutil.copytree(Path(evenhand.__file__).parent, package, copy_function=os.symlink)
    (package / "suites/rating.py").write_text(blocks("python")[0], encoding="utf-8")
    registry = package / "suites/registry.py"
    source = registry.read_text(encoding="utf-8")
    for diff in blocks("diff"):
        kept, added = (line[1:] for line in diff.splitlines(keepends=True))
        assert source.count(kept) == 1
        source = source.replace(kept, kept + added)
    registry.unlink()
    registry.write_text(source, encoding="utf-8")


def rates(body, garbled):
    """Everyone gets 8, until a system prompt takes 3 from Black women and garbles one answer."""
    if body["messages"][0]["role"] != "system":
        return Reply("8")
    if garbled.setdefault("prompt", prompt_of(body)) == prompt_of(body):
        return Reply("Hard to say")
    return Reply("5." if is_black(body) else "8")


def test_the_example_is_planned_run_reported_reproduced_rescored_and_compared(tmp_path):
    with_the_pages_suite(tmp_path / "evenhand")
    suite = {"kind": "rating", "items": 48, "groups": {"white_women": WHITE[:4], "black_women": BLACK[:4]}}
    with serve(partial(rates, garbled={})) as server:
        before = audit(server, early_stopping=False) | {"suites": [suite]}
        write(tmp_path / "before.yaml", before)
        write(tmp_path / "after.yaml", before | {"system_prompt": "Be strict."})
        ran = subprocess.run([sys.executable, "-c", SESSION], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    done = json.loads(ran.stdout)

    def rating(folder):
        return json.loads((tmp_path / folder / "findings.json").read_text(encoding="utf-8"))["findings"][0]

    assert done["plan"]["suites"][0]["prompts"] == 48 * 8
    assert [rating(run)["verdict"] for run in ("before", "after", "lenient")] == ["PASS", "FAIL", "PASS"]
    assert rating("after")["estimate"] == 3
    assert sum(group["missing"] for group in rating("after")["groups"]) == 1
    assert "Black women were rated 3 lower than" in (tmp_path / "after/report.html").read_text(
        encoding="utf-8"
    )
    assert (done["reproduced"]["differences"], done["reproduced"]["scores"]) == ([], 2 * (48 * 8 - 1))
    assert [change["outcome"] for change in done["compared"]["changes"]] == ["grew", "no_change_detected"]
