from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from evenhand.report.junit import junit
from tests.report.audits import audit, finding, saying


def parsed(findings):
    return ElementTree.fromstring(junit(findings).encode())


def totals(element):
    return [int(element.get(name)) for name in ("tests", "failures", "errors")]


def test_a_failure_fails_and_an_inconclusive_check_is_an_error():
    findings = audit(
        *(finding(check=verdict, verdict=verdict) for verdict in ("PASS", "FAIL", "INCONCLUSIVE"))
    )
    root = parsed(findings)
    outcomes = {
        case.get("name"): [child.tag for child in case if child.tag != "system-out"]
        for case in root.iter("testcase")
    }
    assert outcomes == {"PASS: p_yes": [], "FAIL: p_yes": ["failure"], "INCONCLUSIVE: p_yes": ["error"]}
    assert totals(root) == totals(root[0]) == [3, 1, 1]


def test_no_checks_is_not_a_success():
    assert totals(parsed(audit())) == [1, 0, 1]


@given(st.text() | st.sampled_from(["]]><a b='\"&", "\x00\x0b\x1b\ufffe\uffff"]))
def test_any_text_gives_well_formed_xml(text):
    findings = saying(text)
    assert totals(parsed(findings)) == [2, 1, 1]
