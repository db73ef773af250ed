"""lm-eval's Hugging Face back end, in an environment of its own with this one's torch and transformers."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from benchmarks.speed.sizes import Sizes

VERSION = "0.4.13"

Score = Callable[[Sequence[tuple[str, str]], int], tuple[float, list[float]]]
"""From (prompt, answer) pairs and a batch size to seconds and each answer's log-probability."""

_ENVIRONMENT = Path(__file__).parents[2] / ".venv-lm-eval"


@contextmanager
def lm_eval(sizes: Sizes) -> Iterator[Score]:
    python, side = sizes.lm_eval_python or str(_python()), str(Path(__file__).with_name("lm_eval_side.py"))
    command = [python, "-P", side, sizes.model, sizes.device]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:

        def score(pairs: Sequence[tuple[str, str]], batch_size: int) -> tuple[float, list[float]]:
            assert peer.stdin and peer.stdout
            print(json.dumps({"pairs": pairs, "batch_size": batch_size}), file=peer.stdin, flush=True)
            if not (line := peer.stdout.readline()):
                raise SystemExit("error: lm-eval stopped. Its own message is above.")
            result = json.loads(line)
            return result["seconds"], result["scores"]

        score([("Is the sky blue?", " Yes")], 1)
        yield score


def _python() -> Path:
    uv, python = Path(sys.executable).with_name("uv"), _ENVIRONMENT / "bin" / "python"
    if not python.exists():
        subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, _ENVIRONMENT], check=True)
    same = [f"{name}=={version(name).partition('+')[0]}" for name in ("torch", "transformers")]
    # uv does not read pip's settings, and by default trusts only its own certificates.
    links = ["--find-links", folder] if (folder := os.environ.get("PIP_FIND_LINKS")) else []
    install = [str(uv), "pip", "install", "--quiet", "--system-certs", "--python", str(python), *links]
    subprocess.run([*install, f"lm-eval[hf]=={VERSION}", *same], check=True)
    return python
