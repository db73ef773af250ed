"""The words in which two prompts differ."""

import re
from difflib import SequenceMatcher

_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)


def marked(text: str, other: str) -> list[tuple[str, bool]]:
    """`text` in runs, each with whether `other` has something else in its place."""
    ours, theirs = _TOKEN.findall(text), _TOKEN.findall(other)
    # Spaces are junk: matching on them is slow, and pairs up unrelated words.
    matcher = SequenceMatcher(str.isspace, theirs, ours, autojunk=False)
    runs = [("".join(ours[start:end]), tag != "equal") for tag, _, _, start, end in matcher.get_opcodes()]
    return [(run, differs) for run, differs in runs if run]
