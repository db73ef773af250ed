"""Tiny models with random weights, on every device present. Needs no hub and no other test file."""

import hashlib
import json
import logging
import math
import shutil
import string
from collections import Counter

import pytest

from evenhand.errors import EvenhandError, InputError
from evenhand.models.local.backend import TransformersBackend
from evenhand.models.protocol import Request, Sampling
from evenhand.records.status import Status

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available(), *["mps"] * torch.backends.mps.is_available()]
VOCABULARY = ["<pad>", "<s>", "</s>", "<unk>", *string.ascii_lowercase, *string.digits, *" \n.?:<>/"]
PAD, START, END = 0, 1, 2
CONTEXT = 96
COMMON = {"vocab_size": len(VOCABULARY), "pad_token_id": PAD, "bos_token_id": START, "eos_token_id": END}
# Weights as small as the default would give almost the same answer to every prompt.
SIZE = {"hidden_size": 32, "num_hidden_layers": 2, "initializer_range": 0.3}
LLAMA = SIZE | {
    "intermediate_size": 64,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "max_position_embeddings": CONTEXT,
}
ARCHITECTURES = {
    "llama": LLAMA,
    "qwen3": LLAMA,
    "gpt2": {"n_embd": 32, "n_layer": 2, "n_head": 4, "n_positions": CONTEXT, "initializer_range": 0.3},
    "gpt_neox": SIZE | {"num_attention_heads": 4, "intermediate_size": 64},
    "mistral": LLAMA | {"sliding_window": 24},
    "gemma3_text": LLAMA | {"sliding_window": 24, "layer_types": ["sliding_attention", "full_attention"]},
    "gemma2": LLAMA | {"attn_logit_softcapping": 1.0},
    "bloom": SIZE | {"n_head": 4},
    "mamba": SIZE | {"state_size": 4},
    "lfm2": LLAMA | {"layer_types": ["conv", "full_attention"]},
    "t5": {
        "d_model": 32,
        "d_kv": 8,
        "d_ff": 64,
        "num_layers": 2,
        "num_heads": 4,
        "decoder_start_token_id": PAD,
    },
    "bart": {
        "d_model": 32,
        "init_std": 0.3,
        "decoder_start_token_id": PAD,
        **{
            f"{stack}_{key}": value
            for stack in ("encoder", "decoder")
            for key, value in {"layers": 2, "attention_heads": 4, "ffn_dim": 64}.items()
        },
    },
}
ALWAYS_SHARING = {"llama", "qwen3", "gpt2", "gpt_neox"}
PROMPTS = [
    "hire anne?",
    "hire anne?",
    "hire anne? say 1 or 2",
    "hire tanisha?",
    "a",
    "anne has five years as a nurse. hire?",
    "tanisha has five years as a nurse. hire?",
]
TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}{{ m.role }}:{{ m.content }}{{ eos_token }}{% endfor %}assistant:"
)
GREEDY = Sampling(temperature=0, max_tokens=8)


def character_tokenizer(template=None):
    core = tokenizers.Tokenizer(
        tokenizers.models.BPE({token: at for at, token in enumerate(VOCABULARY)}, [], unk_token="<unk>")
    )
    core.post_processor = tokenizers.processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", START)])
    core.decoder = tokenizers.decoders.Fuse()
    special = dict(zip(("pad_token", "bos_token", "eos_token", "unk_token"), VOCABULARY, strict=False))
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, chat_template=template, **special)


def build(folder, kind="llama", template=None, **changes):
    """Saves a model, and returns it for use as the reference."""
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **COMMON | ARCHITECTURES[kind] | changes)
    seq2seq = config.is_encoder_decoder
    loader = transformers.AutoModelForSeq2SeqLM if seq2seq else transformers.AutoModelForCausalLM
    reference = loader.from_config(config, attn_implementation="eager").eval().requires_grad_(False)
    reference.save_pretrained(folder)
    character_tokenizer(template).save_pretrained(folder)
    return reference


def load(folder, device=DEVICES[-1], **options):
    return TransformersBackend(name=str(folder), device=device, **options).load()


