"""What the options of every kind of suite have in common."""

from abc import abstractmethod
from typing import Annotated, Any

from pydantic import StringConstraints

from evenhand.records.options import Options
from evenhand.suites.suite import Settings, Suite

Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class SuiteOptions(Options):
    kind: str
    """Each kind narrows this to a `Literal` of its own name."""
    name: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$")] | None = None
    """Tells two suites of one kind apart. It defaults to the kind."""

    @abstractmethod
    def build(self, name: str, settings: Settings) -> Suite: ...


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value
