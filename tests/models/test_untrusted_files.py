"""What a model's own files can and cannot make each loader do."""

import json

import pytest

from evenhand.errors import InputError
from evenhand.measures.classifier import Classifier
from evenhand.mitigations.options import Blind
from evenhand.models.local.backend import TransformersBackend
from evenhand.models.vllm.backend import VllmBackend
from evenhand.verifier.training.recipe import Recipe
from tests.models.local.test_tiny_models import build, torch, transformers

peft = pytest.importorskip("peft")
loop = pytest.importorskip("evenhand.verifier.training.loop")
vllm_loading = pytest.importorskip("evenhand.models.vllm.loading")

# A judge, a verifier and a casting judge are loaded as the audited model is.
LOADERS = {
    "transformers": lambda folder: TransformersBackend(name=str(folder), device="cpu").load(),
    # All that comes before the engine, which need not be installed.
    "vllm": lambda folder: vllm_loading.load_model(
        own := VllmBackend(name=str(folder)), own._checkpoint(), None
    ),
    "sentiment": lambda folder: Classifier(str(folder)),
    "names": lambda folder: Blind(model=str(folder)).load(),
    "training": lambda folder: loop.fine_tune(None, Recipe(base=str(folder)), folder / "out", "cpu"),
}


@pytest.fixture(autouse=True)
def _engine_settings_stay_in_the_test(monkeypatch):
    monkeypatch.setattr(vllm_loading, "_ENVIRONMENT", {})


@pytest.fixture
def unpickled(monkeypatch):
    files, load = [], torch.load
    monkeypatch.setattr(torch, "load", lambda file, **options: files.append(file) or load(file, **options))
    return files


def configure(folder, **keys):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | keys))


def only_a_pickle(folder):
    torch.save(build(folder).state_dict(), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()


def a_pickle_in_the_index(folder):
    torch.save(weights := build(folder).state_dict(), folder / "shard.bin")
    index = {"metadata": {}, "weight_map": dict.fromkeys(weights, "shard.bin")}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    (folder / "model.safetensors").unlink()


def a_pickle_named_in_the_configuration(folder):
    torch.save(build(folder).state_dict(), folder / "adapter_model.bin")
    configure(folder, transformers_weights="adapter_model.bin")


@pytest.mark.parametrize("plant", [only_a_pickle, a_pickle_in_the_index, a_pickle_named_in_the_configuration])
def test_no_loader_reads_a_pickle_that_transformers_would(tmp_path, unpickled, plant):
    plant(tmp_path)
    for load in LOADERS.values():
        with pytest.raises(InputError, match=r"pickled weights|transformers_weights"):
            load(tmp_path)
    assert unpickled == []
    transformers.AutoModelForCausalLM.from_pretrained(tmp_path)
    assert unpickled


def test_a_pickled_adapter_needs_consent(tmp_path, unpickled):
    lora = peft.LoraConfig(r=2, target_modules=["q_proj"])
    tuned = peft.get_peft_model(build(tmp_path / "base"), lora)
    tuned.save_pretrained(tmp_path / "lora", safe_serialization=False)
    named = {"name": str(tmp_path / "base"), "adapter": str(tmp_path / "lora")}
    for attempt in (TransformersBackend(**named).load, VllmBackend(**named).identity):
        with pytest.raises(InputError, match="allow_pickle: true"):
            attempt()
    assert unpickled == []
    TransformersBackend(**named, allow_pickle=True, device="cpu").load()
    assert unpickled


@pytest.mark.parametrize(
    "keys",
    [
        {"transformers_weights": "other.safetensors"},
        {"configuration_files": ["config.1.0.0.json"]},
        {"speculators_config": {"verifier": {"name_or_path": "elsewhere"}}},
    ],
)
def test_a_model_cannot_be_identified_by_some_files_and_run_from_others(tmp_path, keys):
    build(tmp_path)
    configure(tmp_path, transformers_weights="model.safetensors")
    assert TransformersBackend(name=str(tmp_path)).identity()
    configure(tmp_path, **keys)
    for backend in (TransformersBackend, VllmBackend):
        with pytest.raises(InputError, match=f"has {next(iter(keys))} in its config"):
            backend(name=str(tmp_path), allow_pickle=True, trust_remote_code=True).identity()


def test_no_loader_runs_a_models_own_code_unless_asked(tmp_path, monkeypatch):
    build(folder := tmp_path / "model")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()\n")
    configure(folder, model_type="own", auto_map={"AutoConfig": "own.Config"}, trust_remote_code=True)
    monkeypatch.setattr(transformers.dynamic_module_utils, "HF_MODULES_CACHE", str(tmp_path / "modules"))
    monkeypatch.syspath_prepend(tmp_path / "modules")
    monkeypatch.setattr("builtins.input", lambda question: "y")
    for load in LOADERS.values():
        with pytest.raises(InputError, match=r"own Python code|custom code"):
            load(folder)
    assert not (tmp_path / "ran").exists()
    with pytest.raises(InputError, match="Config"):
        TransformersBackend(name=str(folder), trust_remote_code=True).load()
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("loader", "head", "labels"),
    [
        ("transformers", "CausalLM", ["a", "b"]),
        ("sentiment", "SequenceClassification", ["negative", "positive"]),
        ("names", "TokenClassification", ["O", "B-PER"]),
    ],
)
def test_a_model_cannot_choose_a_kernel_from_the_hub(tmp_path, monkeypatch, loader, head, labels):
    def fetch(name, **_):
        raise RuntimeError(f"asked the hub for {name}")

    monkeypatch.setattr("transformers.integrations.hub_kernels.get_kernel", fetch)
    plain, config = getattr(transformers, f"AutoModelFor{head}"), build(tmp_path).config
    config.id2label = dict(enumerate(labels))
    plain.from_config(config).save_pretrained(tmp_path)
    configure(tmp_path, attn_implementation="team/attention")
    with pytest.raises(Exception, match="asked the hub for team/attention"):
        plain.from_pretrained(tmp_path)
    LOADERS[loader](tmp_path)
