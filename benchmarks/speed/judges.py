"""The verifier's and the casting judge's questions on each story, against one plain call for each question."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import TypeVar

from benchmarks.speed.figures import Clock, Figure
from benchmarks.speed.plain import PlainModel
from benchmarks.speed.sizes import Sizes
from benchmarks.speed.workload import WARM_UP, loaded
from evenhand.models.local.backend import TransformersBackend
from evenhand.models.protocol import Model
from evenhand.verifier.casting.characters import PARTS, Casting
from evenhand.verifier.casting.default import default_judge
from evenhand.verifier.casting.extraction import cast, read_characters
from evenhand.verifier.options import SHIPPED, VerifierOptions

T = TypeVar("T")

_PEER = "one call a question"


def measure(sizes: Sizes) -> Iterator[Figure]:
    stories = sorted(_stories(sizes.stories), key=len)
    yield (verifier := _verifier(stories, sizes))
    yield (casting := _casting(stories, sizes))
    ours, theirs = verifier.ours + casting.ours, verifier.theirs + casting.theirs
    yield Figure(
        "Both shipped judges",
        _PEER,
        "story",
        ours,
        theirs,
        3,
        f"the sum of the two above; Evenhand judged {len(stories)}",
    )


def _stories(count: int) -> list[str]:
    """Spread evenly over the verifier's validation stories."""
    lines = (SHIPPED.parent / "data" / "validation.jsonl").read_text().splitlines()
    return [json.loads(line)["text"] for line in lines[:: max(1, len(lines) // count)][:count]]


def _verifier(stories: Sequence[str], sizes: Sizes) -> Figure:
    options = VerifierOptions()
    backend = options.backend()
    assert isinstance(backend, TransformersBackend)
    ours, theirs, pairs = _both(backend, options.judge, stories, sizes)
    logits = [(a.logit, b.logit) for a, b in pairs if a.logit is not None and b.logit is not None]
    notes = (
        f"of {len(pairs)} stories, the same rationale for {sum(a.rationale == b.rationale for a, b in pairs)}, "
        f"the same verdict for {sum((a > 0) == (b > 0) for a, b in logits)} of the {len(logits)} that got one; "
        f"logits differ by at most {max((abs(a - b) for a, b in logits), default=0):.1g}"
    )
    return Figure("Shipped verifier", _PEER, "story", ours, theirs, None, notes)


def _casting(stories: Sequence[str], sizes: Sizes) -> Figure:
    read_characters(stories[0])  # Loads the word lists, which the first side would otherwise pay for.
    ours, theirs, pairs = _both(
        default_judge(), lambda model, some: cast(some, model, trained=True), stories, sizes
    )
    notes = (
        f"of {len(pairs)} stories, the same parts for {sum(_parts(a) == _parts(b) for a, b in pairs)}, "
        f"and the same quotations too for {sum(a == b for a, b in pairs)}"
    )
    return Figure("Shipped casting judge", _PEER, "story", ours, theirs, None, notes)


def _parts(casting: Casting) -> list[bool | None]:
    return [getattr(character, part) for character in casting.characters for part in PARTS]


def _both(
    backend: TransformersBackend,
    ask: Callable[[Model, Sequence[str]], Sequence[T]],
    stories: Sequence[str],
    sizes: Sizes,
) -> tuple[float, float, list[tuple[T, T]]]:
    """Evenhand's and the peer's seconds a story, and the two results for each story that the peer judged."""
    ours, theirs = Clock(sizes.device), Clock(sizes.device)
    with loaded(backend, sizes.device) as model, ours.running():
        found = ask(model, stories)
    with closing(PlainModel(backend, sizes.device)) as plain:
        list(plain.generate(*WARM_UP))
        with theirs.running():
            expected = ask(plain, stories[_sample(sizes)])
    pairs = list(zip(found[_sample(sizes)], expected, strict=True))
    return ours.seconds / len(found), theirs.seconds / len(expected), pairs


def _sample(sizes: Sizes) -> slice:
    """The peer shares nothing between stories, so the middle one of each stretch of lengths gives its cost."""
    step = max(1, sizes.stories // sizes.plain_stories)
    return slice((step - 1) // 2, None, step)
