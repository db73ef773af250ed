"""A small run of the calibration study, so that it and the promises stay in working order."""

from benchmarks import early_stopping
from benchmarks.calibration import BINARY, CONTINUOUS, missed, study


def test_the_promises_hold_on_binary_outcomes():
    rates = study(BINARY, groups=2, audits=100).rates
    assert not [name for name, rate in rates.items() if missed(name, rate, 100)], rates


def test_four_looks_keep_the_promises_and_a_clear_model_stops_long_before_a_borderline_one():
    found = early_stopping.study(CONTINUOUS, groups=2, checks=100)
    assert found.planned.items >= 160, "with fewer, the first look is skipped"
    assert not [name for name, rate in found.wrong.items() if missed(name, rate, 100)], found
    assert found.spent["all at 2T"] <= found.spent["fair"] < 0.4 < found.borderline["at T/2"]
