"""A cell that holds a list or an object, as its format stores one or as a spreadsheet spells one out."""

import ast
import json
import re
from contextlib import suppress

from evenhand.errors import InputError
from evenhand.inputs.cells import Nested, Pairs
from evenhand.inputs.limits import DEEPEST, LONGEST_TEXT, too_deep, too_long
from evenhand.inputs.text import whole_characters

_QUOTED = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|['"](?s:.*))(\s+(?=['"]))?""")


def read_nested(cell: str, where: str) -> object:
    """As lists and dicts. A cell that holds neither is its text, or None if it is blank."""
    try:
        return _plain(cell.value if isinstance(cell, Nested) else _spelt_out(cell), where, 0)
    except RecursionError:
        raise too_deep(where) from None


def _spelt_out(cell: str) -> object:
    """From JSON, or from what Python or NumPy prints."""
    text = cell.strip()
    if text.startswith(("[", "{")):
        with suppress(ValueError):
            return json.loads(text, object_pairs_hook=Pairs)
        with suppress(ValueError, SyntaxError, TypeError, MemoryError):
            # NumPy puts no commas in ['a' 'b'], which Python would read as ['ab'].
            return ast.literal_eval(_QUOTED.sub(lambda found: found[1] + "," * bool(found[2]), text))
    return str(cell) if text else None


def _plain(value: object, where: str, depth: int) -> object:
    if depth > DEEPEST:
        raise too_deep(where)
    if isinstance(value, Pairs | dict):
        pairs = list(value.items() if isinstance(value, dict) else value)
        found = {whole_characters(str(key)): _plain(inner, where, depth + 1) for key, inner in pairs}
        if len(found) < len(pairs):
            raise InputError(f"{where}: an object gives one key twice. Remove the one that is not meant.")
        return found
    if isinstance(value, list | tuple):
        return [_plain(inner, where, depth + 1) for inner in value]
    if isinstance(value, str) and len(value) > LONGEST_TEXT:
        raise too_long(value, where)
    return whole_characters(value) if isinstance(value, str) else value
