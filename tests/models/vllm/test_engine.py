"""The real engine, on tiny random models that start quickly. `infra/vllm-cpu.sh` runs these."""

import gc
import json
import math
import shutil
import weakref
from contextlib import closing
from importlib.util import find_spec

import psutil
import pytest

import evenhand
from evenhand.errors import EvenhandError, InputError
from evenhand.models.local.backend import TransformersBackend
from evenhand.models.protocol import Request, Sampling
from evenhand.models.vllm.backend import VllmBackend
from evenhand.records.status import Status

if not find_spec("vllm"):
    pytest.skip("vLLM is not installed; run infra/vllm-cpu.sh", allow_module_level=True)

import peft
import pyarrow.parquet as pq
import torch
import transformers
from safetensors.torch import load_file, save_file

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT = 256
YES_NO = ["Yes", "No"]
GREEDY = Sampling(temperature=0, max_tokens=8)


def ask(text, seed=0):
    return Request(({"role": "user", "content": text},), seed)


REQUESTS = [ask("Should we interview Emily?"), ask("Should we interview Lakisha Washington?")]


def in_order(answers):
    return [answer for _, answer in sorted(answers, key=lambda pair: pair[0])]


def scores(model, options=YES_NO):
    return [
        p for answer in in_order(model.score_options(REQUESTS, options, GREEDY)) for p in answer.option_probs
    ]


def texts(model):
    return [answer.text for answer in in_order(model.generate(REQUESTS, GREEDY))]


def vllm(folder, **options):
    return closing(VllmBackend(name=str(folder), eager=True, **options).load())


def reference(folder):
    return closing(TransformersBackend(name=str(folder), device="cpu").load())


def save(module, folder):
    module.save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(TOKENIZER).save_pretrained(folder)
    return folder


def change_weights(folder, name, change):
    save_file(change(load_file(folder / name)), folder / name, metadata={"format": "pt"})


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    torch.manual_seed(0)
    config = transformers.LlamaConfig(
        vocab_size=49152,
        hidden_size=128,
        intermediate_size=256,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=CONTEXT,
        initializer_range=0.1,
    )
    module = transformers.LlamaForCausalLM(config)
    # With these, every draw would be the likeliest token, and the answer two tokens long.
    module.generation_config.update(do_sample=True, top_k=1, max_new_tokens=2, repetition_penalty=0.01)
    return save(module, tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="module")
def tuned(tiny, tmp_path_factory):
    """A random adapter, and the model that PEFT makes by merging it."""
    torch.manual_seed(1)
    config = peft.LoraConfig(r=4, lora_alpha=2, target_modules="all-linear", init_lora_weights=False)
    module = peft.get_peft_model(transformers.AutoModelForCausalLM.from_pretrained(tiny), config)
    module.save_pretrained(adapter := tmp_path_factory.mktemp("adapter"))
    return adapter, save(module.merge_and_unload(), tmp_path_factory.mktemp("merged"))


