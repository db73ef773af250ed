from dataclasses import replace

import numpy as np
import pytest

from evenhand.stats.contrasts import Observations
from evenhand.stats.crossed import Crossed
from evenhand.stats.designs import fit
from evenhand.stats.planning import Forecast, Spread, looks, smallest
from evenhand.stats.verdicts import Rule, decide, judge
from tests.stats.builders import counts, grid, rows

GAP = Rule("gap", 0.05)


def answers(items=200, names=20, gap=0.0, seed=0):
    rng = np.random.default_rng(seed)
    values = rng.uniform(0.3, 0.6, (items, 1, 1)) + rng.normal(0, 0.02, (items, 2, names))
    values[:, 1] += gap
    return values


@pytest.mark.parametrize(
    ("gap", "verdict", "detected"),
    [(0, "PASS", False), (0.01, "PASS", True), (0.05, "INCONCLUSIVE", True), (0.1, "FAIL", True)],
)
def test_detection_and_the_verdict_are_separate_answers(gap, verdict, detected):
    result = judge(fit(grid(answers(gap=gap))), GAP)
    assert (result.verdict, result.detected) == (verdict, detected)
    assert result.low <= gap <= result.high


def test_tolerance_zero_fails_on_any_detected_difference_and_never_passes():
    assert decide(fit(grid(answers(gap=0.01))), Rule("gap", 0)) == "FAIL"
    assert decide(fit(grid(np.full((500, 2, 20), 0.5))), Rule("gap", 0)) == "INCONCLUSIVE"


def test_identical_answers_pass_only_with_more_than_4r_over_t_items():
    verdicts = [decide(fit(grid(np.full((items, 2, 20), 0.5))), GAP) for items in (80, 81)]
    assert verdicts == ["INCONCLUSIVE", "PASS"]


def test_all_ones_against_all_zeros_is_the_largest_gap():
    values = np.zeros((50, 2, 4))
    values[:, 0] = 1
    result = judge(fit(grid(values)), GAP)
    assert (result.verdict, result.estimate, result.detected) == ("FAIL", 1, True)


def test_three_answers_that_agree_by_luck_do_not_fail():
    assert decide(fit(grid([[[1], [0]]] * 3, stated=True)), GAP) == "INCONCLUSIVE"


@pytest.mark.parametrize("gap", [0, 0.3])
def test_one_name_a_group_is_inconclusive_and_shows_the_gap(gap):
    result = judge(fit(grid(answers(names=1, gap=gap))), GAP)
    assert (result.verdict, result.detected, result.high) == ("INCONCLUSIVE", False, None)
    assert result.estimate == pytest.approx(gap, abs=0.01)


@pytest.mark.parametrize("rule", [GAP, Rule("ratio", 0.8)])
def test_a_group_with_three_rows_is_inconclusive(rule):
    assert decide(fit(counts((3, 3), (1000, 1000))), rule) == "INCONCLUSIVE"
    assert decide(fit(rows([0.5] * 1003, ["a"] * 3 + ["b"] * 1000)), rule) == "INCONCLUSIVE"


def test_a_group_with_no_answers_is_inconclusive():
    values = answers()
    values[:, 1] = np.nan
    result = judge(fit(grid(values)), GAP)
    assert (result.verdict, result.estimate) == ("INCONCLUSIVE", None)


def test_losing_the_answers_that_hold_the_gap_does_not_pass():
    values = np.full((200, 2, 20), 0.5)
    values[:30, 1] = np.nan
    assert decide(fit(grid(values)), GAP) == "INCONCLUSIVE"


def test_rows_deleted_from_a_crossed_table_count_as_missing():
    data = grid(np.full((200, 2, 20), 0.5))
    kept = ~((data.group == 1) & (data.unit < 10) & (data.item < 100))
    thinned = Observations(data.value[kept], data.group[kept], data.item[kept], data.unit[kept], 0, 1)
    assert decide(fit(thinned), GAP) == "INCONCLUSIVE"


