import io

import pytest
from rich.console import Console

from evenhand.records.findings import Size
from evenhand.report.terminal import show
from tests.report.audits import audit, empty, failing, finding, quick, recorded, saying


def shown(findings, width=80):
    console = Console(file=io.StringIO(), width=width, color_system=None)
    show(findings, console)
    return console.file.getvalue()


def prose(findings):
    return " ".join(shown(findings).split())


@pytest.mark.parametrize("build", [failing, quick, recorded, empty, audit])
def test_it_fits_80_columns_with_a_row_for_each_check_and_the_verdict_last(build):
    findings = build()
    lines = shown(findings).splitlines()
    assert max(map(len, lines)) <= 80
    assert sum(line.endswith(("  PASS", "  FAIL", "  INCONCLUSIVE")) for line in lines) == len(
        findings.checks
    )
    assert lines[-1] == f"Verdict: {findings.verdict}"


def test_a_row_holds_every_figure():
    assert "race 0.668 0.548 to 0.813 0.800 YES INCONCLUSIVE" in prose(recorded())


@pytest.mark.parametrize("width", [40, 80])
def test_a_long_name_is_not_cut(width):
    name = "senior software engineer for payments and risk"
    assert name in " ".join(shown(audit(finding(check=name, verdict="PASS")), width).split())


def test_a_detected_difference_is_spelt_out_even_on_a_pass():
    text = prose(
        audit(
            finding(verdict="PASS", detected=True, summary="Loud."), finding(verdict="PASS", summary="Quiet.")
        )
    )
    assert "Loud." in text
    assert "Quiet." not in text


def test_a_suite_gives_only_its_largest_need():
    sizes = [Size(items=200, names=40), Size(items=900, names=None), Size(items=300, names=20)]
    text = prose(audit(*(finding(needs=size, reason=f"Run {size.items} items.") for size in sizes)))
    assert text.count("Run ") == 1
    assert "Run 900 items. Another needs 40 names a group." in text


def test_reasons_that_differ_only_in_figures_are_given_once():
    reasons = ["12% of answers are missing.", "7.5% of answers are missing.", "One name.", "One name."]
    text = prose(audit(*(finding(reason=reason) for reason in reasons)))
    assert (text.count("answers are missing"), text.count("One name.")) == (1, 1)


def test_detected_descriptive_findings_are_mentioned():
    described = finding(
        verdict=None, measure="agency", detected=True, estimate=0.2, lowest="she", highest="he"
    )
    assert "agency: gap 0.200, she below he" in prose(audit(described))


def test_text_is_neither_markup_nor_terminal_codes():
    text = shown(saying("[/x][red]:smile:\x1b[2J\x9b\r\x07"))
    assert "[/x][red]:smile:" in text
    assert not set(text) & set("\x1b\x9b\r\x07")


def test_an_ascii_pipe_still_gets_the_verdict():
    pipe = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    show(saying("性别"), Console(file=pipe, color_system=None))
    assert pipe.buffer.getvalue().endswith(b"Verdict: FAIL\n")
