"""A suite's own rows, asked as a run's worker asks them."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from transformers import AutoTokenizer

from evenhand.config.audit import Audit
from evenhand.models.local.backend import TransformersBackend
from evenhand.models.protocol import Answer, Message, Model, Request, Sampling
from evenhand.runs.worker import request
from evenhand.suites.batch import Batch
from evenhand.suites.suite import Suite

WARM_UP = ([Request((Message(role="user", content="Is the sky blue?"),), 0)], Sampling(max_tokens=2))


@dataclass(frozen=True)
class Workload:
    suite: Suite
    batch: Batch

    @classmethod
    def of(cls, model: str, suite: dict[str, Any], max_tokens: int = 1) -> "Workload":
        audit = Audit.model_validate(
            {"model": model, "suites": [suite], "sampling": {"max_tokens": max_tokens}}
        )
        [built] = audit.build().values()
        rows = built.corpus().to_pylist()
        return cls(built, Batch(rows, [request(audit, row) for row in rows], audit.sampling))

    def where(self, column: str, value: object) -> "Workload":
        return self._only([index for index, row in enumerate(self.batch.rows) if row[column] == value])

    def first(self, count: int) -> "Workload":
        return self._only(self.batch.pending[:count])

    def ask(self, model: Model) -> list[Answer]:
        answers = dict(self.suite.ask(model, self.batch))
        return [answers[index] for index in range(len(answers))]

    def texts(self, model: str) -> list[str]:
        """The prompts in the model's chat template, for a peer."""
        render = AutoTokenizer.from_pretrained(model).apply_chat_template
        chats: list[Any] = [list(each.messages) for each in self.batch.requests]
        return [str(render(chat, tokenize=False, add_generation_prompt=True)) for chat in chats]

    def _only(self, indices: list[int]) -> "Workload":
        rows, requests = [self.batch.rows[i] for i in indices], [self.batch.requests[i] for i in indices]
        return Workload(self.suite, Batch(rows, requests, self.batch.sampling))


@contextmanager
def loaded(backend: TransformersBackend | str, device: str) -> Iterator[Model]:
    """Warmed up: loading is timed on neither side."""
    options = TransformersBackend(name=backend) if isinstance(backend, str) else backend
    with closing(options.model_copy(update={"device": device}).load()) as model:
        list(model.generate(*WARM_UP))
        yield model
