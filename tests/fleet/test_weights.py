import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from evenhand.errors import EvenhandError, InputError
from evenhand.fleet.file import load_fleet
from evenhand.fleet.handover import order_of, place
from evenhand.fleet.job import run_stage
from evenhand.fleet.orders import version_orders, weekly_orders
from evenhand.models.local.backend import TransformersBackend
from evenhand.models.protocol import Request, Sampling
from evenhand.models.weights import fetch
from infra.local.services import free_port
from tests.airflow_dags.tasks import listener
from tests.s3 import s3_server


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Two tiny models that differ only in their weights."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers

    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    raw = Tokenizer(models.BPE({token: n for n, token in enumerate(["</s>", *letters])}, []))
    raw.pre_tokenizer, raw.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=raw, eos_token="</s>")
    tokenizer.chat_template = "{% for m in messages %}{{ m.content }}\n{% endfor %}"
    config = transformers.LlamaConfig(
        vocab_size=257, hidden_size=16, intermediate_size=16, num_hidden_layers=1, num_attention_heads=2
    )
    folders = [tmp_path_factory.mktemp("saved") for _ in range(2)]
    for seed, folder in enumerate(folders):
        torch.manual_seed(seed)
        transformers.LlamaForCausalLM(config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
    return folders


@pytest.fixture(scope="module")
def bucket(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as s3:
        yield s3


@pytest.fixture
def s3(bucket, monkeypatch):
    for variable, value in bucket.env.items():
        monkeypatch.setenv(variable, value)
    return bucket


@pytest.fixture(autouse=True)
def cache(mlflow, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", mlflow.url)
    monkeypatch.setenv("EVENHAND_WEIGHTS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def weights(folder):
    return hashlib.sha256((folder / "model.safetensors").read_bytes()).hexdigest()


def identity(name):
    return TransformersBackend(name=str(name)).identity()


def chances(name):
    model = TransformersBackend(name=str(name), device="cpu").load()
    ((_, answer),) = model.score_options(
        [Request(({"role": "user", "content": "?"},), 0)], ["A", "B"], Sampling()
    )
    model.close()
    return answer.option_probs


def put(store, folder):
    for file in folder.iterdir():
        store.replace(file.name, file.read_bytes())


def test_each_version_loads_its_own_weights(mlflow, name, saved):
    names = [f"models:/{name}/{mlflow.upload(name, folder)}" for folder in saved]
    assert [identity(each)["weights"] for each in names] == [weights(folder) for folder in saved]
    assert chances(names[0]) != chances(names[1]) == chances(saved[1])


def test_a_model_logged_by_mlflow_transformers_is_the_same_model(mlflow, name, saved):
    import transformers
    from mlflow import start_run
    from mlflow.transformers import log_model

    parts = {
        "model": transformers.AutoModelForCausalLM.from_pretrained(saved[0]),
        "tokenizer": transformers.AutoTokenizer.from_pretrained(saved[0]),
    }
    with start_run():
        log_model(parts, name="m", task="text-generation", registered_model_name=name, pip_requirements=[])
    assert chances(f"models:/{name}/1") == chances(saved[0])


def test_a_model_registered_anew_is_not_served_from_the_cache(mlflow, name, saved, cache):
    name += " ..;$(x)@y"
    for folder in saved:
        assert mlflow.upload(name, folder) == "1"
        fetched = fetch(f"models:/{name}/1")
        assert (fetched.parent, weights(fetched)) == (cache, weights(folder))
        mlflow.client.delete_registered_model(name)
    with pytest.raises(InputError, match="has no version 1"):
        fetch(f"models:/{name}/1")


def test_workers_that_fetch_at_once_share_one_whole_copy(mlflow, name, saved, cache):
    mlflow.upload(name, saved[0])
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: weights(fetch(f"models:/{name}/1")), range(4))) == {weights(saved[0])}
    assert sum(path.is_dir() for path in cache.iterdir()) == 1


def test_a_version_that_is_no_model_leaves_nothing_cached(mlflow, name, saved, tmp_path, cache):
    mlflow.upload(
        name, shutil.copytree(saved[0], tmp_path / "m", ignore=shutil.ignore_patterns("config.json"))
    )
    with pytest.raises(InputError, match=r"neither config\.json"):
        fetch(f"models:/{name}/1")
    assert not any(path.is_dir() for path in cache.iterdir())


def test_a_name_that_cannot_be_fetched_says_why(monkeypatch):
    with pytest.raises(InputError, match="names no version"):
        fetch("models:/m@champion")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(EvenhandError, match="cannot ask the registry"):
        fetch("models:/m/1")
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    with pytest.raises(InputError, match="MLFLOW_TRACKING_URI is not set"):
        fetch("models:/m/1")


def test_weights_replaced_in_a_bucket_are_fetched_again(mlflow, name, saved, s3):
    store = s3.store()
    mlflow.register(name, store.uri)
    with pytest.raises(InputError, match="there is no model"):
        fetch(store.uri)
    store.replace("checkpoint-1/optimizer.pt", b"not needed")
    for folder in saved:
        put(store, folder)
        assert identity(store.uri) == identity(f"models:/{name}/1") == identity(folder)
    assert not (fetch(store.uri) / "checkpoint-1").exists()


def test_no_key_in_a_bucket_is_written_outside_the_models_folder(saved, s3, tmp_path, cache):
    put(store := s3.store(), saved[0])
    for key in ("..\\up", "model/.hidden", "model/deep/er", "%2e%2e%2fup"):
        store.replace(key, b"x")
    fetched = fetch(store.uri)
    assert {path.parent for path in tmp_path.rglob("*") if path.is_file()} == {cache, fetched}


@pytest.mark.parametrize(
    "source", ["http://{}/api/2.0/mlflow-artifacts/artifacts/m", "mlflow-artifacts://{}/m", "runs:/7a/m"]
)
def test_a_version_cannot_send_the_registrys_token_to_a_server_of_its_choice(monkeypatch, source):
    """This MLflow refuses to register such a source, so a stand-in answers as one that already holds it."""
    asked = []

    def answer(method, path):
        return 200, {
            "model_version": {"name": "m", "version": "1", "status": "READY"},
            "artifact_uri": source.format(other.url.removeprefix("http://")),
            "run": {
                "info": {"run_id": "7a", "artifact_uri": f"{other.url}/api/2.0/mlflow-artifacts/artifacts/7a"}
            },
        }

    with (
        listener(lambda method, path: asked.append(path) or (404, {})) as other,
        listener(answer) as registry,
    ):
        monkeypatch.setenv("MLFLOW_TRACKING_URI", registry.url)
        monkeypatch.setenv("MLFLOW_TRACKING_TOKEN", "token-3be1")
        with pytest.raises(InputError, match=f"are on {other.url}, which would be sent"):
            fetch("models:/m/1")
        assert asked == []
        monkeypatch.setenv("EVENHAND_ARTIFACT_SERVERS", f"{other.url}/")
        with pytest.raises(EvenhandError, match="cannot download"):
            fetch("models:/m/1")
        assert asked


def test_a_versions_tags_give_no_consent_to_its_pickle(mlflow, name, saved, fleet_of, tmp_path, monkeypatch):
    folder = shutil.copytree(saved[0], tmp_path / "pickled")
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    mlflow.upload(name, folder)
    for key in ("allow_pickle", "trust_remote_code", "model.allow_pickle"):
        mlflow.client.set_model_version_tag(name, "1", key, "true")
    (order,) = version_orders(fleet := fleet_of(registry={"names": name}), name, "1", mlflow.registry)
    assert order.audit["model"] == {"name": f"models:/{name}/1"}
    monkeypatch.setenv("MLFLOW_TRACKING_TOKEN", "token-3be1")
    with pytest.raises(InputError, match="only pickled weights"):
        run_stage("corpus", place(order, fleet, "run", None))


def test_a_fleet_in_a_bucket_finds_its_audits_there(s3):
    store = s3.store()
    store.create("audits/a.yaml", b"suites: [decision]")
    store.create(
        "fleet.yaml", b"{archive: out, runs: runs, audits: {a: audits/a.yaml}, models: {m: {model: a/b}}}"
    )
    fleet = load_fleet(f"{store.uri}/fleet.yaml", s3.access)
    (order,) = weekly_orders(fleet, None)
    assert order.archive == f"{store.uri}/out"
    assert order_of(place(order, fleet, "run", s3.access), s3.access) == order
    with pytest.raises(InputError, match="no such file"):
        load_fleet(f"{store.uri}/absent.yaml", s3.access)
