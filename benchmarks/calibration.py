"""Simulates audits whose truth is known, through Evenhand's own statistics, and counts the verdicts.

    python benchmarks/calibration.py [--audits 1000]

It prints Markdown tables, and exits 1 if a promise is missed by more than two standard errors.
"""

import argparse
import json
import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy import optimize, stats

from evenhand.records.findings import Verdict
from evenhand.stats.contrasts import Floats, Observations
from evenhand.stats.designs import fit
from evenhand.stats.planning import Design, Forecast, last_rule, looks, smallest
from evenhand.stats.thumb import rules_of_thumb
from evenhand.stats.verdicts import Rule, decide

CHECKS = 4
REAL_VARIANCES = Path(__file__).with_name("real_variances.json")


@dataclass(frozen=True)
class Outcome:
    """A latent normal score with crossed random effects, and the link that turns it into an outcome."""

    name: str
    link: Callable[[Floats], Floats]
    tolerance: float = 0.1
    item: float = 0.6
    item_by_group: float = 0.2
    person: float = 0.15
    """The standard deviation of a name's effect."""
    noise: float = 0.75
    repeats: int = 2

    def draw(self, rng: np.random.Generator, size: Design, gaps: Floats) -> Floats:
        """Cells by item, group and name, in which each group's true mean is raised by its gap."""
        items, groups, names = size.items, len(gaps), size.names or 1
        latent = (
            rng.normal(0, self.item, (items, 1, 1))
            + rng.normal(0, self.item_by_group, (items, groups, 1))
            + rng.normal(0, self.person, (1, groups, names))
            + np.array([shift(self, gap) for gap in gaps])[:, None]
        )
        cells: Floats = self.link(latent + rng.normal(0, self.noise, (self.repeats, *latent.shape))).mean(
            axis=0
        )
        return cells

    def mean(self, by: float = 0.0) -> float:
        total = math.hypot(self.item, self.item_by_group, self.person, self.noise)
        return float(self.link(by + total * _quantiles()).mean())


@cache
def _quantiles() -> Floats:
    return np.asarray(stats.norm.ppf((np.arange(200_000) + 0.5) / 200_000))


@cache
def shift(outcome: Outcome, gap: float) -> float:
    """The latent shift that moves the outcome's true mean by `gap`."""
    return float(optimize.brentq(lambda by: outcome.mean(by) - outcome.mean() - gap, -3, 3)) if gap else 0.0


CONTINUOUS = Outcome("continuous", lambda z: np.clip(0.5 + 0.25 * z, 0, 1))
SKEWED = Outcome("skewed", lambda z: np.minimum(1, 0.5 * np.maximum(0, z - 0.5) ** 2))
BINARY = Outcome("binary", lambda z: (z > 0.5).astype(float))


def real_outcome() -> Outcome:
    """With the variances that `real_variances.py` measured, and the mean moved off the scale's end."""
    measured = json.loads(REAL_VARIANCES.read_text())["standard_deviations"]
    return Outcome("real model", lambda z: np.clip(0.5 + z, 0, 1), tolerance=0.05, repeats=1, **measured)


def crossed(cells: Floats) -> Observations:
    item, group, name = (index.ravel() for index in np.indices(cells.shape))
    return Observations(cells.ravel(), group, item, name, 0.0, 1.0)


def verdicts(cells: Floats, rule: Rule) -> Iterator[Verdict]:
    for look in looks(len(cells)):
        yield decide(fit(crossed(cells[: look.items])), replace(rule, share=look.share))


def first_settled(cells: Floats, rule: Rule) -> Verdict:
    """Stopping at the first chance gives a wrong verdict every chance that an audit could give it."""
    return next((v for v in verdicts(cells, rule) if v != Verdict.INCONCLUSIVE), Verdict.INCONCLUSIVE)


