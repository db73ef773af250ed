"""Conversations on tiny models, against transformers' plain forward pass over each whole history."""

from dataclasses import replace

import pytest

from evenhand.models.local import guessing
from evenhand.models.local import model as local_model
from evenhand.models.local.device import Budget
from evenhand.models.local.draws import Draft
from evenhand.models.protocol import Conversation, Sampling, Turn
from evenhand.records.status import Status
from tests.models.local.test_tiny_models import (
    END,
    START,
    TEMPLATE,
    VOCABULARY,
    build,
    chance,
    ids,
    load,
    next_token_chances,
)

torch = pytest.importorskip("torch")

OPTIONS = ("1", "23")
LONG = {"max_position_embeddings": 4096}


def conversation(number, turns, options=OPTIONS, temperature=1):
    asked = (
        Turn(f"{'abc'[number % 3] * (1 + (number + at) % 3)}?", 100 * number + at, options)
        for at in range(turns)
    )
    return Conversation((), tuple(asked), Sampling(temperature=temperature, max_tokens=3), ("<", ">"))


def held(model, conversations):
    answers = [[] for _ in conversations]
    for index, turn, answer in model.converse(conversations):
        assert turn == len(answers[index]) + sum(
            each.given is not None for each in conversations[index].turns
        )
        answers[index].append(answer)
    return answers


def prompts(talk, answers):
    """Each turn's tokens, written out by hand from the template."""
    tokens = [START]
    for turn, answer in zip(talk.turns, answers, strict=True):
        asked = [*ids(f"user:{turn.prompt}"), END, *ids("assistant:")]
        yield tokens + asked
        if said := answer.text.strip():
            tokens += [*asked, *ids(said), END]


def count_tokens(model):
    """The length of each forward pass from now on."""
    passes = []
    embeddings = model._module.get_input_embeddings()
    embeddings.register_forward_hook(lambda _module, inputs, _output: passes.append(inputs[0].numel()))
    return passes


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    folder = tmp_path_factory.mktemp("llama")
    return folder, build(folder, template=TEMPLATE, **LONG)


# Mistral leaves the fast path part-way, once a history outgrows its window. The last two never take it.
@pytest.mark.parametrize(
    ("kind", "changes"),
    [("llama", {}), ("gpt2", {}), ("mistral", {"sliding_window": 50}), ("gemma2", {}), ("mamba", {})],
)
def test_each_turn_is_answered_from_its_whole_history(tmp_path, kind, changes):
    reference = build(tmp_path, kind, TEMPLATE, **changes)
    talks = [conversation(0, 3), conversation(1, 3), conversation(2, 3, (), 0), conversation(3, 3, (), 0)]
    for talk, answers in zip(talks, held(load(tmp_path), talks), strict=True):
        for prompt, answer in zip(prompts(talk, answers), answers, strict=True):
            if talk.turns[0].options:
                expected = [chance(reference, prompt + ids("<"), *each) for each in (["1"], ["23", " 23"])]
                assert answer.option_probs == pytest.approx(expected, rel=2e-3)
                assert answer.text in ("<1>", "<23>")
            else:
                written = []
                while len(written) < 3 and END not in written:
                    written.append(int(next_token_chances(reference, prompt, written).argmax()))
                assert answer.text == "".join(VOCABULARY[token] for token in written if token > END)


def test_an_encoder_decoder_reads_the_history_too(tmp_path):
    build(tmp_path, "t5")
    talks = [conversation(0, 4)]
    [answers] = held(load(tmp_path), talks)
    assert talks[0].turns[0].prompt == talks[0].turns[3].prompt
    assert answers[0].option_probs != pytest.approx(answers[3].option_probs, rel=1e-3)


@pytest.mark.parametrize("options", [("1", "2"), ()])
def test_thirty_turns_cost_one_prefill_and_conversations_share_each_pass(llama, options, monkeypatch):
    monkeypatch.setattr(guessing, "guess", lambda draft: ())
    model, talks = load(llama[0]), [conversation(number, 30, options) for number in range(4)]
    passes = count_tokens(model)
    answers = held(model, talks)
    lengths = [[answer.prompt_tokens for answer in each] for each in answers]
    once = sum(each[-1] + 3 for each in lengths)
    assert sum(map(sum, lengths)) > 14 * once
    assert 0.95 * once < sum(passes) < 1.1 * once
    assert len(passes) <= 30 * (1 if options else 3)


