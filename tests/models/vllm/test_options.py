"""The choice of back end, the identity and the adapter's files. None of this needs the engine."""

import hashlib
import json
import subprocess
import sys
from importlib.util import find_spec

import pytest
from pydantic import TypeAdapter

from evenhand.config.loading import load_audit
from evenhand.errors import InputError
from evenhand.models.backends import ModelOptions
from evenhand.models.local.adapter import find_adapter
from evenhand.models.vllm import backend
from evenhand.models.vllm.backend import VllmBackend

read = TypeAdapter(ModelOptions).validate_python


@pytest.fixture
def model(tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (folder / name).write_text(name)
    return str(folder)


def adapter(folder, weights="adapter_model.safetensors", content=b"weights", **config):
    folder.mkdir(exist_ok=True)
    (folder / "adapter_config.json").write_text(json.dumps({"peft_type": "LORA", "r": 4, **config}))
    (folder / weights).write_bytes(content)
    return str(folder)


@pytest.mark.parametrize(
    ("written", "without", "where_usable"),
    [
        ("a/b", "transformers", "vllm"),
        ({"name": "a/b", "precision": "bfloat16"}, "transformers", "vllm"),
        ({"name": "a/b", "backend": "transformers"}, "transformers", "transformers"),
        ({"name": "a/b", "device": "cpu"}, "transformers", "transformers"),
        ({"name": "a/b", "batch_size": 4}, "transformers", "transformers"),
        ({"name": "a/b", "adapter": "c/d"}, "vllm" if find_spec("vllm") else "transformers", "vllm"),
        ({"name": "a/b", "tensor_parallel": 2}, "vllm", "vllm"),
        ({"name": "a/b", "base_url": "http://127.0.0.1:8000/v1"}, "openai", "openai"),
    ],
)
def test_the_keys_choose_the_back_end_and_else_the_machine(monkeypatch, written, without, where_usable):
    for usable, expected in ((False, without), (True, where_usable)):
        monkeypatch.setattr(backend, "is_usable", lambda usable=usable: usable)
        assert read(written).backend == expected


@pytest.mark.parametrize("gpus", [0, 2])
def test_an_installed_engine_is_the_default_only_with_a_gpu(monkeypatch, gpus):
    torch = pytest.importorskip("torch")
    monkeypatch.setattr(backend, "find_spec", lambda name: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    assert read("a/b").backend == ("vllm" if gpus else "transformers")


def test_without_vllm_the_choice_imports_no_torch():
    code = """
import sys
sys.modules["vllm"] = None
from pydantic import TypeAdapter
from evenhand.models.backends import ModelOptions
print(TypeAdapter(ModelOptions).validate_python("a/b").backend, "torch" in sys.modules)
"""
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert ran.stdout == "transformers False\n", ran.stderr


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"timeout": 5}, "unknown key timeout"),
        ({"eager": True, "device": "cpu"}, "unknown key device"),
        ({"backend": "vllm", "adaptor": "c/d"}, "Did you mean adapter"),
        ({"gpu_memory": 50}, "gpu_memory is 50"),
        ({"tensor_parallel": 0}, "tensor_parallel is 0"),
    ],
)
def test_a_wrong_key_is_named(keys, message):
    with pytest.raises(InputError, match=message):
        load_audit({"model": {"name": "a/b", **keys}, "suites": ["decision"]})


def test_loading_without_the_engine_names_the_extra(monkeypatch, model):
    monkeypatch.setitem(sys.modules, "vllm", None)
    with pytest.raises(InputError, match=r"pip install .*\[vllm\]"):
        VllmBackend(name=model).load()


def test_the_identity_holds_what_changes_the_output_and_nothing_else(model):
    identity = VllmBackend(name=model).identity()
    assert (identity["backend"], identity["precision"]) == ("vllm", "float32")
    assert identity["weights"] == hashlib.sha256(b"model.safetensors").hexdigest()
    assert VllmBackend(name=model, gpu_memory=0.3, tensor_parallel=2, eager=True).identity() == identity
    assert VllmBackend(name=model, precision="float16").identity() != identity
    assert VllmBackend(name=model, max_context=512).identity() != identity


def test_an_adapter_is_identified_by_its_weights_and_their_scale(model, tmp_path):
    def identity(name, **changes):
        return VllmBackend(name=model, adapter=adapter(tmp_path / name, **changes)).identity()

    first = identity("first")
    assert (first["adapter"], first["precision"]) == (hashlib.sha256(b"weights").hexdigest(), "bfloat16")
    assert identity("moved") == first
    assert identity("retrained", content=b"other") != first
    assert identity("rescaled", lora_alpha=64) != first


def test_the_engine_gets_room_for_the_largest_rank(tmp_path):
    assert find_adapter(adapter(tmp_path, rank_pattern={"q_proj": 24}), False).room == 32


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"weights": "notes.txt"}, "has no weights"),
        ({"weights": "adapter_model.bin"}, "allow_pickle"),
        ({"peft_type": "IA3"}, "only LoRA"),
        ({"r": None}, "damaged"),
        ({"r": 1024}, "the limit is 512"),
    ],
)
def test_an_unusable_adapter_is_explained(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        find_adapter(adapter(tmp_path, **changes), False)


def test_a_folder_that_is_no_adapter_is_explained(tmp_path):
    with pytest.raises(InputError, match=r"has no adapter_config\.json"):
        find_adapter(str(tmp_path), False)
    with pytest.raises(InputError, match="no adapter folder"):
        find_adapter(str(tmp_path / "absent"), False)


def test_a_hub_name_is_found_in_the_cache(tmp_path, monkeypatch):
    constants = pytest.importorskip("huggingface_hub.constants")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    repository, commit = tmp_path / "models--team--tuned", "a" * 40
    for part in ("refs", "snapshots"):
        (repository / part).mkdir(parents=True)
    (repository / "refs" / "main").write_text(commit)
    folder = adapter(repository / "snapshots" / commit)
    assert str(find_adapter("team/tuned", False).folder) == folder
    with pytest.raises(InputError, match="could not be downloaded"):
        find_adapter("team/absent", False)


def test_by_default_an_engine_leaves_half_of_the_spare_memory():
    pytest.importorskip("transformers")
    from evenhand.models.vllm.loading import default_share

    assert default_share(16, free=80, total=80) == (16 + 32) / 80
    assert default_share(4, free=32, total=80) == (4 + 14) / 80
    assert default_share(100, free=32, total=80) < 32 / 80