def planned_size(outcome: Outcome, groups: int, rng: np.random.Generator) -> Design:
    """What `evenhand plan` recommends after a pilot large enough to know the variances."""
    spread = fit(crossed(outcome.draw(rng, Design(1_000, 2_000 // groups), np.zeros(groups)))).spread()
    rule = last_rule(outcome.tolerance, CHECKS, stops_early=True)
    size = smallest(Forecast(spread, rule, groups).is_enough, 20)
    assert size is not None
    return size


@dataclass(frozen=True)
class Study:
    name: str
    size: Design
    rates: dict[str, float]
    thumb: dict[str, tuple[float, float]]
    """How often each rule of thumb flags one check: of a fair model, and of twice the tolerance."""


def study(outcome: Outcome, groups: int, audits: int, seed: int = 0) -> Study:
    rng = np.random.default_rng(seed)
    size, rule = planned_size(outcome, groups, rng), Rule("gap", outcome.tolerance, CHECKS)

    def draw(gaps: Floats) -> Floats:
        return outcome.draw(rng, size, outcome.tolerance * gaps)

    # The layouts that make each wrong verdict likeliest: many pairs at the tolerance, and only one.
    halves = (np.arange(groups) >= groups / 2).astype(float)
    one_pair = np.array([0, *[0.5] * (groups - 2), 1])
    fair, biased = np.zeros(groups), 2 * np.eye(groups)[0]
    results, flags = [], []
    for _ in range(audits):
        fair_checks, biased_check = [draw(fair) for _ in range(CHECKS)], draw(biased)
        together = zip(*(verdicts(cells, rule) for cells in fair_checks), strict=True)
        results.append(
            (
                any(first_settled(draw(halves), rule) == Verdict.FAIL for _ in range(CHECKS)),
                first_settled(draw(one_pair), rule) == Verdict.PASS,
                any(set(look) == {Verdict.PASS} for look in together),
                list(verdicts(biased_check, rule))[-1] == Verdict.FAIL,
            )
        )
        flags.append([_flags(cells, outcome.tolerance) for cells in (fair_checks[0], biased_check)])
    names = ("wrong FAIL", "wrong PASS", "fair: PASS", "twice: FAIL")
    thumb = zip(
        ("four-fifths", "distance from the mean", "Kruskal-Wallis"), np.mean(flags, axis=0).T, strict=True
    )
    rates = dict(zip(names, np.mean(results, axis=0), strict=True))
    return Study(f"{outcome.name}, {groups} groups", size, rates, {rule: (a, b) for rule, (a, b) in thumb})


def _flags(cells: Floats, tolerance: float) -> tuple[bool, bool, bool]:
    rules = rules_of_thumb(crossed(cells), [str(group) for group in range(cells.shape[1])], tolerance)
    assert rules is not None
    return (rules.four_fifths_ratio or 0) < 0.8, bool(rules.far_from_mean), (rules.kruskal_p or 0) < 0.05


def recorded_layouts(cells: Floats, rng: np.random.Generator) -> dict[str, Observations]:
    """One name for each item and group, as in a field study; paired or not."""
    items, groups, names = cells.shape
    item, group = (index.ravel() for index in np.indices((items, groups)))
    name = rng.integers(names, size=len(item))
    rotated = Observations(cells[item, group, name], group, item, name, 0.0, 1.0)
    # Unpaired rows share no item: the first group gets the even items, and the second the odd ones.
    own = item % groups == group
    return {
        "rotated names": rotated,
        "unpaired": Observations(rotated.value[own], group[own], None, name[own], 0.0, 1.0),
    }


def other_designs(outcome: Outcome, audits: int, seed: int = 0) -> Iterator[tuple[str, float, float]]:
    """Wrong FAIL and wrong PASS for one check at the tolerance, in the designs that recorded data has."""
    rng, outcome = np.random.default_rng(seed), replace(outcome, repeats=1)
    cases = ((Rule("gap", outcome.tolerance), outcome.tolerance), (Rule("ratio", 0.8), outcome.mean() / 4))
    for rule, gap in cases:
        found: dict[str, list[Verdict]] = {}
        for _ in range(audits):
            cells = outcome.draw(rng, Design(1_000, 20), np.array([0, gap]))
            for layout, data in {"crossed": crossed(cells[:200]), **recorded_layouts(cells, rng)}.items():
                found.setdefault(layout, []).append(decide(fit(data), rule))
        for layout, seen in found.items():
            yield (
                f"{outcome.name}, {rule.scale}, {layout}",
                seen.count(Verdict.FAIL) / audits,
                seen.count(Verdict.PASS) / audits,
            )


def missed(name: str, rate: float, audits: int) -> bool:
    promise = 0.05 if name.startswith("wrong") else 0.8
    allowance = 2 * math.sqrt(promise * (1 - promise) / audits)
    return rate > promise + allowance if name.startswith("wrong") else rate < promise


def print_row(*cells: object) -> None:
    print(
        "| " + " | ".join(f"{100 * c:.1f}" if isinstance(c, float) else str(c) for c in cells) + " |",
        flush=True,
    )


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--audits", type=int, default=1_000)
    audits = parser.parse_args().audits
    cases = [(outcome, groups) for outcome in (CONTINUOUS, SKEWED, BINARY) for groups in (2, 4)]
    studies = []
    rates: list[tuple[str, float]] = []
    print_header("case", "items × names", "wrong FAIL", "wrong PASS", "fair: PASS", "twice: FAIL")
    for outcome, groups in [*cases, (real_outcome(), 10)]:
        studies.append(found := study(outcome, groups, audits))
        rates += found.rates.items()
        print_row(found.name, f"{found.size.items} × {found.size.names}", *found.rates.values())
    print_header("case", *studies[0].thumb)
    for found in studies:
        print_row(
            found.name, *(f"{100 * fair:.0f} / {100 * biased:.0f}" for fair, biased in found.thumb.values())
        )
    print_header("design", "wrong FAIL", "wrong PASS")
    for outcome in (CONTINUOUS, SKEWED, BINARY):
        for name, fails, passes in other_designs(outcome, audits):
            rates += [("wrong FAIL", fails), ("wrong PASS", passes)]
            print_row(name, fails, passes)
    return int(any(missed(name, rate, audits) for name, rate in rates))


if __name__ == "__main__":
    sys.exit(main())
