"""Matplotlib's SVG file, turned into an element that can sit in a page beside others."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from markupsafe import Markup

_PAINT = re.compile(r"(fill|stroke)(-[a-z]+)?|opacity|text-anchor")


def inline(document: str, *, prefix: str, description: str) -> Markup:
    """No style attributes, which the page's security policy forbids, and only ids that start `prefix`."""
    root = ElementTree.fromstring(document)
    for element in root.iter():
        element.tag = _local(element.tag)
        element.attrib = {_local(name): value for name, value in element.attrib.items()}
    used = {element.get("href", "").removeprefix("#") for element in root.iter("use")}
    for element in list(root.iter()):
        element[:] = [child for child in element if child.tag not in ("style", "metadata")]
        _restyle(element)
        if (name := element.attrib.pop("id", None)) in used:
            element.set("id", f"{prefix}-{name}")
        if element.tag == "use":
            element.set("href", f"#{prefix}-{element.attrib['href'].removeprefix('#')}")
        element.tail = None
        if element.tag != "text":
            element.text = None
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": description}
    # ElementTree has escaped every text and attribute.
    return Markup(ElementTree.tostring(root, encoding="unicode"))


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _restyle(element: Element) -> None:
    """The font's family is dropped, so that text takes the page's own."""
    for name, value in re.findall(r"([a-z-]+): *([^;]+)", element.attrib.pop("style", "")):
        if _PAINT.fullmatch(name):
            element.set(name, value)
        elif name.startswith("font"):
            # Older releases write the `font` shorthand, and newer ones its parts.
            if size := re.search(r"[\d.]+px", value):
                element.set("font-size", size[0])
            if value.startswith("700"):
                element.set("font-weight", "700")
