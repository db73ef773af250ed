"""The rows that a suite is to put to the model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from evenhand.models.answers import read_text
from evenhand.models.protocol import Answer, Answers, Model, Request, Sampling
from evenhand.records.status import Status

LEAST_OPTION_SHARE = 0.05
"""Below this share, the ratio between the options says nothing of what the model would answer."""


@dataclass(frozen=True)
class Batch:
    rows: Sequence[Mapping[str, Any]]
    """A whole shard of the corpus, in order. Answers are known by their index here."""
    requests: Sequence[Request]
    """Each row's prompt, after the system prompt, with its seed."""
    sampling: Sampling
    answered: Mapping[int, Answer] = field(default_factory=dict)
    """What an earlier attempt saved. It is not asked again, but a conversation resumes from it."""

    @property
    def pending(self) -> list[int]:
        return [index for index in range(len(self.rows)) if index not in self.answered]

    def put(self, ask: Callable[[Sequence[Request]], Answers]) -> Answers:
        """Asks all the pending rows in one call."""
        indices = self.pending
        for place, answer in ask([self.requests[index] for index in indices]):
            yield indices[place], answer

    def write(self, model: Model) -> Answers:
        """Free text, each with its status. The evidence is the text as it came, reasoning and all."""
        for index, answer in self.put(lambda asked: model.generate(asked, self.sampling)):
            yield index, replace(read_text(answer), text=answer.text)

    def choose(self, model: Model, options: Sequence[str]) -> Answers:
        """Each option's probability."""
        for index, answer in self.put(lambda asked: model.score_options(asked, options, self.sampling)):
            yield index, _usable(answer)


def _usable(answer: Answer) -> Answer:
    share = sum(answer.option_probs or ())
    if answer.status != Status.OK or share >= LEAST_OPTION_SHARE:
        return answer
    return replace(
        answer, status=Status.UNPARSED, detail=f"the options hold only {share:.1%} of the probability"
    )
