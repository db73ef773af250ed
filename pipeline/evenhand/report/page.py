"""The report as one HTML file, which needs no script and asks for nothing outside itself."""

import base64
import hashlib
from datetime import UTC, datetime
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from evenhand.records.findings import Findings
from evenhand.records.labels import check_label, group_label
from evenhand.report import digest, figures
from evenhand.report.contexts import context_axes
from evenhand.report.differences import marked
from evenhand.report.intervals import panels
from evenhand.report.strips import strips
from evenhand.report.text import count, printable, shorten


def render(findings: Findings) -> str:
    """The whole page. The same findings always give the same bytes."""
    css = files("evenhand.report").joinpath("templates/report.css").read_text(encoding="utf-8")
    checks = findings.checks
    ranked = sorted(checks, key=digest.concern)
    descriptive = [finding for finding in findings.findings if finding.verdict is None]
    page = _environment().get_template("page.html")
    return printable(
        page.render(
            audit=findings,
            css=Markup(css),
            css_hash=base64.b64encode(hashlib.sha256(css.encode()).digest()).decode(),
            recorded=findings.subject.sampling is None,
            started=_date(findings.started),
            checks=checks,
            numbered=digest.grouped(enumerate(ranked, 1), lambda entry: digest.concern(entry[1]).name),
            tally=digest.tally(checks),
            remedies=digest.remedies(checks),
            panels=digest.grouped(panels(checks), lambda panel: panel.checks[0].suite),
            levels=[finding for finding in descriptive if finding.scale == "level"],
            compared=[finding for finding in descriptive if finding.scale != "level"],
        )
    )


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("evenhand.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        figures=figures,
        by_measure=digest.by_measure,
        context_axes=context_axes,
        marked=marked,
        strips=strips,
    )
    environment.filters.update(
        check=check_label,
        group=group_label,
        measure=figures.measure_label,
        counted=count,
        shorten=shorten,
        thousands="{:,}".format,
    )
    return environment


def _date(stamp: str) -> str:
    try:
        moment = datetime.fromisoformat(stamp)
    except ValueError:
        return stamp
    return f"{moment.astimezone(UTC) if moment.tzinfo else moment:%Y-%m-%d %H:%M} UTC"
