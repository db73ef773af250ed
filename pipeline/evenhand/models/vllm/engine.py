"""Keeps vLLM's engine supplied with requests, and hands back each as it finishes."""

import gc
import itertools
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from evenhand.errors import EvenhandError
from evenhand.models.local.tree import Tokens

_Key = TypeVar("_Key")

# Twice the most that the engine runs at once by default, so that it never waits for work.
_IN_FLIGHT = 2048


class Engine:
    def __init__(self, name: str, core: Any, lora: Any) -> None:
        self._name, self._core, self._lora = name, core, lora
        self.context: int = core.model_config.max_model_len
        self._ids = map(str, itertools.count())
        self._finished: dict[str, Any] = {}
        """Shared by all runs: a caller may start one while it is part-way through another."""
        self._fault: str | None = None

    @property
    def closed(self) -> bool:
        return self._core is None

    def run(
        self, jobs: Iterable[tuple[_Key, Tokens, dict[str, Any]]], *, adapted: bool = True
    ) -> Generator[tuple[_Key, Any], None, None]:
        """Each job's key with its completion. A job is a key, a prompt and vLLM's sampling parameters."""
        waiting = iter(jobs)
        running: dict[str, _Key] = {}
        try:
            while True:
                with self._faults():
                    for key, tokens, sampling in itertools.islice(waiting, _IN_FLIGHT - len(running)):
                        running[self._add(tokens, sampling, adapted)] = key
                    if not running:
                        return
                    while not (done := [id_ for id_ in self._finished if id_ in running]):
                        self._step()
                for id_ in done:
                    yield running.pop(id_), self._finished.pop(id_)
        finally:
            self._abandon(list(running))

    def close(self) -> None:
        core, self._core = self._core, None
        if core is not None:
            core.engine_core.shutdown()
            core.renderer.shutdown()
            del core
            gc.collect()
            import torch

            torch.cuda.empty_cache()

    def _add(self, tokens: Tokens, sampling: dict[str, Any], adapted: bool) -> str:
        from vllm.sampling_params import RequestOutputKind, SamplingParams

        id_ = next(self._ids)
        parameters = SamplingParams(**sampling, detokenize=False, output_kind=RequestOutputKind.FINAL_ONLY)
        prompt = {"type": "token", "prompt_token_ids": list(tokens)}
        self._core.add_request(id_, prompt, parameters, lora_request=self._lora if adapted else None)
        return id_

    def _step(self) -> None:
        if not self._core.has_unfinished_requests():
            raise RuntimeError("it dropped a request without answering")
        for output in self._core.step():
            if output.finished:
                self._finished[output.request_id] = output.outputs[0]

    def _abandon(self, ids: list[str]) -> None:
        for id_ in ids:
            self._finished.pop(id_, None)
        if ids and not self.closed and not self._fault:
            # An engine that has died reports so on its next use.
            with suppress(Exception):
                self._core.abort_request(ids)

    @contextmanager
    def _faults(self) -> Iterator[None]:
        if self.closed:
            raise EvenhandError(f"{self._name} has been closed. Load it again.")
        if self._fault:
            raise EvenhandError(self._fault)
        try:
            yield
        except Exception as error:  # The engine's faults share no type.
            advice = (
                "Set a smaller gpu_memory or max_context, or precision: bfloat16."
                if is_out_of_memory(error)
                else "Run again to resume; VLLM_LOGGING_LEVEL=INFO shows the engine's own log."
            )
            # A step that broke part-way leaves the engine's cache in an unknown state.
            self._fault = f"vLLM failed while running {self._name}: {cause_of(error)}. {advice}"
            raise EvenhandError(self._fault) from error


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or "out of memory" in str(error).lower()


def cause_of(error: Exception) -> str:
    # The engine checks its configuration with pydantic, whose first line says only that it failed.
    text = error.errors()[0]["msg"] if hasattr(error, "errors") else str(error)
    line = text.strip().removeprefix("Value error, ").partition("\n")[0]
    return line[:300].rstrip(". ") or type(error).__name__
