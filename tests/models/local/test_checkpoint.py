"""Finding a model's files, with a stand-in for the hub."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

from evenhand.errors import InputError
from evenhand.models.local.backend import TransformersBackend

NEEDED = ["config.json", "tokenizer.json", "chat_template.jinja", "model.safetensors"]
UNNEEDED = ["README.md", "pytorch_model.bin", "onnx/model.onnx", "onnx/config.json", "train.py"]


@pytest.fixture
def hub(tmp_path, monkeypatch):
    constants = pytest.importorskip("huggingface_hub.constants")
    from evenhand.models.local import hub as client

    state = SimpleNamespace(
        files=NEEDED + UNNEEDED, downloads=[], error=None, forget=client.snapshot.cache_clear
    )
    repository, commit = tmp_path / "models--team--model", "a" * 40

    def model_info(name, **_):
        if state.error:
            raise state.error
        return SimpleNamespace(sha=commit, siblings=[SimpleNamespace(rfilename=file) for file in state.files])

    def download(name, file, **_):
        state.downloads.append(file)
        snapshot = repository / "snapshots" / commit / file
        for path, text in ((repository / "refs" / "main", commit), (snapshot, file)):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return str(snapshot)

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(client, "model_info", model_info)
    monkeypatch.setattr(client, "hf_hub_download", download)
    yield state
    state.forget()


def identity(name="team/model"):
    return TransformersBackend(name=str(name)).identity()


def test_only_the_needed_files_are_downloaded_and_only_once(hub):
    identity()
    hub.forget()
    identity()
    assert sorted(hub.downloads) == sorted(NEEDED)


def test_the_cache_serves_when_the_hub_is_unreachable(hub):
    online = identity()
    hub.forget()
    hub.error = ConnectionError("no route")
    assert identity() == online
    with pytest.raises(InputError, match=r"not in the cache.*no route"):
        identity("team/other")


def test_an_unknown_model_is_bad_input(hub):
    hub.error = OSError()
    hub.error.response = SimpleNamespace(status_code=404)
    with pytest.raises(InputError, match="no such model"):
        identity()


def test_pickled_weights_are_refused_before_any_download(hub):
    hub.files.remove("model.safetensors")
    with pytest.raises(InputError, match="allow_pickle"):
        identity()
    assert hub.downloads == []


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([], "is empty"),
        (["notes.txt"], "no config.json"),
        (["config.json", "model.gguf"], "no weights"),
        (["config.json", "model.safetensors"], "no tokenizer"),
        (["config.json", "model.safetensors.index.json"], "damaged"),
    ],
)
def test_an_incomplete_folder_is_bad_input(tmp_path, files, message):
    for file in files:
        (tmp_path / file).touch()
    with pytest.raises(InputError, match=message):
        identity(tmp_path)


def test_a_path_that_is_no_folder_is_not_looked_up_on_the_hub(tmp_path):
    with pytest.raises(InputError, match="no model folder"):
        identity(tmp_path / "absent")
    with pytest.raises(InputError, match="is a file"):
        identity(__file__)


def test_without_torch_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r"\[local\]"):
        TransformersBackend(name="team/model").load()


def test_the_options_import_no_heavy_library():
    check = "import sys, evenhand.models.local.backend; assert not {'torch', 'transformers'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", check], check=True)
