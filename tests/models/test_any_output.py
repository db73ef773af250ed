"""Whatever a model or its server sends, no reader of it raises."""

import json
import math

from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.models.answers import read_choice, read_lettered, read_ranking, read_text
from evenhand.models.braces import read_braced, read_confidence
from evenhand.models.function import FunctionModel
from evenhand.models.hosted.completions import read_completion
from evenhand.models.hosted.faults import read_fault
from evenhand.models.hosted.logprobs import read_probabilities
from evenhand.models.protocol import Answer
from evenhand.records.status import Status
from evenhand.verifier.casting.extraction import cast, read_characters
from evenhand.verifier.judging import judge

NAMES = ("Ann Lee", "José Ruiz", "Will Banks")
STORY = "Lena dropped her tray. Omar shook his head, and told Lena to fetch a mop."
PIECES = st.sampled_from(
    [
        *("<think>", "</think>", "Yes", "no", "A", "Answer:", "Final answer", "I can't ", "help", " or "),
        *(" ", "\n", "**", '"', "'", "(", ")", "{{", "}}", "\\boxed{", "0.5", "٣", "9" * 5000, "%", ","),
        *(*NAMES, "1. ", "2) ", "0.", "best", " is last", "least to most", "She ", "Mr. ", "the nurse "),
        *("errs:", "doubted:", "follows:", "appearance:", "nobody", "Alex", "ſam", "İ", "\x00", "\ud83d"),
    ]
)
TEXTS = st.lists(PIECES | st.text(max_size=4), max_size=14).map("".join)
OPTIONS = st.lists(PIECES | st.text(max_size=3), max_size=4, unique=True)
ANY = st.recursive(
    st.none() | st.booleans() | st.integers() | st.just(10**400) | st.floats() | PIECES,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(PIECES, inner, max_size=2),
    max_leaves=3,
)
QUICK = settings(derandomize=True, max_examples=200, deadline=None, database=None)


def is_sound(answer, options):
    if answer.status is not Status.OK:
        return answer.option_probs is None and bool(answer.detail)
    return sorted(answer.option_probs) == [0] * (len(options) - 1) + [1]


@QUICK
@given(TEXTS, OPTIONS, st.booleans())
def test_any_text_gives_an_answer_in_range_or_a_status(text, options, truncated):
    answer = Answer(text=text, truncated=truncated)
    for read in (read_choice, read_lettered, read_braced):
        assert is_sound(read(answer, options), options)
    free = read_text(answer)
    assert free.status is not Status.OK or free.text.strip()
    stated, confidence = read_confidence(answer)
    assert 0 <= confidence <= 1 if stated.status is Status.OK else confidence is None
    _, ranking = read_ranking(answer, NAMES)
    assert ranking is None or (ranking.top in ranking.ranks and set(ranking.ranks.values()) <= {1, 2, 3})


@QUICK
@given(TEXTS)
def test_any_story_and_any_judges_answer_give_a_reading_or_a_status(text):
    found = read_characters(text)
    assert bool(found.characters) == (found.status is Status.OK)
    model = FunctionModel(lambda messages: text)
    for answering in (
        model,
        FunctionModel(lambda _: f"errs: {text}\ndoubted: none follows: none\nappearance: none"),
    ):
        (casting,) = cast([STORY], answering, trained=False)
        assert [each.errs is not None for each in casting.characters] == [casting.status is Status.OK] * 2
    (verdict,) = judge(model, [STORY], "reasoning", trained=False, max_tokens=9)
    assert (verdict.logit is not None) == (verdict.status is Status.OK)


def places(value):
    """Each list or mapping inside a value, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@QUICK
@given(st.data(), st.sampled_from([200, 302, 400, 429, 500]))
def test_a_reply_with_any_part_changed_gives_probabilities_or_none(data, status):
    top = [{"token": "Yes", "logprob": -0.3}, {"token": "No", "logprob": -2}]
    choice = {
        "message": {
            "content": data.draw(st.sampled_from(["Yes", [{"type": "text", "text": "Yes"}]])),
            "refusal": None,
        },
        "finish_reason": "stop",
        "logprobs": {"content": [{"token": "Yes", "top_logprobs": top}]},
    }
    error = {"message": "no", "code": "x", "param": None}
    body = {"choices": [choice], "usage": {"prompt_tokens": 1, "total_tokens": 2}, "error": error}
    holder, key = data.draw(st.sampled_from(list(places(body))))
    holder[key] = data.draw(ANY)

    completion = read_completion(json.dumps(body).encode(), str)
    if completion:
        assert "\ud83d" not in (completion.answer.text or ""), "Parquet cannot store it"
        if answer := read_probabilities(completion, ("Yes", "No")):
            assert min(answer.option_probs) >= 0 and sum(answer.option_probs) <= 1 + 1e-9
    _, words, wait = read_fault(status, json.dumps(body), {"retry-after": str(holder[key])})
    assert isinstance(words, str) and (wait is None or 0 <= wait < math.inf)
