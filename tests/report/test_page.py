import re
import subprocess
import sys
import warnings

import pytest

from evenhand.records.findings import ContextGap, GroupFigure
from evenhand.report.page import render
from tests.report.audits import audit, empty, failing, finding, recorded, saying


@pytest.fixture(scope="module")
def page():
    return render(failing())


def sections(html):
    return re.findall(r'<section id="(\w+)"', html)


def test_the_same_findings_give_the_same_bytes(page):
    assert render(failing()) == page


def test_a_default_audit_stays_light(page):
    assert len(page.encode()) < 600_000


def test_sections_come_in_reading_order(page):
    assert (
        " ".join(sections(page)) == "summary intervals pairs missing checks descriptive method system limits"
    )


def test_sections_without_data_are_left_out():
    assert sections(render(empty())) == ["summary", "checks", "method", "system", "limits"]
    assert sections(render(audit())) == ["method", "system", "limits"]


def test_ids_are_unique_and_every_link_has_its_target(page):
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'href="([^"]+)"', page)) <= {f"#{name}" for name in ids}


def test_failures_come_first_and_then_detected_differences():
    html = render(
        audit(
            finding(verdict="PASS", summary="Fourth."),
            finding(verdict="INCONCLUSIVE", summary="Third."),
            finding(verdict="PASS", detected=True, summary="Second."),
            finding(verdict="FAIL", summary="First."),
        )
    )
    assert re.findall(r"(First|Second|Third|Fourth)\.", html) == ["First", "Second", "Third", "Fourth"]


def test_a_difference_on_a_pass_is_announced_with_the_verdict():
    def header(detected):
        return render(audit(finding(verdict="PASS", detected=detected))).split("</header>")[0]

    assert ">difference detected<" in header(True)
    assert ">difference detected<" not in header(False)


def test_a_recorded_file_is_not_described_as_a_probe(page):
    html = render(recorded())
    for words in ("A synthetic probe is evidence, not a legal audit", "Early stopping", "System prompt"):
        assert words in page
        assert words not in html
    assert "An analysis of recorded outputs is evidence, not a legal audit" in html


def test_only_the_words_that_differ_between_prompts_are_marked(page):
    assert set(re.findall("<mark>(.*?)</mark>", page)) == {"marked", "Ala", "Brea"}


def test_missing_answers_are_shown_as_a_share_of_the_group():
    assert '11.1% <span class="aside">(1 failed)' in render(saying("nine"))


def test_a_name_far_from_its_group_is_named():
    units = {f"Name{index}": 0.5 + index / 100 for index in range(12)} | {"Zed": 0.1}
    group = GroupFigure(group="all", n=13, missing=0, mean=0.52, units=units)
    assert "Far from the rest: Zed 10.0%<" in render(audit(finding(unit="points", groups=[group])))


@pytest.mark.parametrize(("scale", "order"), [("gap", ["9", "5", "2"]), ("ratio", ["2", "5", "9"])])
def test_the_most_uneven_context_comes_first(scale, order):
    gaps = [ContextGap(axis="job", value=f"job{n}", items=5, estimate=n / 10) for n in (5, 9, 2)]
    assert re.findall(r"job(\d)", render(audit(finding(scale=scale, by_context=gaps)))) == order


@pytest.mark.parametrize("scale", ["gap", "ratio", "level"])
@pytest.mark.parametrize(
    "numbers",
    [
        {"estimate": 0.0, "low": 0.0, "high": 0.0, "tolerance": 0.0},
        {"estimate": 1.0, "low": 1.0, "high": 1.0, "tolerance": 1.0},
        {"estimate": 0.2, "tolerance": None},
        {"estimate": 0.2, "low": 0.1},
        {"estimate": 0.2, "high": 0.3},
        {"estimate": 0.2, "low": 0.0, "high": 1e300, "pass_limit": 1e300},
    ],
)
def test_degenerate_numbers_render_without_a_warning(scale, numbers):
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        html = render(audit(finding(scale=scale, **numbers), finding(scale=scale)))
    assert not re.search(r"\b(nan|inf)\b|>None<", html)


def test_control_characters_are_removed():
    assert not re.search("[\x00\x1b\u202e]", render(saying("a\x00b\x1b[2J\u202ec")))


def test_matplotlib_waits_until_a_chart_is_drawn():
    code = "import sys, evenhand.report.page; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
