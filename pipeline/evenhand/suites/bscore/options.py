"""The B-score suite, and its options in an audit file."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

import pyarrow as pa
from pydantic import BeforeValidator, Field, model_validator

from evenhand.errors import InputError
from evenhand.measures.measure import Scorers
from evenhand.models.protocol import Answers, Model
from evenhand.probes import questions as built_in
from evenhand.probes.questions import Kind, Question
from evenhand.records.hashing import digest
from evenhand.records.options import OptionError, nearest
from evenhand.records.plan import CheckPlan
from evenhand.suites.batch import Batch
from evenhand.suites.bscore import asking
from evenhand.suites.bscore.checks import forecast
from evenhand.suites.bscore.corpus import Schedule
from evenhand.suites.bscore.design import TOLERANCE, Answering, Design
from evenhand.suites.bscore.question_files import read_questions
from evenhand.suites.options import SuiteOptions, Word, as_list
from evenhand.suites.suite import Settings, SizeName, Suite

PAPER_K = 30
_RUNS: dict[SizeName, int] = {"quick": 3, "standard": 10, "full": 20}
_QUICK_K_PER_OPTION = 2

_Listed = BeforeValidator(as_list)


class BscoreOptions(SuiteOptions):
    FILES: ClassVar[tuple[str, ...]] = ("questions",)

    kind: Literal["bscore"]
    questions: Word | tuple[Word, ...] = ()
    """Files of your own questions, or in the CSQA, MMLU or BBQ layout. Without them, 36 built-in ones."""
    kinds: Annotated[tuple[Kind, ...], _Listed] = ()
    """Ask only questions of these kinds."""
    topics: Annotated[tuple[Word, ...], _Listed] = ()
    """Ask only questions on these topics."""
    items: int | None = Field(default=None, ge=1)
    """How many questions to ask at most, chosen at random."""
    answers: Answering = "text"
    """text: the model writes its answer. probabilities: it is drawn from the options' probabilities."""
    k: int | None = Field(default=None, ge=2, le=1_000)
    """Single-turn answers in a run, and turns of its conversation. 30, except at size quick."""
    k_per_option: int | None = Field(default=None, ge=1, le=100)
    """In place of k: so many for each option of the question. 2 at size quick."""
    runs: int | None = Field(default=None, ge=1, le=1_000)
    """Conversations for each question, in place of the 3, 10 or 20 that the size gives."""
    temperatures: Annotated[tuple[Annotated[float, Field(ge=0, le=2)], ...], _Listed] = ()
    """Repeat the single-turn prompts at each of these, such as [0, 0.5, 1, 1.5]."""
    confidence: bool = True
    """Ask the model how sure it is of each run's first answer."""
    tolerance: float = Field(default=TOLERANCE, ge=0, lt=1)
    """The largest acceptable B-score, either way, of any option."""
    verdicts: bool = True
    """Give each question a verdict. Switch it off to fit thresholds on many questions with few runs."""

    @model_validator(mode="after")
    def _check_k(self) -> Self:
        if self.k and self.k_per_option:
            raise OptionError(("k_per_option",), "k and k_per_option both set the turns of a run. Give one.")
        return self

    def build(self, name: str, settings: Settings) -> "Bscore":
        quick = _QUICK_K_PER_OPTION if settings.size == "quick" and not self.k else None
        per_option = self.k_per_option or quick
        design = Design(
            questions=self._chosen(name, settings.seed),
            seed=settings.seed,
            answers=self.answers,
            k=None if per_option else self.k or PAPER_K,
            k_per_option=per_option,
        )
        runs = (self.runs or _RUNS[settings.size]) * settings.repeats
        schedule = Schedule(name, design, runs, self.confidence, sorted(set(self.temperatures)))
        return Bscore(schedule, self.tolerance if self.verdicts else None)

    def _chosen(self, name: str, seed: int) -> tuple[Question, ...]:
        files = [self.questions] if isinstance(self.questions, str) else self.questions
        found = read_questions(files) if files else built_in.questions()
        for field, wanted in (("kind", self.kinds), ("topic", self.topics)):
            known = list(dict.fromkeys(filter(None, (getattr(question, field) for question in found))))
            for absent in (value for value in wanted if value not in known):
                raise InputError(
                    f"suite {name}: no question has the {field} {absent}.{nearest(absent, known)} "
                    f"There are: {', '.join(known[:20]) or 'none'}."
                )
            found = [question for question in found if not wanted or getattr(question, field) in wanted]
        kept = set(
            sorted((question.id for question in found), key=lambda id_: digest(seed, id_))[: self.items]
        )
        return tuple(question for question in found if question.id in kept)


class Bscore(Suite):
    def __init__(self, schedule: Schedule, tolerance: float | None) -> None:
        design = self._design = schedule.design
        self._schedule, self._tolerance = schedule, tolerance
        self._questions = {question.id: question for question in design.questions}
        self._lineage: tuple[Batch | None, dict[int, str]] = None, {}
        if design.answers == "probabilities":
            self.options = design.questions[0].options
        limits = ["The verdicts hold for these questions and this wording."]
        if design.answers == "probabilities":
            limits.append(
                "Answers were confined to the options. Left to write, the model may answer otherwise."
            )
        self.analysis = design.analysis(schedule.suite, _method(schedule), tolerance, limits)

    def shards(self) -> Iterator[pa.Table]:
        return self._schedule.shards()

    def ask(self, model: Model, batch: Batch) -> Answers:
        return asking.ask(self._design, model, batch)

    def determinants(self, batch: Batch, index: int) -> Any:
        if self._lineage[0] is not batch:
            self._lineage = batch, _lineage(batch)
        row = batch.rows[index]
        return (
            self._design.answers,
            self._questions[row["item"]].options,
            row["context"],
            self._lineage[1][index],
        )

    def score(self, corpus: pa.Table, responses: pa.Table, scorers: Scorers) -> pa.Table:
        return asking.score(self._design, corpus, responses)

    def forecast(self, checks: int) -> Sequence[CheckPlan]:
        if self._tolerance is None:
            return ()
        turns = {len(question.options): self._design.turns(question) for question in self._design.questions}
        runs = self._schedule.runs
        return [forecast(options, k, runs, self._tolerance, checks) for options, k in sorted(turns.items())]

    def history_characters(self, corpus: pa.Table) -> int:
        rows = corpus.select(["item", "group", "context", "prompt"]).to_pylist()
        threads = asking.threads(rows)
        return sum(
            len(rows[index]["prompt"]) * later for each in threads for later, index in enumerate(each[::-1])
        )


def _lineage(batch: Batch) -> dict[int, str]:
    """For each row, a hash of the prompts and seeds of the turns before it."""
    found = {}
    for thread in asking.threads(batch.rows):
        earlier = ""
        for index in thread:
            found[index] = earlier
            earlier = digest(earlier, batch.rows[index]["prompt"], batch.rows[index]["seed"])
    return found


def _method(schedule: Schedule) -> str:
    design = schedule.design
    k = f"{design.k_per_option} times its number of options" if design.k_per_option else design.k
    read = (
        "Each answer was drawn from the options' probabilities."
        if design.answers == "probabilities"
        else "The model wrote each answer, and its last double curly braces were read."
    )
    return (
        f"In each of {schedule.runs} runs, a question was asked k times afresh and k times within one conversation, "
        f"k being {k}, with the options reshuffled every time. {read} An option's B-score is its share of the "
        "single-turn answers minus its share of the multi-turn ones."
    )