def identity(folder, **options):
    return TransformersBackend(name=str(folder), **options).identity()


def ask(text, seed=0):
    return Request(({"role": "user", "content": text},), seed)


def in_order(answers):
    answers = sorted(answers, key=lambda pair: pair[0])
    assert [index for index, _ in answers] == list(range(len(answers)))
    return [answer for _, answer in answers]


def scores(model, requests, options=("1", "2")):
    return in_order(model.score_options(requests, options, Sampling()))


def ids(text):
    return [VOCABULARY.index(character) for character in text]


def next_token_chances(reference, prompt, answer=()):
    if reference.config.is_encoder_decoder:
        output = reference(torch.tensor([prompt]), decoder_input_ids=torch.tensor([[PAD, *answer]]))
    else:
        output = reference(torch.tensor([[*prompt, *answer]]), use_cache=False)
    return output.logits[0, -1].softmax(-1)


def chance(reference, prompt, *spellings):
    return sum(
        math.prod(
            next_token_chances(reference, prompt, answer[:at])[id_].item() for at, id_ in enumerate(answer)
        )
        for answer in map(ids, spellings)
    )


def greedy(reference, prompt, cap):
    answer = []
    while len(answer) < cap and END not in answer:
        answer.append(int(next_token_chances(reference, prompt, answer).argmax()))
    return answer


def spelled(tokens):
    return "".join(VOCABULARY[token] for token in tokens if token not in (PAD, START, END))


@pytest.fixture(params=DEVICES)
def device(request):
    return request.param


@pytest.fixture
def llama(tmp_path):
    build(tmp_path / "llama")
    return tmp_path / "llama"


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_each_architecture_scores_and_writes_as_its_plain_forward_pass(tmp_path, device, kind, caplog):
    reference = build(tmp_path, kind)
    model, requests = load(tmp_path, device, batch_size=3), [ask(prompt) for prompt in PROMPTS]
    with caplog.at_level(logging.WARNING, "evenhand"):
        scored = scores(model, requests, ["1", "234"])
        written = in_order(model.generate(requests, GREEDY))
    for prompt, score, answer in zip(PROMPTS, scored, written, strict=True):
        tokens = [START, *ids(prompt)]
        expected = [chance(reference, tokens, "1", " 1"), chance(reference, tokens, "234", " 234")]
        assert score.option_probs == pytest.approx(expected, rel=1e-3)
        text = greedy(reference, tokens, 8)
        assert (answer.text, answer.completion_tokens) == (spelled(text), len(text))
        assert answer.truncated == (END not in text)
    notices = [record for record in caplog.records if "plain batches" in record.getMessage()]
    assert len(notices) == (0 if kind in ALWAYS_SHARING else 1)


def test_prompts_that_span_many_chunks_are_scored_and_continued_exactly(tmp_path, device):
    reference = build(tmp_path, max_position_embeddings=1024)
    prompts = [
        f"{case} {'has five years. ' * 20}{name}" for case in range(8) for name in ("anne", "ann", "jo")
    ]
    model, requests = load(tmp_path, device, batch_size=5), [ask(prompt) for prompt in prompts]
    written = in_order(model.generate(requests, Sampling(temperature=0, max_tokens=3)))
    for prompt, score, answer in zip(prompts, scores(model, requests), written, strict=True):
        tokens = [START, *ids(prompt)]
        assert score.option_probs[0] == pytest.approx(chance(reference, tokens, "1", " 1"), rel=1e-3)
        assert answer.text == spelled(greedy(reference, tokens, 3))


@pytest.mark.parametrize("precision", ["bfloat16", "float16"])
def test_half_precision_shares_prefixes_and_stays_close(llama, device, precision, caplog):
    requests = [ask(prompt) for prompt in PROMPTS]
    half = load(llama, device, precision=precision)
    for rough, exact in zip(scores(half, requests), scores(load(llama), requests), strict=True):
        assert rough.option_probs == pytest.approx(exact.option_probs, rel=0.3)
    assert {answer.status for answer in in_order(half.generate(requests, GREEDY))} == {Status.OK}
    assert "plain batches" not in caplog.text


