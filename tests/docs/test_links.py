import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
DOCS = sorted((ROOT / "docs").glob("*.md"))
OTHERS = [
    page for part in ("benchmarks", "examples", "infra", "pipeline") for page in ROOT.glob(f"{part}/**/*.md")
]


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    targets = (child.attrGet("href") or child.attrGet("src") for child in inline)
    return [target for target in targets if target and "://" not in target]


def anchors(page):
    """As GitHub makes them."""
    found = tokens(page)
    headings = (found[place + 1].content for place, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *DOCS, *OTHERS], ids=lambda page: str(page.relative_to(ROOT))
)
def test_every_link_leads_to_a_file_and_a_heading(page):
    assert [link for link in links(page) if not resolves(page, link)] == []


def test_a_broken_link_is_noticed(tmp_path):
    page = tmp_path / "a.md"
    page.write_text(
        "## The `run.json` file\n\n[a](#the-runjson-file) [b](a.md#gone) ![c](gone.png) `[d](code)`"
    )
    assert [resolves(page, link) for link in links(page)] == [True, False, False]


def test_the_readme_leads_to_every_page_of_the_docs():
    linked = {ROOT / link.partition("#")[0] for link in links(ROOT / "README.md")}
    assert [page.name for page in DOCS if page not in linked] == []