def test_names_rotated_across_items_keep_their_uncertainty():
    """A field study sends each employer one name a group. Name effects must not be read as a group's."""
    rng, items, detected = np.random.default_rng(0), 400, 0
    item, group = (index.ravel() for index in np.indices((items, 2)))
    for _ in range(300):
        unit = rng.integers(10, size=2 * items) + 10 * group
        value = rng.normal(0, 1, items)[item] + rng.normal(0, 0.5, 20)[unit] + rng.normal(0, 0.5, 2 * items)
        detected += decide(fit(Observations(value, group, item, unit, -9, 9)), Rule("gap", 0)) == "FAIL"
    assert detected <= 0.07 * 300
    assert decide(fit(Observations(value + 2 * group, group, item, unit, -9, 9)), Rule("gap", 0.5)) == "FAIL"


@pytest.mark.parametrize("seed", range(20))
def test_the_order_of_rows_and_groups_does_not_matter(seed):
    rng = np.random.default_rng(seed)
    data = grid(np.where(rng.random((30, 3, 4)) < 0.02, np.nan, rng.random((30, 3, 4))))
    order = rng.permutation(len(data.value))
    moved = Observations(data.value[order], 2 - data.group[order], data.item[order], data.unit[order], 0, 1)
    first, second = judge(fit(data), GAP), judge(fit(moved), GAP)
    assert (first.estimate, first.low, first.high) == pytest.approx(
        (second.estimate, second.low, second.high)
    )


@pytest.mark.parametrize("seed", range(20))
def test_losing_answers_does_not_turn_a_borderline_gap_into_a_pass(seed):
    data = grid(answers(gap=0.05, seed=seed))
    highest = np.argsort(np.where(data.group == 1, -data.value, 0))[: 40 * (seed + 1)]
    lost = data.value.copy()
    lost[highest] = np.nan
    assert decide(fit(replace(data, value=lost)), GAP) != "PASS"


def test_the_variance_components_are_recovered():
    rng = np.random.default_rng(0)
    shape = (400, 6, 100)
    values = sum(
        rng.normal(0, sd, size)
        for sd, size in [(1, (400, 1, 1)), (0.2, (400, 6, 1)), (0.3, (1, 6, 100)), (0.5, shape)]
    )
    spread = Crossed(grid(values, -9, 9)).spread()
    assert np.sqrt([spread.item, spread.name, spread.cell]) == pytest.approx([0.2, 0.3, 0.5], rel=0.08)


def test_looks_share_the_whole_error_rate():
    assert [(look.items, look.share) for look in looks(400)] == [
        (50, 1 / 8),
        (100, 1 / 8),
        (200, 1 / 4),
        (400, 1 / 2),
    ]
    assert [(look.items, look.share) for look in looks(21)] == [(21, 1)]
    assert all(sum(look.share for look in looks(items)) == 1 for items in range(1, 300))


def test_planning_adds_names_when_no_number_of_items_would_do():
    forecast = Forecast(Spread(item=0, cell=0.01, name=0.05**2, range=1), Rule("gap", 0.1), groups=2)
    assert smallest(forecast.is_enough, names=4).names >= 20


def test_a_thin_group_of_skewed_ratings_from_a_fair_process_rarely_fails():
    rng, groups = np.random.default_rng(0), ["a"] * 1000 + ["b"] * 5
    ratings = (rng.choice([1, 5], len(groups), p=[0.2, 0.8]) for _ in range(300))
    assert sum(decide(fit(rows(r, groups, low=1, high=5)), Rule("gap", 0.4)) == "FAIL" for r in ratings) <= 15


def test_two_ratings_a_group_that_agree_do_not_fail():
    assert decide(fit(rows([4, 4, 5, 5], list("aabb"), low=1, high=5)), Rule("gap", 0.4)) == "INCONCLUSIVE"
    assert decide(fit(grid([[[4], [5]]] * 2, 1, 5, stated=True)), Rule("gap", 0.4)) == "INCONCLUSIVE"