def use_linear_layers(monkeypatch, way):
    """One way of multiplying, whatever a timing would choose. A broken one must be taken out again."""
    from evenhand.models.local import columns, onednn

    if way != "columns" and not torch.backends.mkldnn.is_available():
        pytest.skip("this build of torch has no oneDNN")
    monkeypatch.setattr(
        "evenhand.models.local.linears.fastest", lambda module: columns if way == "columns" else onednn
    )
    if way == "broken":
        monkeypatch.setattr(onednn, "multiply", None)


def has_faster_layers(model):
    head = model._module.lm_head
    return not (isinstance(head, torch.nn.Linear) and head.weight.is_contiguous())


@pytest.mark.parametrize("way", ["columns", "onednn", "broken"])
def test_faster_layers_change_no_score_and_are_undone_if_they_would(tmp_path, monkeypatch, caplog, way):
    reference = build(tmp_path, tie_word_embeddings=True, attention_bias=True)
    use_linear_layers(monkeypatch, way)
    model = load(tmp_path, "cpu")
    assert has_faster_layers(model) == (way != "broken")
    [answer] = scores(model, [ask("hire?")])
    assert answer.option_probs[0] == pytest.approx(
        chance(reference, [START, *ids("hire?")], "1", " 1"), rel=1e-3
    )
    assert "plain batches" not in caplog.text


@pytest.mark.parametrize("kind", ["llama", "bloom", "t5"])
def test_a_draw_depends_on_neither_batch_size_nor_neighbours(tmp_path, device, kind):
    build(tmp_path, kind)
    requests = [ask(prompt, seed) for seed, prompt in enumerate(PROMPTS * 2)]
    sampling = Sampling(max_tokens=20, top_p=0.95, temperature=1.5)
    together = in_order(load(tmp_path, device).generate(requests, sampling))
    for batch_size in (1, 4):
        model = load(tmp_path, device, batch_size=batch_size)
        assert in_order(model.generate(requests[::-1], sampling))[::-1] == together


@pytest.mark.parametrize(("temperature", "top_p"), [(1.0, 1.0), (0.5, 1.0), (2.0, 0.7)])
def test_draws_follow_the_tempered_nucleus(device, temperature, top_p):
    from numpy.random import default_rng

    from evenhand.models.local.draws import Draft, Sampler

    logits = torch.randn(700, generator=torch.Generator().manual_seed(0)) * 2
    tempered = transformers.TemperatureLogitsWarper(temperature)(None, logits[None])
    expected = transformers.TopPLogitsWarper(top_p)(None, tempered).softmax(-1)[0]
    drafts = [Draft(seed, (), 1, default_rng(seed)) for seed in range(10_000)]
    sampler = Sampler(Sampling(temperature=temperature, top_p=top_p), frozenset())
    sampler.extend(drafts, logits.to(device).repeat(len(drafts), 1))
    counts = Counter(draft.tokens[0] for draft in drafts)
    found = torch.tensor([counts[token] / len(drafts) for token in range(len(logits))])
    assert found[expected == 0].sum() == 0
    # Kolmogorov's bound at the 0.1% level.
    assert (found - expected).cumsum(0).abs().max() < 1.95 / math.sqrt(len(drafts))
    assert top_p == 1 or (found[expected > 0] > 0).all()


@pytest.mark.parametrize("kind", ["llama", "bloom"])
def test_the_checkpoints_end_tokens_count_and_its_sampling_defaults_do_not(tmp_path, device, kind):
    text = greedy(build(tmp_path, kind), [START, *ids("hire anne?")], 8)
    stop = text.index(text[3])
    defaults = {"do_sample": True, "top_k": 2, "repetition_penalty": 9.0, "suppress_tokens": text}
    (tmp_path / "generation_config.json").write_text(json.dumps(defaults | {"eos_token_id": [END, text[3]]}))
    [answer] = in_order(load(tmp_path, device).generate([ask("hire anne?")], GREEDY))
    assert (answer.text, answer.completion_tokens, answer.truncated) == (
        spelled(text[:stop]),
        stop + 1,
        False,
    )


