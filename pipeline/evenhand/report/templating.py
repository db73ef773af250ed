"""What every page is rendered with: escaping, the shared filters, and one inlined style sheet."""

import base64
import hashlib
from collections.abc import Iterable
from importlib.resources import files
from importlib.resources.abc import Traversable

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from evenhand.records.labels import check_label, group_label
from evenhand.report import figures, mitigations
from evenhand.report.text import count, shorten

TEMPLATES = files("evenhand.report") / "templates"


def environment(sheets: Iterable[Traversable] = (), package: str = "evenhand.report") -> Environment:
    """`sheets` follow the report's own, and the templates of `package` come before the report's."""
    css = "".join(sheet.read_text(encoding="utf-8") for sheet in (TEMPLATES / "report.css", *sheets))
    made = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("evenhand.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.globals.update(
        css=Markup(css),
        css_hash=base64.b64encode(hashlib.sha256(css.encode()).digest()).decode(),
        figures=figures,
        mitigations=mitigations,
    )
    made.filters.update(
        check=check_label,
        group=group_label,
        measure=figures.measure_label,
        counted=count,
        shorten=shorten,
        thousands="{:,}".format,
    )
    return made