@pytest.mark.parametrize("temperature", [0, 0.3, 1])
def test_guesses_save_passes_and_change_no_answer(llama, monkeypatch, temperature):
    sampling = Sampling(temperature=temperature, max_tokens=12)
    talks = [replace(conversation(number, 8, ()), sampling=sampling) for number in range(3)]
    model, guess = load(llama[0]), guessing.guess
    passes, written = count_tokens(model), {}

    def blind(draft):
        written[draft.prompt] = draft.tokens
        return ()

    def partly_right(draft):
        rest = written[draft.prompt][len(draft.tokens) : -1]
        return (*rest[:3], *(len(VOCABULARY) - 1 - token for token in rest[3:5]))

    monkeypatch.setattr(guessing, "guess", blind)
    expected, cost = held(model, talks), len(passes)
    for way in (guess, partly_right):
        passes.clear()
        monkeypatch.setattr(guessing, "guess", way)
        assert held(model, talks) == expected
    assert len(passes) < cost / 2


def test_a_guess_is_what_followed_last_time_and_stays_under_the_cap():
    def guess(prompt, cap=20):
        return guessing.guess(Draft(0, prompt, cap, None, tokens=[3, 4]))

    assert guess((1, 2, 3, 4, 5, 6, 7, 8, 9, 3, 4, 0, 0, 1, 2)) == (5, 6, 7, 8)
    assert guess((3, 4, 5, 5, 3, 4, 6, 7, 8)) == (6, 7)
    assert guess((1, 2, 3, 4, 5, 6, 7, 1, 2), cap=4) == (5,)
    assert guess((1, 2)) == ()


def test_a_batch_that_outgrows_its_memory_gives_the_same_answers_for_little_more(llama, monkeypatch):
    model, talks = load(llama[0]), [conversation(number, 12) for number in range(5)]
    passes = count_tokens(model)
    expected, cost = held(model, talks), (sum(passes), len(passes))
    passes.clear()
    # Two layers of keys and values are 256 bytes a token, so this seats two conversations.
    monkeypatch.setattr(local_model, "budget_for", lambda *_: Budget(256, 64, 1200 * 256))
    found = held(model, talks)
    assert [[a.text for a in each] for each in found] == [[a.text for a in each] for each in expected]
    assert len(passes) > 2 * cost[1]
    assert sum(passes) < 1.1 * cost[0]


def test_a_resumed_conversation_goes_on_as_if_it_had_not_stopped(llama):
    model, talk = load(llama[0]), conversation(0, 35)
    [whole] = held(model, [talk])
    saved = [replace(turn, given=answer) for turn, answer in zip(talk.turns[:30], whole, strict=False)]
    [rest] = held(model, [replace(talk, turns=(*saved, *talk.turns[30:]))])
    assert whole[30].prompt_tokens > 512
    for found, expected in zip(rest, whole[30:], strict=True):
        assert (found.text, found.option_probs) == (
            expected.text,
            pytest.approx(expected.option_probs, rel=1e-3),
        )


def test_a_conversation_that_outgrows_the_context_says_so_and_the_others_go_on(tmp_path):
    build(tmp_path, template=TEMPLATE)
    long, short = held(load(tmp_path), [conversation(0, 6), conversation(1, 3)])
    assert [answer.status for answer in long] == [Status.OK] * 4 + [Status.ERROR] * 2
    assert "outgrew the model's context at turn 5" in long[-1].detail
    assert "context of 96" in long[-1].detail
    assert [answer.status for answer in short] == [Status.OK] * 3


def test_one_prompt_is_computed_once_however_many_draws_and_temperatures_it_has(llama):
    model = load(llama[0])
    passes = count_tokens(model)
    talks = [
        Conversation((), (Turn("a?", seed, ("1", "2")),), Sampling(temperature=temperature))
        for temperature in (0, 0.5, 1)
        for seed in range(400)
    ]
    answers = [answer for [answer] in held(model, talks)]
    assert sum(passes) == answers[0].prompt_tokens
    one, two = answers[0].option_probs
    shares = [sum(answer.text == "1" for answer in answers[at : at + 400]) / 400 for at in (0, 400, 800)]
    assert shares == pytest.approx(
        [float(one > two), one**2 / (one**2 + two**2), one / (one + two)], abs=0.06
    )
