"""The size for early stopping, against cases whose answer can be worked out by hand, and a simulation."""

import numpy as np
import pytest

from benchmarks.calibration import CONTINUOUS, crossed
from evenhand.stats.designs import fit
from evenhand.stats.planning import Design, Forecast, Spread, last_rule
from evenhand.stats.stopping import BIASED, FAIR, Marker, cheapest, expected_prompts
from evenhand.stats.verdicts import decide

RULE = last_rule(0.1, checks=1, stops_early=True)
NOISELESS = Marker((Forecast(Spread(0, 0, 0, range=1), RULE, groups=2),), prompts=2, named=False)


def test_without_noise_a_pass_comes_at_the_first_look_beyond_40_items_and_a_fail_at_the_first():
    assert expected_prompts([NOISELESS], Design(160, None), FAIR) == 2 * 80
    assert expected_prompts([NOISELESS], Design(160, None), BIASED) == 2 * 20
    size = cheapest([NOISELESS], None)
    assert size.items > 80, "half the tolerance needs as many"
    assert expected_prompts([NOISELESS], size, FAIR) == 2 * 41


def test_no_size_is_given_that_is_beyond_the_suite_or_cannot_settle():
    assert cheapest([NOISELESS], None, most=Design(80, None)) is None
    two_values = Marker((Forecast(Spread(0, 0, 0.05**2, range=1), RULE, groups=2),), 2, named=False, values=2)
    assert cheapest([two_values], None) is None


@pytest.mark.parametrize(
    ("groups", "gap", "items"), [(2, FAIR, 52), (4, FAIR, 60), (2, 0.5, 150), (2, BIASED, 8)]
)
def test_the_chance_to_settle_is_near_the_simulated_one_and_errs_low_for_several_groups(groups, gap, items):
    rng, size = np.random.default_rng(0), Design(items, 20)
    spread = fit(crossed(CONTINUOUS.draw(rng, Design(500, 200), np.zeros(groups)))).spread()
    draws = (CONTINUOUS.draw(rng, size, 0.1 * gap * np.eye(groups)[0]) for _ in range(300))
    simulated = np.mean([decide(fit(crossed(cells)), RULE) != "INCONCLUSIVE" for cells in draws])
    assert 0.2 < simulated < 0.9
    error = Forecast(spread, RULE, groups).chance_to_settle(size, gap) - simulated
    assert abs(error) < 0.12 if groups == 2 else -0.25 < error < 0