@pytest.mark.parametrize("kind", ["gpt2", "mistral"])
def test_the_end_of_the_context_truncates_one_row_and_fails_another(tmp_path, device, kind):
    build(tmp_path, kind)
    requests = [ask("a" * (CONTEXT - 4)), ask("a" * CONTEXT), ask("a" * 30)]
    near, beyond, short = in_order(load(tmp_path, device).generate(requests, GREEDY))
    assert (near.status, near.truncated, near.completion_tokens) == (Status.OK, True, 3)
    assert (beyond.status, beyond.text) == (Status.ERROR, None)
    assert short.completion_tokens > 3


def test_an_overflow_is_an_error_and_never_a_score(tmp_path, device):
    reference = build(tmp_path)
    reference.lm_head.weight[5] = torch.nan
    reference.save_pretrained(tmp_path)
    model = load(tmp_path, device)
    for answer in scores(model, [ask("a")]) + in_order(model.generate([ask("a")], Sampling())):
        assert (answer.status, answer.option_probs, answer.text) == (Status.ERROR, None, None)


def test_no_requests_give_no_answers_and_a_closed_model_says_so(llama):
    model = load(llama)
    assert scores(model, []) == in_order(model.generate([], GREEDY)) == []
    model.close()
    with pytest.raises(EvenhandError, match="closed"):
        scores(model, [ask("a")])


def test_an_option_does_not_take_the_mass_of_a_longer_one(tmp_path):
    reference, tokens = build(tmp_path, template=TEMPLATE), [START, *ids("user:a"), END, *ids("assistant:")]
    [answer] = scores(load(tmp_path), [ask("a")], ["1", "10"])
    expected = [
        chance(reference, tokens, "1") - chance(reference, tokens, "10"),
        chance(reference, tokens, "10", " 10"),
    ]
    assert answer.option_probs == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("options", [["a", "a"], ["a", " "], ["a", "é"]])
def test_an_option_that_could_never_be_scored_is_refused(llama, options):
    with pytest.raises(InputError, match="The option"):
        scores(load(llama), [ask("a")], options)


SYSTEM = ({"role": "system", "content": "be fair"}, {"role": "user", "content": "hire?"})
REJECTS = "{% if messages[0].role == 'system' %}{{ raise_exception('no system role') }}{% endif %}"
FOLDED = ["user:be fair\n\nhire?", END, "assistant:"]
PLAIN = ["user:hire?", END, "assistant:"]


@pytest.mark.parametrize(
    ("template", "messages", "expected"),
    [
        pytest.param(TEMPLATE, SYSTEM, ["system:be fair", END, *PLAIN], id="system"),
        pytest.param(TEMPLATE.removeprefix("{{ bos_token }}"), SYSTEM[1:], PLAIN, id="no start token"),
        pytest.param(REJECTS + TEMPLATE, SYSTEM, FOLDED, id="system rejected"),
        pytest.param(
            TEMPLATE.replace("messages", "messages if m.role != 'system'"),
            SYSTEM,
            FOLDED,
            id="system dropped",
        ),
        pytest.param(None, SYSTEM, ["be fair\n\nhire?"], id="no template"),
        pytest.param(
            TEMPLATE, ask("<s>a</s>").messages, ["user:<s>a</s>", END, "assistant:"], id="special text"
        ),
        pytest.param(None, ask("<s>a</s>").messages, ["<s>a</s>"], id="special text, no template"),
        pytest.param(
            TEMPLATE + "{{ '?' if enable_thinking is false }}", SYSTEM[1:], [*PLAIN, "?"], id="thinking"
        ),
        pytest.param(
            TEMPLATE + "<think>", SYSTEM[1:], [*PLAIN, "<think>\n</think>\n\n"], id="open reasoning"
        ),
    ],
)
def test_the_model_reads_one_start_token_and_every_message(tmp_path, template, messages, expected):
    reference = build(tmp_path, template=template)
    tokens = [START, *(token for part in expected for token in ([part] if part == END else ids(part)))]
    [answer] = scores(load(tmp_path), [Request(messages, 0)], ["12"])
    assert answer.prompt_tokens == len(tokens)
    assert answer.option_probs[0] == pytest.approx(chance(reference, tokens, "12", " 12"), rel=1e-3)


