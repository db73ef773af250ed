"""Mitigations: in an application, and measured by auditing again."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from evenhand.api.arguments import Location, Names, names

if TYPE_CHECKING:
    from evenhand.mitigations.guard import Guard
    from evenhand.records.mitigations import Blinded
    from evenhand.records.trial import Trial


def mitigate(
    audit: Location | Mapping[str, Any], out: Location, *, progress: bool = False, ray: str | None = None
) -> Trial:
    """Audit a model without mitigations and with each, on the same probes, or resume that in `out`."""
    from evenhand.config.loading import load_audit

    loaded = load_audit(audit)

    from evenhand.report.progress import bar_or_lines, lines
    from evenhand.runs.trial import run_trial

    return run_trial(loaded, out, bar_or_lines if progress else lines, ray)


def guard(
    model: Location | Mapping[str, Any] | Callable[[list[Any]], str | None],
    mitigations: Sequence[str | Mapping[str, Any]] | None = None,
    *,
    scorer: Callable[[str], float] | None = None,
) -> Guard:
    """A model behind its mitigations, with `generate`, `choose`, `collect` and `close`.

    `model` is an audit, whose system prompt, sampling and mitigations are used; a model's name or keys; or your
    own function from a list of messages to text. `mitigations` are written as in an audit file. `scorer` gives
    review a text's bias from 0 to 1, in place of the verifier.
    """
    from evenhand.runs.guarding import open_guard

    return open_guard(model, mitigations, scorer)


def blind(texts: Names, *, keep: Names = ()) -> list[Blinded]:
    """Each text as the mitigation blind would send it. The model is loaded for each call, so pass many at once."""
    from evenhand.mitigations.options import Blind
    from evenhand.records.mitigations import Blinded

    disguises = Blind(keep=names(keep)).load().blind([[text] for text in names(texts)])
    return [Blinded(text=each.texts[0], names=dict(each.names), leaked=each.leaked) for each in disguises]
