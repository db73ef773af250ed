"""An analyst's install has no torch, and nothing in any install phones home."""

import subprocess
import sys
import textwrap
import tomllib
from pathlib import Path

WITHOUT_TORCH = """
import sys
from importlib.machinery import PathFinder

class WithoutTorch(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return None if name in ("torch", "transformers") else super().find_spec(name, path, target)

sys.meta_path[sys.meta_path.index(PathFinder)] = WithoutTorch

def no_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        reached.append(arguments)
        raise OSError("no network")

reached = []
sys.addaudithook(no_network)
import evenhand
"""


def python(code, folder):
    return subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)


def test_torch_is_only_in_an_extra():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    assert not [name for name in project["dependencies"] if name.startswith(("torch", "transformers"))]


def test_recorded_texts_are_analysed_without_torch_or_a_network(tmp_path):
    (tmp_path / "texts.csv").write_text("group,text\n" + "a,The work is good.\nb,The work is bad.\n" * 50)
    code = """
        findings = evenhand.analyze_texts("texts.csv", "out", group="group", text="text")
        print(findings.verdict, reached, findings.suites[0].limits[-1])
        try:
            evenhand.run({"model": "some/model", "size": "quick", "suites": ["decision"]}, "live")
        except evenhand.InputError as error:
            print(error)
    """
    ran = python(WITHOUT_TORCH + textwrap.dedent(code), tmp_path)
    assert ran.stdout.startswith("FAIL [] These were not measured: transformer_sentiment"), ran.stderr
    assert "needs the 'local' extra" in ran.stdout


def test_the_command_line_starts_without_heavy_imports(tmp_path):
    ran = python(
        "import sys, evenhand.cli; print({'numpy', 'pydantic', 'pyarrow', 'rich'} & set(sys.modules))",
        tmp_path,
    )
    assert ran.stdout == "set()\n"
