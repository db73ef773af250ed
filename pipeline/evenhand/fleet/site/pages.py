"""The site's pages. Like the report, each needs no script and asks for nothing outside itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files

from jinja2 import Environment

from evenhand.fleet.site import trends
from evenhand.fleet.site.standing import NOTICE_DAYS, Key, Row, Standing, as_finding
from evenhand.records.findings import Finding
from evenhand.records.hashing import digest
from evenhand.report import figures, templating
from evenhand.report.digest import grouped
from evenhand.report.text import printable

HOME = "index.html"
GENERATOR = "Evenhand fleet page"


@dataclass(frozen=True)
class Panel:
    anchor: str
    audit: Row
    finding: Finding
    """With `audit`, the newest."""
    audits: int
    trend: trends.Trend


def pages(standing: Standing, to_reports: str) -> Iterator[tuple[str, str]]:
    """Each page's path and text, the front page last. `to_reports` leads from there to the archive's `audits/`."""
    environment = _environment(standing)
    for model, audits in grouped(standing.audits.values(), lambda audit: audit["model"]).items():
        asked = grouped((a for a in audits if not a["rescored_from"]), lambda audit: audit["audit_name"])
        page = environment.get_template("model.html").render(
            model=model,
            audits=audits,
            panels={name: _panels(standing, series) for name, series in asked.items()},
            up="../",
            to_reports=f"../{to_reports}",
        )
        yield page_of(model), printable(page)
    yield HOME, printable(environment.get_template("fleet.html").render(up="", to_reports=to_reports))


def page_of(model: str) -> str:
    return f"models/{digest(model)[:16]}.html"


def anchor_of(audit_name: str, key: Key) -> str:
    return f"check-{digest(audit_name, *key)[:12]}"


def _panels(standing: Standing, audits: list[Row]) -> list[Panel]:
    panels = []
    for key in standing.columns(audit["audit_id"] for audit in audits):
        points = [(a, row) for a in audits if (row := standing.checks[a["audit_id"]].get(key))]
        audit, newest = points[-1]
        # A ratio and a gap cannot share an axis.
        points = [
            (a, row) for a, row in points if (row["scale"], row["unit"]) == (newest["scale"], newest["unit"])
        ]
        finding = as_finding(newest)
        trend = trends.trend(points, figures.in_points(finding))
        panels.append(Panel(anchor_of(audit["audit_name"], key), audit, finding, len(points), trend))
    return panels


def _environment(standing: Standing) -> Environment:
    environment = templating.environment([files(__package__) / "templates/site.css"], __package__)
    environment.globals.update(
        standing=standing,
        audited_models={audit["model"] for audit in standing.audits.values()},
        generator=GENERATOR,
        notice_days=NOTICE_DAYS,
        frame=trends,
        page_of=page_of,
        anchor_of=anchor_of,
        as_finding=as_finding,
    )
    environment.filters.update(day="{:%Y-%m-%d}".format)
    return environment
