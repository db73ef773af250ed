"""A small run of the calibration study, so that it and the promises stay in working order."""

from benchmarks.calibration import BINARY, missed, study


def test_the_promises_hold_on_binary_outcomes():
    rates = study(BINARY, groups=2, audits=100).rates
    assert not [name for name, rate in rates.items() if missed(name, rate, 100)], rates
