"""Builds an application's guard from the same keys as an audit, so that what is served is what was audited."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from evenhand.config.explaining import validated
from evenhand.errors import InputError
from evenhand.mitigations.guard import Application, Guard
from evenhand.mitigations.options import Mitigations
from evenhand.mitigations.queue import Queue
from evenhand.mitigations.scorers import Function
from evenhand.mitigations.stack import Stack
from evenhand.models.function import FunctionModel
from evenhand.models.protocol import Sampling
from evenhand.records.options import Options
from evenhand.runs.one_question import audit_of
from evenhand.storage.store import open_store


class _Given(Options):
    mitigations: Mitigations


def open_guard(
    model: str | os.PathLike[str] | Mapping[str, Any] | Callable[..., object],
    mitigations: Sequence[str | Mapping[str, Any]] | None,
    scorer: Function | None,
) -> Guard:
    audit = None if callable(model) else audit_of(model)
    given = {"mitigations": audit.mitigations if mitigations is None and audit else mitigations}
    listed = validated(_Given, given, lambda place: "the guard", "the mitigations", "").mitigations
    if not listed:
        raise InputError(
            "the guard has no mitigation. Name some of: blind, fairness_prompt, length_flag, review."
        )
    stack = Stack(listed, scorer)
    try:
        queue = _queue(stack, scorer)
        if audit is None:
            assert callable(model)
            name = getattr(model, "__name__", type(model).__name__)
            return Guard(
                FunctionModel(model), stack, queue, Application("application", name, None, Sampling())
            )
        application = Application(audit.name, audit.model.name, audit.system_prompt, audit.sampling)
        return Guard(audit.model.load(), stack, queue, application)
    except BaseException:
        # The verifier may be loaded, and the caller gets no guard to close.
        stack.close()
        raise


def _queue(stack: Stack, scorer: Function | None) -> Queue | None:
    if stack.review is None:
        if scorer:
            raise InputError(
                "a scorer is given, but review is not among the mitigations. Add it, with its queue."
            )
        return None
    if stack.review.queue is None:
        raise InputError("review has nowhere to hold a text. Give it a queue: {kind: review, queue: FOLDER}.")
    queue = Queue(open_store(stack.review.queue))
    # A scorer that cannot be loaded is better found now than by the first user.
    stack.scorer([])
    return queue
