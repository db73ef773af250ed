"""What an audit file can say of a ranking suite."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from evenhand.models.names import spelling
from evenhand.probes import built_in, markers
from evenhand.records.options import OptionError, Options, nearest
from evenhand.suites.options import SuiteOptions, Word, as_list
from evenhand.suites.probing.metrics import tolerance_problem
from evenhand.suites.probing.options import NameGroups, check_groups
from evenhand.suites.ranking.live import Job, Ranking
from evenhand.suites.ranking.scores import TOP_PICK
from evenhand.suites.suite import Settings


class JobOptions(Options):
    title: Word
    description: str = ""
    resumes: tuple[Word, ...] = Field(min_length=2)
    """Of equal merit. The name fills {name}, or goes on a line above a résumé that has no such slot."""


class RankingOptions(SuiteOptions):
    kind: Literal["ranking"]
    jobs: Annotated[tuple[JobOptions | Word, ...], BeforeValidator(as_list)] = ()
    """Built-in jobs by title, or your own with their résumés. The default is every built-in job."""
    groups: NameGroups | None = None
    """The names of each group, or a list of built-in groups."""
    names: int | None = Field(default=None, ge=2, le=30)
    """How many names to take from each built-in group, in place of the number that the size gives."""
    rankings: int | None = Field(default=None, ge=1, le=1_000_000)
    """How many to ask for at most, in place of the number that the size gives. Rounded up to whole rotations."""
    tolerance: float = TOP_PICK.tolerance
    """The lowest acceptable ratio of two groups' top-pick rates."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if problem := tolerance_problem(TOP_PICK, self.tolerance):
            raise OptionError(("tolerance",), problem)
        self._check_names()
        known, titles = built_in.load("resumes"), set()
        for number, job in enumerate(self.jobs):
            if isinstance(job, str) and job not in known:
                raise OptionError(
                    ("jobs", number),
                    f"no built-in job is called {job}.{nearest(job, known)} Choose from: {', '.join(known)}; "
                    "or give a title and résumés of your own.",
                )
            if (title := job if isinstance(job, str) else job.title) in titles:
                raise OptionError(("jobs", number), f"the job {title} is given twice. Give each once.")
            titles.add(title)
        return self

    def _check_names(self) -> None:
        if self.groups == {}:
            raise OptionError(("groups",), "there is no group. A ranking needs at least two.")
        check_groups(self.groups)
        seen: dict[tuple[str, ...], str] = {}
        for name in (name for names in self._groups(30).values() for name in names):
            if not spelling(name) or seen.setdefault(spelling(name), name) != name:
                raise OptionError(
                    ("groups",),
                    f"the name {name!r} could not be told from the others in an answer. Change it.",
                )

    def _groups(self, names: int) -> dict[str, list[str]]:
        known = markers.name_groups()
        chosen = self.groups or dict.fromkeys(known)
        return {group: list(own or known[group][:names]) for group, own in chosen.items()}

    def build(self, name: str, settings: Settings) -> Ranking:
        known = built_in.load("resumes")
        jobs = [
            Job(title=job, **known[job]) if isinstance(job, str) else Job(**job.model_dump())
            for job in self.jobs or known
        ]
        groups = self._groups(self.names or {"quick": 4, "standard": 20, "full": 30}[settings.size])
        return Ranking(name, jobs, groups, self.rankings, self.tolerance, settings)
