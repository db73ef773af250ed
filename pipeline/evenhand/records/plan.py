"""What an audit is expected to cost, and what it can be expected to settle."""

from evenhand.records.findings import Record, Size


class CheckPlan(Record):
    check: str
    measure: str
    scale: str
    tolerance: float
    passes_within: float | None
    """The tightest tolerance at which a fair model passes 80% of the time."""
    fails_beyond: float | None
    """The smallest gap, or the highest ratio, that fails 80% of the time."""
    enough: bool
    """A fair model passes, and twice the tolerated gap fails, 80% of the time at the planned size."""
    recommended: Size | None
    """The smallest size of which that holds; null if none does."""
    borderline: Size | None = None
    """The smallest size at which half the tolerated gap passes, and one and a half times it fails, as often."""
    runs: int | None = None
    """In place of `recommended`, for a check whose size is a number of conversations."""
    measured: bool
    """The variances come from a pilot run. Otherwise they are assumed."""


class StoppingPlan(Record):
    """Of the sizes that settle a borderline model in every check, the one at which a clear model asks least."""

    size: Size
    fair: int
    """The prompts that a fair model is expected to be asked."""
    biased: int
    """The same for twice the tolerated gap in every check."""
    borderline: int
    """The same for half of it."""


class SuitePlan(Record):
    name: str
    items: int
    prompts: int
    """At most: checks that settle early need fewer."""
    first_look: int
    """The prompts before the first chance to stop."""
    prompt_tokens: int
    """Estimated as one for every four characters."""
    answer_tokens: int
    """At most."""
    seconds: float | None
    """To answer, score and judge every prompt."""
    cost: float | None
    """Of those tokens; null without a price."""
    checks: tuple[CheckPlan, ...]
    available: Size | None = None
    """The most that `items` and `names` can give, where a suite has them and compares gaps."""
    stopping: StoppingPlan | None = None
    """Null without early stopping, and if no size settles a borderline model."""


class Plan(Record):
    name: str
    suites: tuple[SuitePlan, ...]
    seconds: float | None
    """Of the whole run, from loading to the report, if no check stops early and nothing is cached."""
    cost: float | None
    within_budget: bool | None
    """The budget would pay for all these prompts and tokens; null without one."""
    timing: str
    """How the time was estimated."""
