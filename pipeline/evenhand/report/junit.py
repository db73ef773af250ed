"""Checks as JUnit XML, for the test tab of a CI server."""

from collections.abc import Mapping
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from evenhand.records.findings import Finding, Findings, Verdict
from evenhand.report import figures
from evenhand.report.digest import grouped
from evenhand.report.text import one_line, printable

# INCONCLUSIVE is an error and not a skip, because CI servers show a skip as green.
_OUTCOME = {Verdict.FAIL: "failure", Verdict.INCONCLUSIVE: "error"}
_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def junit(findings: Findings, waived: Mapping[tuple[str, str, str], str] | None = None) -> str:
    """A test case for each check, in a test suite for each suite of the audit.

    `waived` has the terms of each waiver, by suite, check and measure.
    """
    audit, checks = one_line(findings.name), findings.checks
    root = Element("testsuites", name=audit)
    for name, members in grouped(checks, lambda check: one_line(check.suite)).items():
        suite = SubElement(root, "testsuite", name=name)
        suite.extend([_case(f"{audit}.{name}", check, waived or {}) for check in members])
    if findings.origin:
        for shown in root.iter("system-out"):
            shown.text = f"{shown.text}\n{one_line(str(findings.origin))}"
    if not checks:
        # A file with no test case reads as a success.
        case = SubElement(
            SubElement(root, "testsuite", name=audit), "testcase", classname=audit, name="audit"
        )
        SubElement(case, "error", type=Verdict.INCONCLUSIVE.value, message="No check carried a verdict.")
    for parent in (root, *root):
        for total, tag in _TOTALS.items():
            parent.set(total, str(len(parent.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _case(classname: str, check: Finding, waived: Mapping[tuple[str, str, str], str]) -> Element:
    case = Element("testcase", classname=classname, name=one_line(f"{check.check}: {check.measure}"))
    if terms := waived.get((check.suite, check.check, check.measure)):
        SubElement(case, "skipped", message=one_line(f"{check.verdict}, waived: {terms}"))
    elif check.verdict is not None and check.verdict in _OUTCOME:
        outcome = SubElement(case, _OUTCOME[check.verdict], type=check.verdict.value)
        outcome.set("message", one_line(check.summary))
        outcome.text = printable(check.reason)
    SubElement(case, "system-out").text = printable(
        f"{check.summary}\n"
        f"Estimate {figures.with_unit(check.estimate, check)} ({figures.scale_label(check)}); "
        f"95% interval {figures.interval(check)}; tolerance {figures.on_scale(check.tolerance, check)}; "
        f"difference detected: {figures.detected(check)}."
    )
    return case
