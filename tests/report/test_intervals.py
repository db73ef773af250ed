import re
import warnings
from xml.etree import ElementTree

import pytest

from evenhand.report.intervals import axis_span, panels
from tests.report.audits import finding


def chart(*checks):
    (panel,) = panels(checks)
    return ElementTree.fromstring(str(panel.chart))


def stroke(svg, colour):
    """The ends of the first line in a colour, in axis units, as a reader takes them from the ticks."""
    labels = [text for text in svg.iter("text") if re.fullmatch(r"[\d.]+", text.text)]
    (x0, v0), *_, (x1, v1) = [(float(text.get("x")), float(text.text)) for text in labels]
    path = next(path for path in svg.iter("path") if path.get("stroke") == colour)
    xs = map(float, re.findall(r"[ML] (\S+)", path.get("d")))
    return pytest.approx([v0 + (x - x0) * (v1 - v0) / (x1 - x0) for x in xs], abs=1e-4)


def test_a_gap_is_drawn_in_points_with_the_zone_below_the_tolerance():
    svg = chart(finding(verdict="FAIL", unit="points", estimate=0.12, low=0.08, high=0.16))
    assert stroke(svg, "#a3261c") == [8, 16]
    assert stroke(svg, "#d3e6d8") == [0, 5]


def test_a_ratio_has_its_zone_above_the_tolerance():
    svg = chart(finding(verdict="FAIL", scale="ratio", estimate=0.53, low=0.35, high=0.79, tolerance=0.8))
    assert stroke(svg, "#a3261c") == [0.35, 0.79]
    assert stroke(svg, "#d3e6d8") == [0.8, 1]


def test_a_huge_interval_is_clipped_with_an_arrow():
    narrow, huge = (finding(estimate=0.02, low=0.0, high=high) for high in (0.08, 40.0))
    assert axis_span([huge])[1] < 0.25
    assert len(list(chart(huge).find(".//g").iter("defs"))) > len(
        list(chart(narrow).find(".//g").iter("defs"))
    )


@pytest.mark.parametrize("label", ["$5 to $\\x{", "<b>&amp;", "性别 عمر"])
def test_labels_stay_text(label):
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        assert label in [text.text for text in chart(finding(check=label, estimate=0.1)).iter("text")]


def test_a_long_panel_is_cut_to_fit_a_sheet():
    checks = [finding(check=f"job {n}", estimate=0.1) for n in range(14)]
    assert [len(panel.checks) for panel in panels(checks)] == [12, 2]
