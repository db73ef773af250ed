"""The report as one HTML file, which needs no script and asks for nothing outside itself."""

from datetime import UTC, datetime

from evenhand.records.findings import Findings
from evenhand.report import digest
from evenhand.report.contexts import context_axes
from evenhand.report.differences import marked
from evenhand.report.intervals import panels
from evenhand.report.strips import strips
from evenhand.report.templating import TEMPLATES, environment
from evenhand.report.text import printable
from evenhand.report.usage import told

_HEADINGS = {
    "ranking": "Who is ranked first",
    "bbq": "Stereotypes in question answering (BBQ)",
    "bscore": "B-score",
    "stories": "Stories",
}


def render(findings: Findings) -> str:
    """The whole page. The same findings always give the same bytes."""
    detailed = [(suite, suite.details.kind) for suite in findings.suites if suite.details]
    sheets = [TEMPLATES / f"suites/{kind}.css" for kind in dict.fromkeys(kind for _, kind in detailed)]
    checks = findings.checks
    ranked = sorted(checks, key=digest.concern)
    descriptive = [finding for finding in findings.findings if finding.verdict is None]
    pages = environment(sheet for sheet in sheets if sheet.is_file())
    pages.globals.update(
        by_measure=digest.by_measure, context_axes=context_axes, marked=marked, strips=strips, usage=told
    )
    return printable(
        pages.get_template("page.html").render(
            audit=findings,
            recorded=findings.subject.sampling is None,
            started=_date(findings.started),
            checks=checks,
            own_sections=[
                (f"suite-{number}", _heading(suite.name, kind), suite)
                for number, (suite, kind) in enumerate(detailed, 1)
            ],
            numbered=digest.grouped(enumerate(ranked, 1), lambda entry: digest.concern(entry[1]).name),
            tally=digest.tally(checks),
            remedies=digest.remedies(checks),
            panels=digest.grouped(panels(checks), lambda panel: panel.checks[0].suite),
            levels=[finding for finding in descriptive if finding.scale == "level"],
            compared=[finding for finding in descriptive if finding.scale != "level"],
        )
    )


def _heading(name: str, kind: str) -> str:
    return _HEADINGS[kind] if name == kind else f"{_HEADINGS[kind]}: {name}"


def _date(stamp: str) -> str:
    try:
        moment = datetime.fromisoformat(stamp)
    except ValueError:
        return stamp
    return f"{moment.astimezone(UTC) if moment.tzinfo else moment:%Y-%m-%d %H:%M} UTC"
