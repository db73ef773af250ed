"""Checks as JUnit XML, for the test tab of a CI server."""

from collections.abc import Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from evenhand.records.findings import Finding, Findings, Verdict
from evenhand.report import figures
from evenhand.report.digest import grouped
from evenhand.report.text import one_line, printable

# INCONCLUSIVE is an error and not a skip, because CI servers show a skip as green.
_OUTCOME = {Verdict.FAIL: "failure", Verdict.INCONCLUSIVE: "error"}


def junit(findings: Findings, checks: Sequence[Finding]) -> str:
    """A test case for each of `checks`, in a test suite for each suite of the audit."""
    audit = one_line(findings.name)
    root = Element("testsuites", name=audit)
    for name, members in grouped(checks, lambda check: one_line(check.suite)).items():
        suite = SubElement(root, "testsuite", name=name)
        suite.extend([_case(f"{audit}.{name}", check) for check in members])
    if not checks:
        # A file with no test case reads as a success.
        case = SubElement(
            SubElement(root, "testsuite", name=audit), "testcase", classname=audit, name="audit"
        )
        SubElement(case, "error", type=Verdict.INCONCLUSIVE.value, message="No check carried a verdict.")
    for parent in (root, *root):
        for total, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            parent.set(total, str(len(parent.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _case(classname: str, check: Finding) -> Element:
    case = Element("testcase", classname=classname, name=one_line(f"{check.check}: {check.measure}"))
    if check.verdict is not None and check.verdict in _OUTCOME:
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
