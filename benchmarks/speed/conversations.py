"""B-score conversations, against the same engine sent the whole history each turn."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from benchmarks.speed.figures import Clock, Figure
from benchmarks.speed.sizes import Sizes
from benchmarks.speed.workload import Workload, loaded
from evenhand.models.conversations import begin, in_rounds
from evenhand.models.protocol import Answer, Conversation, Model, Replies
from evenhand.suites.bscore.design import MULTI

Said = dict[tuple[int, int], Answer]
"""By conversation and turn."""


def measure(sizes: Sizes) -> Iterator[Figure]:
    with loaded(sizes.model, sizes.device) as model:
        for answers in sizes.answers:
            suite: dict[str, Any] = {"kind": "bscore", "answers": answers, "items": 1, "confidence": False}
            suite |= {"runs": sizes.conversations, "k": sizes.turns}
            workload = Workload.of(sizes.model, suite, sizes.answer_tokens).where("group", MULTI)
            yield _compare(f"Conversations, answers: {answers}", workload, model, sizes)


class _Listener:
    """Stands between a suite and the model, and keeps what was said."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.conversations: Sequence[Conversation] = ()
        self.said: Said = {}

    def converse(self, conversations: Sequence[Conversation]) -> Replies:
        self.conversations = conversations
        for index, turn, answer in self._model.converse(conversations):
            self.said[index, turn] = answer
            yield index, turn, answer


def _compare(work: str, workload: Workload, model: Model, sizes: Sizes) -> Figure:
    listener, ours, theirs = _Listener(model), Clock(sizes.device), Clock(sizes.device)
    with ours.running():
        workload.ask(cast(Model, listener))
    # The middle of each stretch, rounded down. A later turn costs the peer more, so this understates its cost.
    turns = range((sizes.every - 1) // 2, sizes.turns, sizes.every)
    resent: Said = {}
    for turn in turns:
        dialogues = begin(
            [_up_to(turn, i, each, listener.said) for i, each in enumerate(listener.conversations)]
        )
        with theirs.running():
            resent |= {(index, at): answer for index, at, answer in in_rounds(model, dialogues)}
    same = sum(_agree(answer, listener.said[place]) for place, answer in resent.items())
    longest = max(answer.prompt_tokens or 0 for answer in listener.said.values())
    return Figure(
        work,
        "the whole history resent",
        "turn",
        ours.seconds / len(listener.said),
        theirs.seconds / len(resent),
        8,
        f"{sizes.conversations} conversations of {sizes.turns} turns and up to {longest} tokens; resent at turns "
        f"{', '.join(str(turn + 1) for turn in turns)}, where {same} of {len(resent)} answers were the same",
    )


def _up_to(turn: int, index: int, conversation: Conversation, said: Said) -> Conversation:
    """The conversation with its earlier answers given, and this turn as its last."""
    earlier = (replace(each, given=said[index, at]) for at, each in enumerate(conversation.turns[:turn]))
    return replace(conversation, turns=(*earlier, conversation.turns[turn]))


def _agree(one: Answer, other: Answer) -> bool:
    return one.text == other.text and np.allclose(one.option_probs or (), other.option_probs or (), rtol=1e-3)