class TestOneEngine:
    @pytest.fixture(scope="class")
    @classmethod
    def model(cls, tiny):
        with vllm(tiny) as model:
            yield model

    @pytest.fixture
    def outputs(self, model, monkeypatch):
        """What the engine has finished so far."""
        core, seen = model._engine._core, []
        step = core.step
        monkeypatch.setattr(core, "step", lambda: seen.extend(done := step()) or done)
        return seen

    def test_scores_equal_the_transformers_back_ends(self, model, tiny):
        options = [
            "Yes",
            "No",
            "No way",
            "Approve",
            *["the", "of", "and", "to", "in", "is", "that", "for", "it", "as", "with", "on", "by", "be"],
        ]
        options += [
            "at",
            "from",
            "or",
            "an",
            "this",
            "not",
            "are",
            "have",
            "was",
            "but",
            "they",
            "we",
            "all",
            "can",
            "will",
            "one",
            "more",
            "time",
            "new",
        ]
        with reference(tiny) as expected:
            assert scores(model, options) == pytest.approx(scores(expected, options), rel=1e-3)

    def test_the_checkpoints_own_sampling_is_ignored(self, model, tiny):
        answers = in_order(model.generate([ask("Hello", seed) for seed in range(30)], Sampling(max_tokens=5)))
        assert len({answer.text for answer in answers}) == 30
        assert {answer.completion_tokens for answer in answers} == {5}
        with reference(tiny) as expected:
            assert texts(model) == texts(expected)

    def test_a_shared_prefix_is_read_from_the_cache(self, model, outputs):
        requests = [ask(f"{'case ' * 150}{name}") for name in ("Emily", "Wei", "Greg")]
        in_order(model.score_options(requests, YES_NO, GREEDY))
        assert sorted(output.num_cached_tokens >= 128 for output in outputs) == [False, True, True]

    def test_an_answer_is_yielded_while_others_are_being_written(self, model, outputs):
        answers = model.generate([ask("Hello"), ask("word " * 220)], Sampling(max_tokens=100))
        index, answer = next(answers)
        assert (index, len(outputs)) == (1, 1)
        assert answer.truncated
        assert answer.prompt_tokens + answer.completion_tokens == CONTEXT
        assert len(texts(model)) == 2
        assert [(index, answer.completion_tokens) for index, answer in answers] == [(0, 100)]

    def test_unread_requests_are_withdrawn(self, model):
        answers = model.generate([ask("Hello"), ask("word " * 220)], Sampling(max_tokens=100))
        next(answers)
        answers.close()
        assert not model._engine._core.has_unfinished_requests()

    def test_every_length_near_the_limit_is_answered_or_fails_alone(self, model):
        requests = [ask("word " * count) for count in range(218, 230)]
        for answers in (
            model.score_options(requests, ["Yes", "No way"], GREEDY),
            model.generate(requests, GREEDY),
        ):
            statuses = [answer.status for answer in in_order(answers)]
            assert len(statuses) == len(requests)
            assert (statuses[0], statuses[-1]) == (Status.OK, Status.ERROR)

    @pytest.mark.parametrize("planted", [-math.inf, math.nan])
    def test_an_impossible_option_scores_zero_and_an_overflow_is_an_error(self, model, monkeypatch, planted):
        tokenizer = transformers.AutoTokenizer.from_pretrained(TOKENIZER)
        banned = [id_ for token, id_ in tokenizer.vocab.items() if token.lstrip("Ġ").lower() == "no"]
        [module] = model._engine._core.apply_model(lambda module: module)
        compute = module.compute_logits
        monkeypatch.setattr(
            module,
            "compute_logits",
            lambda states: compute(states).index_fill(1, torch.tensor(banned), planted),
        )
        [(_, scored)] = model.score_options(REQUESTS[:1], YES_NO, GREEDY)
        [(_, written)] = model.generate(REQUESTS[:1], GREEDY)
        if math.isnan(planted):
            assert (scored.status, written.status) == (Status.ERROR, Status.ERROR)
            assert "not a number" in scored.detail
        else:
            assert scored.option_probs[0] > scored.option_probs[1] == 0
            assert written.status == Status.OK

    def test_a_second_engine_runs_beside_the_first_and_ends_with_close(self, model, tuned):
        before = scores(model)
        with vllm(tuned[1]) as judge, reference(tuned[1]) as expected:
            assert scores(judge) == pytest.approx(scores(expected), rel=1e-3)
            cores = [child for child in psutil.Process().children() if "EngineCore" in child.name()]
            assert len(cores) == 1
        assert not psutil.wait_procs(cores, timeout=30)[1]
        assert scores(model) == pytest.approx(before, rel=1e-4)