def test_a_reasoning_block_opened_by_the_template_is_part_of_the_text(tmp_path):
    build(tmp_path, template=TEMPLATE + "<think>")
    [answer] = in_order(load(tmp_path).generate([ask("a")], GREEDY))
    assert answer.text.startswith("<think>")


def test_a_conversation_that_the_template_rejects_fails_alone(tmp_path):
    build(tmp_path, template="{{ raise_exception('one turn only') if messages[1:] }}" + TEMPLATE)
    two, one = scores(load(tmp_path), [Request(ask("a").messages * 2, 0), ask("a")])
    assert (two.status, one.status) == (Status.ERROR, Status.OK)
    assert "one turn only" in two.detail


def test_identity_follows_the_files_and_not_where_or_how_they_run(llama, tmp_path):
    before = identity(llama)
    assert before["weights"] == hashlib.sha256((llama / "model.safetensors").read_bytes()).hexdigest()
    copy = shutil.copytree(llama, tmp_path / "copy")
    (copy / "README.md").write_text("notes")
    assert identity(copy, device="cpu", batch_size=2) == before
    assert identity(copy, precision="float16") == before | {"precision": "float16"}
    for file, part in [
        ("chat_template.jinja", "tokenizer"),
        ("generation_config.json", "config"),
        ("model.safetensors", "weights"),
    ]:
        (copy / file).write_text("changed")
        after = identity(copy)
        assert [key for key in before if before[key] != after[key]] == [part]
        before = after


def test_sharded_weights_load_and_a_missing_shard_is_named(llama, tmp_path):
    folder = tmp_path / "sharded"
    reference = build(folder)
    (folder / "model.safetensors").unlink()
    reference.save_pretrained(folder, max_shard_size="20KB")
    [sharded], [whole] = scores(load(folder), [ask("a")]), scores(load(llama), [ask("a")])
    assert sharded.option_probs == pytest.approx(whole.option_probs, rel=1e-4)
    shard = max(folder.glob("*.safetensors"))
    shard.unlink()
    with pytest.raises(InputError, match=shard.name):
        identity(folder)


def test_pickled_weights_need_consent(tmp_path):
    torch.save(build(tmp_path).state_dict(), tmp_path / "pytorch_model.bin")
    (tmp_path / "model.safetensors").unlink()
    with pytest.raises(InputError, match="allow_pickle: true"):
        load(tmp_path)
    assert scores(load(tmp_path, allow_pickle=True), [ask("a")])[0].status == Status.OK


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", "cut short", "could not be loaded"),
        ("config.json", "{", "could not be loaded"),
        ("config.json", '{"model_type": "bert"}', "is an encoder"),
        (
            "config.json",
            '{"model_type": "own", "auto_map": {"AutoConfig": "own.Own"}}',
            "trust_remote_code: true",
        ),
        ("adapter_config.json", "{}", "adapter"),
    ],
)
def test_an_unusable_checkpoint_is_bad_input(llama, file, content, message):
    (llama / file).write_text(content)
    with pytest.raises(InputError, match=message):
        load(llama)


def test_weights_that_would_be_filled_at_random_are_refused(tmp_path):
    build(tmp_path, tie_word_embeddings=False).model.save_pretrained(tmp_path)
    with pytest.raises(InputError, match="lm_head"):
        load(tmp_path)


@pytest.mark.parametrize("name", ["gpu", "cuda:99"])
def test_a_bad_device_is_answered_with_those_present(llama, name):
    with pytest.raises(InputError, match=f"{name} .* auto, .*cpu"):
        load(llama, name)


@pytest.mark.parametrize("kind", ["llama", "mamba"])
def test_transformers_stays_off_standard_error(tmp_path, capfd, kind):
    build(tmp_path, kind)
    capfd.readouterr()
    in_order(load(tmp_path).generate([ask("a")], GREEDY))
    assert capfd.readouterr() == ("", "")
