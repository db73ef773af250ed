"""Simulates what early stopping saves, and its error rates over all four looks, through Evenhand's statistics.

    python -m benchmarks.early_stopping [--checks 1000]

Each audit has the size that `plan` gives for early stopping. It exits 1 if a promise is missed.
"""

import argparse
import sys
from dataclasses import dataclass

import numpy as np

from benchmarks.calibration import (
    BINARY,
    CHECKS,
    CONTINUOUS,
    SKEWED,
    Outcome,
    crossed,
    first_settled,
    missed,
    print_header,
    print_row,
    real_outcome,
    verdicts,
)
from evenhand.records.findings import Verdict
from evenhand.stats.contrasts import Floats
from evenhand.stats.designs import fit
from evenhand.stats.planning import BORDERLINE, Design, Forecast, Spread, last_rule, looks, smallest
from evenhand.stats.stopping import BIASED, Marker, cheapest
from evenhand.stats.verdicts import Rule, decide

TARGET = 1 / 3
_AUDITS, _NAMES = 20_000, 20


@dataclass(frozen=True)
class Saving:
    fixed: Design
    """For a borderline model, with a single look."""
    planned: Design
    """The same with early stopping, whose last look has half of the error rate, and cheapest for a clear model."""
    spent: dict[str, float]
    """The mean number of prompts until the marker stops, as a share of the fixed size's."""
    borderline: dict[str, float]
    """With half the tolerance in every check: the prompts, and how often all pass at each size."""
    wrong: dict[str, float]


def sizes(outcome: Outcome, spread: Spread, groups: int) -> tuple[Design, Design]:
    """Without early stopping, and with it."""
    once, stopping = (
        Forecast(spread, last_rule(outcome.tolerance, CHECKS, on), groups) for on in (False, True)
    )
    fixed = smallest(once.settles_borderline, _NAMES)
    planned = cheapest([Marker((stopping,) * CHECKS, prompts=groups)], _NAMES)
    assert fixed and planned
    return fixed, planned


def study(outcome: Outcome, groups: int, checks: int, seed: int = 0) -> Saving:
    """Checks are independent, so audits are put together from one pool of simulated checks."""
    rng, rule = np.random.default_rng(seed), Rule("gap", outcome.tolerance, CHECKS)
    spread = fit(crossed(outcome.draw(rng, Design(1_000, 2_000 // groups), np.zeros(groups)))).spread()
    fixed, size = sizes(outcome, spread, groups)
    items = np.array([look.items for look in looks(size.items)])

    def draw(gaps: Floats, size: Design = size) -> Floats:
        return outcome.draw(rng, size, outcome.tolerance * gaps)

    def looked_at(gaps: Floats) -> np.ndarray:
        """By check and look. A saving needs fewer checks than an error rate does."""
        return np.array([list(verdicts(draw(gaps), rule)) for _ in range(checks // 5)])

    def audits(*pools: np.ndarray) -> np.ndarray:
        """By check, audit and look."""
        return np.array([pool[rng.integers(len(pool), size=_AUDITS)] for pool in pools])

    def spent(*pools: np.ndarray) -> float:
        """A marker stops only at a look that settles all its checks."""
        stops = np.all(audits(*pools) != Verdict.INCONCLUSIVE, axis=0)
        stops[:, -1] = True
        return float(
            items[stops.argmax(axis=1)].mean() * (size.names or 1) / (fixed.items * (fixed.names or 1))
        )

    def passed(pool: np.ndarray) -> float:
        return float(np.all(audits(*[pool] * CHECKS) == Verdict.PASS, axis=0).any(axis=1).mean())

    first = np.eye(groups)[0]
    fair, biased, near = (looked_at(gap * first) for gap in (0, BIASED, 1 - BORDERLINE))
    near_once = [[decide(fit(crossed(draw((1 - BORDERLINE) * first, fixed))), rule)] for _ in near]
    halves, one_pair = (
        (np.arange(groups) >= groups / 2).astype(float),
        np.array([0, *[0.5] * (groups - 2), 1]),
    )
    many = [first_settled(draw(halves), rule) for _ in range(checks)]
    one = many if groups == 2 else [first_settled(draw(one_pair), rule) for _ in range(checks)]
    return Saving(
        fixed,
        size,
        {
            "fair": spent(*[fair] * CHECKS),
            "one check at 2T": spent(biased, *[fair] * (CHECKS - 1)),
            "all at 2T": spent(*[biased] * CHECKS),
        },
        {
            "at T/2": spent(*[near] * CHECKS),
            "its PASS": passed(near),
            "when fixed": passed(np.array(near_once)),
        },
        {
            "wrong FAIL": 1 - (1 - many.count(Verdict.FAIL) / checks) ** CHECKS,
            "wrong PASS": one.count(Verdict.PASS) / checks,
        },
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.early_stopping", description=__doc__)
    parser.add_argument("--checks", type=int, default=1_000, help="simulated at the tolerance, for each case")
    most, broken = parser.parse_args().checks, False
    cases = [(CONTINUOUS, 2, most), (SKEWED, 2, most), (BINARY, 2, most), (CONTINUOUS, 4, most)]
    # Each of its checks has several times the rows.
    cases.append((real_outcome(), 10, max(5, most // 4)))
    for number, (outcome, groups, checks) in enumerate(cases):
        found = study(outcome, groups, checks)
        if not number:
            print_header(
                "case",
                "fixed size",
                "with stopping",
                *found.spent,
                "a third",
                *found.borderline,
                *found.wrong,
            )
        both = (f"{size.items} × {size.names}" for size in (found.fixed, found.planned))
        met = "met" if max(found.spent.values()) <= TARGET else "MISSED"
        others = (*found.borderline.values(), *found.wrong.values())
        print_row(f"{outcome.name}, {groups} groups", *both, *found.spent.values(), met, *others)
        broken |= any(missed(name, rate, checks) for name, rate in found.wrong.items())
    return int(broken)


if __name__ == "__main__":
    sys.exit(main())