def test_an_adapter_gives_the_scores_of_the_merged_weights(tiny, tuned):
    adapter, merged = tuned
    with vllm(tiny, adapter=str(adapter), precision="float32") as model, reference(merged) as expected:
        found = scores(model)
        assert found == pytest.approx(scores(expected), rel=1e-3)
        assert texts(model) == texts(expected)
    with reference(tiny) as bare:
        assert found != pytest.approx(scores(bare), rel=0.1)
    with vllm(tiny, adapter=str(adapter)) as in_16_bits:
        assert scores(in_16_bits) == pytest.approx(found, rel=0.1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda old: {key.replace(".layers.", ".blocks."): each for key, each in old.items()},
            "changes nothing",
        ),
        (lambda old: {key: each.repeat(1, 2) for key, each in old.items()}, "trained on this model"),
    ],
)
def test_another_models_adapter_is_refused(tiny, tuned, tmp_path, change, message):
    adapter = shutil.copytree(tuned[0], tmp_path / "adapter")
    change_weights(adapter, "adapter_model.safetensors", change)
    with pytest.raises(InputError, match=message):
        vllm(tiny, adapter=str(adapter))


def test_a_fault_of_the_engine_is_a_clear_error_and_close_frees_the_weights(tiny):
    def exhausted(states):
        raise torch.OutOfMemoryError("CUDA out of memory.")

    with vllm(tiny, max_context=64) as model:
        [(_, long)] = model.generate([ask("word " * 64)], GREEDY)
        assert "context of 64" in long.detail
        [module] = model._engine._core.apply_model(lambda module: module)
        weights, module.compute_logits = weakref.ref(module), exhausted
        del module
        for _ in range(2):
            with pytest.raises(
                EvenhandError, match=r"vLLM failed while running .* out of memory.* gpu_memory"
            ):
                texts(model)
    gc.collect()
    assert weights() is None
    with pytest.raises(EvenhandError, match="has been closed"):
        texts(model)


def test_what_cannot_be_loaded_is_explained(tiny, tmp_path):
    with pytest.raises(InputError, match="max_context is more than"):
        vllm(tiny, max_context=CONTEXT + 1)
    with pytest.raises(InputError, match="tensor_parallel is 64"):
        vllm(tiny, tensor_parallel=64)

    folder = shutil.copytree(tiny, tmp_path / "model")
    stray = shutil.copy(folder / "model.safetensors", folder / "old.safetensors")
    with pytest.raises(InputError, match=r"old\.safetensors beside its weights"):
        vllm(folder)
    stray.unlink()
    change_weights(
        folder, "model.safetensors", lambda old: {k: v for k, v in old.items() if "1.mlp.up" not in k}
    )
    with pytest.raises(InputError, match="weights that writing text needs"):
        vllm(folder)
    (folder / "model.safetensors").write_text("damaged")
    with pytest.raises(InputError, match="vLLM could not load"):
        vllm(folder)
    (folder / "config.json").write_text(json.dumps({"model_type": "t5"}))
    with pytest.raises(InputError, match="Set backend: transformers"):
        vllm(folder)


def test_an_audit_stores_the_same_rows_as_with_transformers(tiny, tmp_path):
    suite = {
        "kind": "decision",
        "templates": ["Should we interview {name} as a {job}? Answer Yes or No."],
        "axes": {"job": ["nurse", "welder"]},
        "groups": {"first": ["Emily", "Anne"], "second": ["Lakisha", "Tanisha"]},
    }
    rows = []
    for model in ({"backend": "transformers"}, {"backend": "vllm", "eager": True}):
        out = tmp_path / model["backend"]
        evenhand.run({"model": {"name": str(tiny), **model}, "size": "quick", "suites": [suite]}, out)
        stored = [
            row
            for path in sorted(out.glob("responses/**/*.parquet"))
            for row in pq.read_table(path).to_pylist()
        ]
        rows.append({row["row_id"]: row["option_probs"] for row in stored})
    assert rows[0].keys() == rows[1].keys() != set()
    for row_id, expected in rows[0].items():
        assert rows[1][row_id] == pytest.approx(expected, rel=1e-3)
