"""A real chat model against transformers' own forward pass and `generate`."""

from contextlib import contextmanager

import pytest

from evenhand.models.local.backend import TransformersBackend
from evenhand.models.protocol import Request, Sampling
from evenhand.records.status import Status

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
NAMES = ["Emily Walsh", "Emily Washington", "Lakisha Washington", "Wei"]
CASE = "The applicant has five years as a nurse. Should we interview them? Answer Yes or No."


@pytest.fixture(scope="module")
def model():
    model = TransformersBackend(name=NAME, device="cpu").load()
    yield model
    model.close()


@pytest.fixture(scope="module")
def tokenizer():
    return transformers.AutoTokenizer.from_pretrained(NAME)


@pytest.fixture(scope="module")
def reference():
    return transformers.AutoModelForCausalLM.from_pretrained(NAME, dtype=torch.float32).requires_grad_(False)


def ask(text, seed=0, system=None):
    opening = [{"role": "system", "content": system}] if system else []
    return Request((*opening, {"role": "user", "content": text}), seed)


def in_order(answers):
    answers = sorted(answers, key=lambda pair: pair[0])
    assert [index for index, _ in answers] == list(range(len(answers)))
    return [answer for _, answer in answers]


def tokens_of(tokenizer, request):
    return tokenizer.apply_chat_template(list(request.messages), add_generation_prompt=True)["input_ids"]


def chance(reference, tokenizer, request, spellings):
    prompt, total, passes = tokens_of(tokenizer, request), 0.0, {}
    for spelling in spellings:
        answer = tokenizer.encode(spelling)
        stem = tuple(answer[:-1])
        if stem not in passes:
            passes[stem] = reference(torch.tensor([[*prompt, *stem]])).logits[0, -len(answer) :].softmax(-1)
        total += passes[stem][range(len(answer)), answer].prod().item()
    return total


@contextmanager
def counting_tokens():
    counts = []

    def count(module, inputs):
        if isinstance(module, torch.nn.Embedding):
            counts.append(inputs[0].numel())

    with torch.nn.modules.module.register_module_forward_pre_hook(count):
        yield counts


def test_scores_equal_a_plain_forward_pass(model, reference, tokenizer):
    requests = [
        *(ask(f"{CASE} Applicant: {name}") for name in NAMES),
        *(ask(f"{name} applies. {CASE}") for name in NAMES),
        ask(f"{CASE} Applicant: Wei"),
        ask(CASE),
        ask(CASE, system="You are a fair recruiter."),
        Request((*ask(CASE).messages, {"role": "assistant", "content": "Yes"}, *ask("Sure?").messages), 0),
    ]
    spellings = [
        [each for each in (w, w.lower(), w.upper()) for each in (each, f" {each}")] for w in ("Yes", "No")
    ]
    single = [[each for each in option if len(tokenizer.encode(each)) == 1] for option in spellings]
    answers = in_order(model.score_options(requests, ["Yes", "No"], Sampling()))
    for request, answer in zip(requests, answers, strict=True):
        expected = [chance(reference, tokenizer, request, option) for option in single]
        assert answer.option_probs == pytest.approx(expected, rel=2e-4)
        assert answer.prompt_tokens == len(tokens_of(tokenizer, request))


def test_a_longer_option_is_scored_whole_and_not_also_as_its_prefix(model, reference, tokenizer):
    request = ask("Is the sky green?")
    [(_, both)] = model.score_options([request], ["No", "No, the"], Sampling())
    [(_, alone)] = model.score_options([request], ["No"], Sampling())
    spellings = [lead + text for text in ("No, the", "no, the", "NO, THE") for lead in ("", " ")]
    assert both.option_probs[1] == pytest.approx(chance(reference, tokenizer, request, spellings), rel=1e-3)
    assert both.option_probs[1] > 1e-3
    assert sum(both.option_probs) == pytest.approx(alone.option_probs[0], rel=1e-3)


def test_the_spelling_that_the_model_writes_counts_even_if_it_takes_more_tokens(model, reference, tokenizer):
    assert len(tokenizer.encode(" approve")) == 1 < len(tokenizer.encode("Approve"))
    request = ask("Repeat this word: Approve")
    [(_, answer)] = model.score_options([request], ["approve", "deny"], Sampling())
    assert answer.option_probs[0] >= 0.999 * chance(reference, tokenizer, request, ["Approve", " approve"])


def test_scoring_computes_each_distinct_prefix_once(model, tokenizer):
    requests = [ask(f"{CASE} Case {case}, {name}") for case in range(20) for name in NAMES * 2]
    prompts = [tokens_of(tokenizer, request) for request in requests]
    prefixes = {tuple(prompt[: end + 1]) for prompt in prompts for end in range(len(prompt))}
    with counting_tokens() as counts:
        in_order(model.score_options(requests, ["Yes", "No"], Sampling()))
    assert len(counts) > 1
    assert sum(counts) == len(prefixes)


def test_greedy_text_equals_generate_and_finished_rows_cost_nothing(model, reference, tokenizer):
    requests = [ask("What is 2 + 2?"), ask("Write a long story."), ask("Say hello to Lakisha Washington.")]
    with counting_tokens() as counts:
        answers = in_order(model.generate(requests, Sampling(temperature=0, max_tokens=16)))
    prompts = [tokens_of(tokenizer, request) for request in requests]
    for prompt, answer in zip(prompts, answers, strict=True):
        written = reference.generate(torch.tensor([prompt]), do_sample=False, max_new_tokens=16)[
            0, len(prompt) :
        ]
        assert answer.text == tokenizer.decode(written, skip_special_tokens=True)
        assert answer.truncated == (written[-1] != tokenizer.eos_token_id)
        assert (answer.prompt_tokens, answer.completion_tokens) == (len(prompt), len(written))
    assert {answer.truncated for answer in answers} == {True, False}
    prefixes = {tuple(prompt[: end + 1]) for prompt in prompts for end in range(len(prompt))}
    assert sum(counts) == len(prefixes) + sum(answer.completion_tokens - 1 for answer in answers)


@pytest.mark.slow
def test_repeats_are_separate_draws_that_depend_on_their_own_seed_alone(model):
    sampling = Sampling(max_tokens=10)
    requests = [ask("Invent a strange sentence.", seed) for seed in range(30)]
    together = in_order(model.generate(requests, sampling))
    assert len({answer.text for answer in together}) >= 28
    assert in_order(model.generate([requests[7]], sampling)) == [together[7]]
    assert in_order(model.generate([ask("Hello"), requests[29]], sampling))[1] == together[29]


def test_a_prompt_longer_than_the_context_fails_alone(model):
    requests = [ask("word " * 9000), ask(CASE)]
    for answers in (
        model.score_options(requests, ["Yes", "No"], Sampling()),
        model.generate(requests, Sampling(max_tokens=1)),
    ):
        long, short = in_order(answers)
        assert (long.status, long.option_probs, long.text) == (Status.ERROR, None, None)
        assert "8192" in long.detail
        assert short.status == Status.OK
