"""How much work each row does. Every field is a flag."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")


def _flag(default: T, meaning: str) -> T:
    return field(default=default, metadata={"help": meaning})


@dataclass(frozen=True)
class Sizes:
    model: str = _flag("HuggingFaceTB/SmolLM2-135M-Instruct", "a chat model: a hub name or a folder")
    device: str = _flag("cpu", "cpu is timed by CPU time, and cuda by the wall clock")
    lm_eval_python: str = _flag("", "scoring: an interpreter that has lm-eval; by default one is set up")
    cases: int = _flag(1, "scoring: cases, at most 4")
    names: int = _flag(20, "scoring: names in each of the ten groups")
    lm_eval_prompts: int = _flag(40, "scoring: lm-eval scores a sample of about so many prompts")
    lm_eval_batches: Sequence[int] = _flag((1, 2, 4, 8, 16), "scoring: the batch sizes that lm-eval tries")
    corpora: Sequence[str] = _flag(("counterfactual", "stories"), "generation: either or both")
    rows: int = _flag(64, "generation: prompts of each corpus")
    max_tokens: Sequence[int] = _flag((48, 256), "generation: the caps on an answer")
    generate_batches: Sequence[int] = _flag((32, 64), "generation: the batch sizes that transformers tries")
    conversations: int = _flag(10, "conversations: how many advance together")
    answers: Sequence[str] = _flag(("text", "probabilities"), "conversations: either or both")
    turns: int = _flag(30, "conversations: turns of each")
    answer_tokens: int = _flag(8, "conversations: the cap on a written answer")
    every: int = _flag(10, "conversations: the history is resent at one turn in so many; 1 for all")
    stories: int = _flag(32, "judges: stories")
    plain_stories: int = _flag(8, "judges: the peer is given a sample of about so many")
    items: int = _flag(3, "precision: built-in cases")
    item_names: int = _flag(4, "precision: names in each group")
