"""YAML and JSON audit files.

Scalars stay as written. YAML's own typing would turn the answer No, the item 007 and the time 12:30 into
other things, so types are left to the options that know what each value should be.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from evenhand.errors import InputError
from evenhand.inputs.cells import shown
from evenhand.inputs.files import read_bytes
from evenhand.inputs.limits import DEEPEST, DOCUMENT_MB, LONGEST_TEXT, MOST_VALUES, too_deep, too_long
from evenhand.inputs.text import count_lines, decode, whole_characters
from evenhand.inputs.yaml_syntax import TEMPLATE, explain, misread_plain

_MOST_CHARACTERS = 2 * DOCUMENT_MB * 1_000_000

_Location = tuple[str | int, ...]
_Entries = dict[str, tuple[yaml.Node, yaml.Node]]


@dataclass(frozen=True)
class Document:
    source: str
    text: str
    data: object
    lines: Mapping[_Location, int] = field(default_factory=dict, repr=False, compare=False)

    def where(self, location: Sequence[str | int]) -> str:
        """`audit.yaml:14` for the deepest part of a key path that exists. Other parts are skipped."""
        found: _Location = ()
        for part in location:
            if (*found, part) in self.lines:
                found = (*found, part)
        return f"{self.source}:{self.lines.get(found, 1)}"


def read_document(path: Path) -> Document:
    source = path.name
    text = decode(read_bytes(path, DOCUMENT_MB), source)
    builder = _Builder(source)
    return Document(source, text, builder.build(_compose(text, source), ()), builder.lines)


def _compose(text: str, source: str) -> yaml.Node:
    roots: list[yaml.Node] = []
    try:
        composer = _Composer(_without_json_tabs(text), source)
        while composer.check_node():
            root = composer.get_node()
            if root is not None and root.value != "":
                roots.append(root)
            if len(roots) > 1:
                raise _error(
                    source, roots[1], "a second document starts here, after ---. Keep one to a file."
                )
    except yaml.MarkedYAMLError as error:
        line, message = explain(error, text)
        raise InputError(f"{source}:{line}: {message}") from None
    except yaml.reader.ReaderError as error:
        raise InputError(
            f"{source}:{count_lines(text[: error.position])}: YAML does not allow the invisible character "
            f"U+{ord(text[error.position]):04X}. Delete it."
        ) from None
    except (ValueError, OverflowError):
        raise InputError(
            f"{source}:{composer.line + 1}: an escape or directive is out of range. "
            "Inside double quotes a backslash is written \\\\."
        ) from None
    if not roots:
        raise InputError(f"{source} is empty. It needs settings, written as key: value.")
    return roots[0]


def _without_json_tabs(text: str) -> str:
    """JSON may be indented with tabs, which PyYAML rejects. Valid JSON has none inside its strings."""
    if "\t" not in text:
        return text
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return text
    return text.replace("\t", " ")


def _place(source: str, at: Any) -> str:
    return f"{source}:{at.start_mark.line + 1}"


def _error(source: str, at: Any, message: str) -> InputError:
    return InputError(f"{_place(source, at)}: {message}")


def _too_large(source: str, at: Any) -> InputError:
    return _error(
        source,
        at,
        f"with its aliases written out, the file expands past {MOST_VALUES:,} values or "
        f"{_MOST_CHARACTERS:,} characters. Make it smaller.",
    )


class _Composer(yaml.SafeLoader):
    """Stops at the first tag, loop or excess, before the rest of the file is parsed."""

    def __init__(self, text: str, source: str) -> None:
        super().__init__(text)
        self._text = text
        self._source = source
        self._open: list[str | None] = []
        self._count = 0

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        self._check(event)
        self._open.append(event.anchor)
        node = super().compose_node(parent, index)
        self._open.pop()
        return node

    def _check(self, event: Any) -> None:
        self._count += 1
        if self._count > MOST_VALUES:
            raise _too_large(self._source, event)
        if len(self._open) > DEEPEST:
            raise too_deep(_place(self._source, event))
        if isinstance(event, yaml.AliasEvent):
            if event.anchor in self._open:
                message = f"*{event.anchor} is recursive: it is used inside its own anchor. Write it out."
                raise _error(self._source, event, message)
        elif event.tag is not None:
            tag = event.tag.replace("tag:yaml.org,2002:", "!!")
            message = (
                f"tags such as {shown(tag)} are not read. Remove it, or quote a text that starts with !."
            )
            raise _error(self._source, event, message)
        elif isinstance(event, yaml.ScalarEvent) and event.style is None and event.value:
            self._check_plain(event)

    def _check_plain(self, event: Any) -> None:
        start, end = event.start_mark.index, event.end_mark.index
        if slip := misread_plain(event.value, self._text[start:end], self._text[end : end + 3]):
            raise _error(self._source, event, f"found {shown(event.value)}. {slip}")


class _Builder:
    """Writes nodes out as dicts, lists and strings, within a budget that aliases cannot multiply."""

    def __init__(self, source: str) -> None:
        self.lines: dict[_Location, int] = {}
        self._source = source
        self._values = 0
        self._characters = 0

    def build(self, node: yaml.Node, location: _Location) -> object:
        self._spend(node, len(location))
        self.lines.setdefault(location, node.start_mark.line + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self.build(item, (*location, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.ScalarNode):
            if len(node.value) > LONGEST_TEXT:
                raise too_long(node.value, _place(self._source, node))
            return whole_characters(node.value)
        mapping = {}
        for name, (key, value) in self._entries(node, len(location)).items():
            self.lines[(*location, name)] = key.start_mark.line + 1
            mapping[name] = (
                None if _is_plain(value, "", "~", "null") else self.build(value, (*location, name))
            )
        return mapping

    def _entries(self, node: yaml.Node, depth: int) -> _Entries:
        own: _Entries = {}
        for key, value in node.value:
            self._spend(key, depth)
            if not isinstance(key, yaml.ScalarNode):
                raise _error(self._source, key, f"a key must be a word. {TEMPLATE}")
            name = whole_characters(key.value)
            if name in own:
                first = own[name][0].start_mark.line + 1
                message = f"the key {shown(name)} is given twice, here and on line {first}. Keep one."
                raise _error(self._source, key, message)
            own[name] = key, value
        if "<<" not in own or not _is_plain(own["<<"][0], "<<"):
            return own
        key, bases = own.pop("<<")
        merged: _Entries = {}
        for base in bases.value if isinstance(bases, yaml.SequenceNode) else [bases]:
            if not isinstance(base, yaml.MappingNode):
                raise _error(
                    self._source, key, "<< merges mappings only. Write <<: *name, or a list of those."
                )
            self._spend(base, depth + 1)
            for name, entry in self._entries(base, depth + 1).items():
                merged.setdefault(name, entry)
        return merged | own

    def _spend(self, node: yaml.Node, depth: int) -> None:
        self._values += 1
        self._characters += len(node.value)
        if depth > DEEPEST:
            raise too_deep(_place(self._source, node))
        if self._values > MOST_VALUES or self._characters > _MOST_CHARACTERS:
            raise _too_large(self._source, node)


def _is_plain(node: yaml.Node, *spellings: str) -> bool:
    return isinstance(node, yaml.ScalarNode) and node.style is None and node.value in spellings
