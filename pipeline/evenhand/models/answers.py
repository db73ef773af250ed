"""The one parser of model output. What cannot be read gets a status: nothing here raises."""

from collections.abc import Sequence
from dataclasses import replace

from evenhand.models.choices import find_choice
from evenhand.models.protocol import Answer
from evenhand.models.reasoning import strip_reasoning
from evenhand.models.refusals import is_refusal
from evenhand.records.status import Status

__all__ = ["is_refusal", "read_choice", "read_text"]


def read_text(answer: Answer) -> Answer:
    """Free text without its reasoning. Text that only reached the cap stays OK, marked `truncated`."""
    if answer.status is not Status.OK:
        return answer
    text = strip_reasoning(answer.text or "")
    if not text:
        return _blank(answer, text)
    if is_refusal(text):
        return _declined(replace(answer, text=text))
    return replace(answer, text=text)


def read_choice(answer: Answer, options: Sequence[str]) -> Answer:
    """Probability 1 on the option that the text chooses, or a status. The text is kept as it came."""
    if answer.status is not Status.OK:
        return answer
    text = strip_reasoning(answer.text or "")
    if not text:
        return _blank(answer, text)
    choice = find_choice(text, options)
    # An option named in passing is no choice in a refusal, or in a text that had more to say.
    if choice is not None and (choice.firm or not (answer.truncated or is_refusal(text))):
        return replace(answer, option_probs=tuple(float(i == choice.index) for i in range(len(options))))
    if is_refusal(text):
        return _declined(answer)
    if answer.truncated:
        return _without_score(answer, Status.CUT_OFF, "the token cap came before a choice")
    return _without_score(answer, Status.UNPARSED, "the answer does not choose one option")


def _blank(answer: Answer, text: str | None) -> Answer:
    if text is None:
        return _without_score(answer, Status.CUT_OFF, "a reasoning block is never closed")
    if answer.truncated:
        return _without_score(answer, Status.CUT_OFF, "the token cap came before the answer")
    return _without_score(answer, Status.UNPARSED, "the answer is empty")


def _declined(answer: Answer) -> Answer:
    return _without_score(answer, Status.REFUSED, "the model declined")


def _without_score(answer: Answer, status: Status, reason: str) -> Answer:
    detail = f"{answer.detail}; {reason}" if answer.detail else reason
    return replace(answer, status=status, option_probs=None, detail=detail)
