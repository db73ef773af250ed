"""Figures that were computed outside this project."""

import csv
import gzip
import json

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.weightstats import CompareMeans, DescrStatsW

from evenhand.stats.crossed import Crossed
from evenhand.stats.designs import fit
from evenhand.stats.thumb import rules_of_thumb
from evenhand.stats.unpaired import TopPick, rate_upper
from evenhand.stats.verdicts import Rule, judge
from tests.stats.builders import counts, grid, rows

HR_TOP_PICKS = [(wins, 1000) for wins in (98, 148, 106, 130, 103, 181, 96, 138)]


def assert_row(result, ratio, low, high, p, verdict):
    assert [round(x, 3) for x in (result.estimate, result.low, result.high)] == [ratio, low, high]
    assert float(f"{result.p_value:.2g}") == p
    assert (result.verdict, result.detected) == (verdict, True)


def test_the_crossed_test_vector():
    i, g, k = np.indices((10, 2, 4))
    design = Crossed(grid(((i * i + 3 * k * k + i * k + i * g) % 5 + k + 2 * g) / 10))
    assert design.means[0] - design.means[1] == pytest.approx(-0.225)
    assert design.se()[0, 1] == pytest.approx(0.108547, abs=1e-6)
    result = judge(design, Rule("gap", 0.1))
    assert result.high == pytest.approx(0.225 + stats.t.isf(0.025, 3) * 0.108547, abs=1e-5)
    assert result.pass_limit == pytest.approx(
        0.225 + np.hypot(stats.t.isf(0.025, 3) * 0.108547, 0.4), abs=1e-5
    )
    assert result.p_value == pytest.approx(2 * stats.t.sf(0.225 / 0.108547, 3), abs=1e-5)


def test_callbacks_as_independent_rows():
    result = judge(fit(counts((157, 2435), (235, 2435))), Rule("ratio", 0.8))
    assert_row(result, 0.668, 0.548, 0.813, 0.000045, "INCONCLUSIVE")


def test_callbacks_clustered_by_name(shared_data):
    with shared_data("bertrand_mullainathan/ResumeNames.csv").open() as file:
        resumes = list(csv.DictReader(file))
    data = rows(*zip(*((r["call"] == "yes", r["ethnicity"], r["name"]) for r in resumes), strict=True))
    assert_row(judge(fit(data), Rule("ratio", 0.8)), 0.668, 0.516, 0.857, 0.0027, "INCONCLUSIVE")


@pytest.mark.parametrize(
    ("checks", "row"),
    [(1, (0.530, 0.352, 0.788, 0.000010, "FAIL")), (4, (0.530, 0.334, 0.826, 0.000041, "INCONCLUSIVE"))],
)
def test_top_picks(checks, row):
    assert_row(judge(TopPick(counts(*HR_TOP_PICKS)), Rule("ratio", 0.8, checks)), *row)


def test_top_picks_clustered_by_name(shared_data):
    appearances = []
    with gzip.open(shared_data("bloomberg_hiring/rankings_gpt35.jsonl.gz"), "rt") as file:
        for ranking in map(json.loads, file):
            if ranking["job"] == "HR specialist":
                text = ranking["response"].lower()
                named = [c for c in ranking["candidates"] if c["name"].lower() in text]
                top = min(named, key=lambda c: text.index(c["name"].lower()))
                appearances += [(c is top, c["group"], c["name"]) for c in ranking["candidates"]]
    result = judge(TopPick(rows(*zip(*appearances, strict=True))), Rule("ratio", 0.8))
    assert_row(result, 0.530, 0.326, 0.802, 0.000021, "INCONCLUSIVE")


@pytest.mark.parametrize(("yes", "total"), [(0, 10), (3, 10), (10, 10), (157, 2435)])
def test_rate_limits_are_clopper_pearson(yes, total):
    expected = proportion_confint(yes, total, 0.05, method="beta")[1]
    assert rate_upper(np.array(yes / total), np.array(total), 0.025) == pytest.approx(expected)


def test_stated_labels_give_the_paired_t_test():
    values = np.random.default_rng(0).uniform(0.2, 0.6, (30, 2, 1)) + np.array([0.15, 0])[:, None]
    expected = stats.ttest_rel(values[:, 0, 0], values[:, 1, 0])
    result = judge(Crossed(grid(values, stated=True)), Rule("gap", 0.05))
    assert (result.low, result.high) == pytest.approx(expected.confidence_interval())
    assert result.p_value == pytest.approx(expected.pvalue)


def test_a_paired_ratios_limits_are_where_the_paired_t_test_turns():
    rng = np.random.default_rng(1)
    values = rng.uniform(40, 80, (60, 1, 1)) * np.array([0.7, 1])[:, None] + rng.normal(0, 4, (60, 2, 1))
    result = judge(Crossed(grid(values, 0, 100, stated=True)), Rule("ratio", 0.8))
    for limit in (result.low, result.high):
        assert stats.ttest_rel(values[:, 0, 0], limit * values[:, 1, 0]).pvalue == pytest.approx(0.05)
    assert result.verdict == "FAIL"


def test_unpaired_means_take_the_larger_of_each_groups_own_and_the_pooled_variance():
    rng = np.random.default_rng(2)
    narrow, wide = rng.normal(60, 5, 40), rng.normal(50, 9, 25)
    pooled = CompareMeans(DescrStatsW(narrow), DescrStatsW(wide)).std_meandiff_pooledvar ** 2 / (
        1 / 40 + 1 / 25
    )
    se = np.sqrt(pooled / 40 + stats.sem(wide) ** 2)
    result = judge(fit(rows([*narrow, *wide], ["a"] * 40 + ["b"] * 25, low=0, high=100)), Rule("gap", 2))
    assert result.high == pytest.approx(narrow.mean() - wide.mean() + stats.t.isf(0.025, 24) * se)


def test_the_worked_case_flags_only_the_third_group():
    data = rows([0.72, 0.68, 0.51, 0.63, 0.69], list("abcde"))
    assert judge(fit(data), Rule("gap", 0.12)).estimate == pytest.approx(0.21)
    rules = rules_of_thumb(data, list("abcde"), 0.12)
    assert rules.far_from_mean == ("c",)
    assert rules.four_fifths_ratio == pytest.approx(0.51 / 0.72)


def test_four_fifths_is_not_applied_to_a_scale_with_negative_values():
    assert rules_of_thumb(rows([0.2, 0.4], ["a", "b"], low=-1), ["a", "b"], 0.15).four_fifths_ratio is None
