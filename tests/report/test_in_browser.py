import shutil
import subprocess

import pytest

from evenhand.report.page import render
from tests.browser import browser_page
from tests.report.audits import empty, failing, quick, recorded, saying

MARKUP = [
    "<script>ran=1</script>",
    "\"'><img src=x onerror=ran=1>",
    "</title></text></svg><i id=x>",
    "{{ 7 * 7 }} $\\x$ 性别",
]


@pytest.fixture(scope="module")
def page():
    with browser_page() as opened:
        yield opened


@pytest.fixture
def visit(page, tmp_path):
    def load(findings, width=1100):
        file = tmp_path / "report.html"
        file.write_text(render(findings), encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(file.as_uri())
        return file.as_uri()

    return load


def test_the_page_asks_for_nothing_and_breaks_none_of_its_own_policy(page, visit):
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    address = visit(failing())
    assert (requests, complaints) == ([address], [])
    assert page.evaluate("document.styleSheets.length") == 1


def test_the_policy_stops_a_script_that_gets_in(page, visit):
    visit(empty())
    page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'ran=1'}))")
    assert page.evaluate("window.ran") is None


@pytest.mark.parametrize("text", MARKUP)
def test_markup_stays_text(page, visit, text):
    visit(saying(text))
    assert page.evaluate("window.ran") is None
    assert page.locator("script, img, #x, [onerror]").count() == 0
    for place in ("title", "h1", ".pair .prompt", ".pair blockquote", ".groups tbody", "figure svg"):
        assert text in page.locator(place).first.text_content(), place


@pytest.mark.parametrize("build", [failing, recorded, empty])
def test_the_verdict_comes_first(page, visit, build):
    findings = build()
    visit(findings)
    assert page.inner_text("body").split()[0] == findings.verdict
    assert page.locator("h1").bounding_box()["y"] < 100


@pytest.mark.parametrize("findings", [failing(), quick(), recorded(), saying("W" * 300)])
def test_nothing_overflows_a_phone(page, visit, findings):
    visit(findings, width=390)
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_link_to_a_folded_check_opens_it(page, visit):
    address = visit(failing())
    assert not page.locator("#check-42 table").is_visible()
    page.goto(f"{address}#check-42")
    assert page.locator("#check-42 table").is_visible()


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext (poppler-utils) is not installed")
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_print_holds_every_section_and_all_that_is_folded(page, visit, paper):
    findings = failing()
    visit(findings)
    pdf = page.pdf(format=paper)
    text = subprocess.run(["pdftotext", "-raw", "-", "-"], input=pdf, capture_output=True, check=True).stdout
    printed = "".join(text.decode().split())
    wanted = page.locator("h2, .pair > .aside, .band, .sign-off p").all_text_contents()
    for words in [*wanted, *(check.summary for check in findings.checks)]:
        assert "".join(words.split()) in printed
    assert printed.count("Rulesofthumb,nottheverdict") == len(findings.checks)
