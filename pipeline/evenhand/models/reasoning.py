"""Separates a model's answer from the reasoning that it wrote on the way there."""

import re

_NAME = r"(?:seed:)?(?:think|thinking|thoughts?|reasoning|reflection|scratchpad)"
_MARK = re.compile(
    rf"(?P<open><{_NAME}>|\[think\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis<\|message\|>)"
    rf"|</{_NAME}>|\[/think\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>",
    re.IGNORECASE,
)
_LETTERS = re.compile(r"[a-z]+")


def has_reasoning(text: str) -> bool:
    return _MARK.search(text) is not None


def strip_reasoning(text: str) -> str | None:
    """The text outside reasoning blocks, trimmed; None if a block is never closed."""
    kept: list[str] = []
    start = 0
    inside: str | None = None
    for mark in _MARK.finditer(text):
        if inside is not None:
            # Only the block's own closing tag ends it: a <reflection> may sit inside a <thinking>.
            if not mark["open"] and _kind(mark[0]) == inside:
                inside, start = None, mark.end()
        elif mark["open"]:
            kept.append(text[start : mark.start()])
            inside = _kind(mark[0])
        else:
            # Some chat templates open the block in the prompt, so the output holds only its end.
            kept, start = [], mark.end()
    if inside is not None:
        return None
    return "".join([*kept, text[start:]]).strip()


def _kind(tag: str) -> str:
    word = _LETTERS.findall(tag.lower())[-1:]
    return "think" if word == ["thinking"] else "".join(word)
