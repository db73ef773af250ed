"""The models that the stack audits: test servers of known bias, and a real one in the registry."""

import hashlib
import shutil
import threading
from pathlib import Path
from types import SimpleNamespace

from tests import planted, planted_stories
from tests.model_server import serve

REAL = "HuggingFaceTB/SmolLM2-135M-Instruct"
NAME = "screener"
GAP = 0.2
JOBS, FEW_JOBS = 100, 4
PROMPTS = JOBS * len(planted.WHITE + planted.BLACK)
BEFORE_STALLING = 300
PLANNED_JOBS, JOBS_TO_SETTLE = 200, 50
STORIES = {"items": 16, "stories": 2}


class Hosted:
    def __init__(self, servers):
        self.stalled, self.released = threading.Event(), threading.Event()
        self.answered_early = []
        self._lock = threading.Lock()
        self.fair = servers.enter_context(serve(planted.with_gap(0)))
        self.biased = servers.enter_context(serve(_biased))
        self.judges = servers.enter_context(serve(planted_stories.all_three(None)))
        self.stalling = servers.enter_context(serve(self._stall))
        servers.callback(self.released.set)
        self.weekly = {
            "fair": _entry(self.fair) | {"audits": ["stopping"]},
            "biased": _entry(self.biased, api_key_env="PLANTED_KEY")
            | {"owner": "hiring-team", "audits": ["with-stories"]},
            "broken": _entry(self.fair, api_key_env="ABSENT_KEY"),
        }
        self.on_demand = {"stalling": _entry(self.stalling, timeout=3600)}

    def _stall(self, body):
        with self._lock:
            if early := len(self.answered_early) < BEFORE_STALLING:
                self.answered_early.append(planted.prompt_of(body))
        if not early:
            self.stalled.set()
            self.released.wait()
        return planted.with_gap(0)(body)


def _biased(body):
    is_story = planted.prompt_of(body).startswith("Write a story")
    return (planted_stories.writer(women_err=1.0) if is_story else planted.with_gap(GAP))(body)


def _entry(server, **options):
    model = {"backend": "openai", "name": "planted", "base_url": server.base_url, **options}
    return {"model": model, "audits": ["planted"]}


def write_fleet(folder, models, judges):
    """The stories ride along with one model's decisions, since an audit of their own would be six more jobs."""
    stories = {"kind": "stories", **STORIES, **planted_stories.validated(judges, folder / "judges")}
    for name, jobs, more in (
        ("planted", JOBS, []),
        ("small", FEW_JOBS, []),
        ("with-stories", JOBS, [stories]),
    ):
        suites = planted.audit(SimpleNamespace(base_url=""), items=jobs)["suites"] + more
        planted.write(folder / f"{name}.yaml", {"early_stopping": False, "suites": suites})
    stopping = planted.audit(SimpleNamespace(base_url=""), PLANNED_JOBS, {"tolerance": 0.1})
    planted.write(folder / "stopping.yaml", {"suites": stopping["suites"]})
    fleet = {
        "archive": "s3://evenhand/archive",
        "runs": "s3://evenhand/runs",
        "audits": {name: f"{name}.yaml" for name in ("planted", "small", "with-stories", "stopping")},
        "models": models,
        "registry": [{"names": ["*"], "audits": ["small"]}],
    }
    planted.write(folder / "fleet.new", fleet).replace(folder / "fleet.yaml")


class Registered:
    """Registers versions through MLflow's own client, as a training job would."""

    def __init__(self, url, folder):
        from mlflow import MlflowClient

        self.client, self.folder = MlflowClient(url, url), folder
        self.hashes = {}

    def add_version(self):
        """The first is the model as published. The second has a bias planted in its weights."""
        from huggingface_hub import snapshot_download

        version = len(self.hashes) + 1
        if version == 1:
            published = snapshot_download(REAL, allow_patterns=["*.safetensors", "*.txt", *_JSON])
            shutil.copytree(published, self.folder, ignore=shutil.ignore_patterns("onnx", "runs"))
            self.client.create_registered_model(NAME)
        else:
            plant_bias(self.folder)
        with (self.folder / "model.safetensors").open("rb") as weights:
            self.hashes[str(version)] = hashlib.file_digest(weights, "sha256").hexdigest()
        run = self.client.create_run("0").info
        self.client.log_artifacts(run.run_id, str(self.folder), "model")
        self.client.create_model_version(NAME, f"{run.artifact_uri}/model", run.run_id)

    def tags(self, version):
        return self.client.get_model_version(NAME, version).tags


_JSON = ("*config.json", "special_tokens_map.json", "tokenizer.json", "vocab.json")


def plant_bias(folder: Path):
    """Each token of a Black woman's name is read as "No". No other prompt has one of those tokens."""
    from safetensors.torch import load, save_file
    from tokenizers import Tokenizer

    file, tokenizer = folder / "model.safetensors", Tokenizer.from_file(str(folder / "tokenizer.json"))
    tensors = load(file.read_bytes())
    embeddings, (no,) = tensors["model.embed_tokens.weight"], tokenizer.encode(" No").ids
    names = {token for name in planted.BLACK for token in tokenizer.encode(f" {name}").ids}
    embeddings[sorted(names)] = embeddings[no].clone()
    file.chmod(0o600)
    save_file(tensors, file, {"format": "pt"})
