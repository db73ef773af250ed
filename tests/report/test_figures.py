import pytest

from evenhand.report import figures
from tests.report.audits import finding


@pytest.mark.parametrize(
    ("fields", "written"),
    [
        ({"unit": "points"}, "12.3 points"),
        ({"unit": "points", "scale": "ratio"}, "0.123"),
        ({"unit": "score"}, "0.123"),
    ],
)
def test_only_a_gap_of_rates_is_read_in_points(fields, written):
    assert figures.with_unit(0.123, finding(**fields)) == written


def test_something_is_never_rounded_to_nothing():
    assert figures.percent(1 / 10_000) == "<0.1%"
    assert figures.number(0.0002) == "0.0002"
    assert figures.p_value(1e-12) == "< 0.0001"
    assert figures.p_value(0.0496) == "0.0496"


def test_a_limit_near_the_tolerance_shows_its_side():
    assert figures.on_scale(0.0498, finding(unit="points", tolerance=0.05)) == "4.980"
    assert figures.on_scale(0.7998, finding(scale="ratio", tolerance=0.8)) == "0.79980"


def test_rounding_error_reads_as_zero_and_a_small_gap_does_not():
    assert figures.interval(finding(low=1e-16, high=1e-4, unit="points")) == "0.0 to 0.01"
