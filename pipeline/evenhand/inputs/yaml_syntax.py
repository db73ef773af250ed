"""The usual slips in hand-written YAML, and how to mend each."""

import re

import yaml

_ENTRY = re.compile(r"\s*(?:- +)*(?:[\w.-]+: +)?(?P<value>.*)")
_CURLY = {"“": "”", "‘": "’", "„": "“"}
_QUOTE_IT = "Put the whole text in straight double quotes."
TEMPLATE = f"A text that starts with {{ or [ is read as a mapping or a list. {_QUOTE_IT}"
_STRAIGHTEN = 'Curly quotes do not quote in YAML. Use straight ones: "like this".'
_PLAIN_SPACES = "There is a no-break or other special space here. Use ordinary spaces."


def explain(error: yaml.MarkedYAMLError, text: str) -> tuple[int, str]:
    """The line to look at, and what to say about it."""
    lines = re.split(r"\r\n|[\r\n\x85\u2028\u2029]", text)
    at = min(error.problem_mark.line, len(lines) - 1) if error.problem_mark else 0
    opened = error.context_mark.line if error.context_mark else at
    problem, context = error.problem or "", error.context or ""
    said = f"not valid YAML ({', '.join(filter(None, (context, problem)))})."
    if "quoted scalar" in context and "escape" in problem:
        return at + 1, f"{said} Inside double quotes a backslash is written \\\\. Or use single quotes."
    if "quoted scalar" in context:
        return opened + 1, f"{said} Close the quote that opens on this line."
    if "simple key" in context:
        return opened + 1, f"{said} {_slip(lines[opened]) or 'Write a colon and a space after the key.'}"
    if "flow" in context:
        fix = _slip(lines[opened]) or "Close the bracket that opens here, and quote any item with : ? or {."
        return opened + 1, f"{said} {fix}"
    for earlier, line in enumerate(lines[: at + 1]):
        if line.lstrip().startswith(("//", "/*")):
            return earlier + 1, f"{said} Remove this comment, or start it with #."
    if slip := _slip(lines[at]):
        return at + 1, f"{said} {slip}"
    # An open quote runs on to the next one, so the parser stumbles some lines after the slip.
    for earlier in range(at - 1, -1, -1):
        if re.fullmatch(r'"[^"]*', _value(lines[earlier])):
            return earlier + 1, f"{said} Check that the quote that opens on this line is closed."
    return at + 1, f"{said} Check the indentation here and on the line above, and the colon after each key."


def misread_plain(value: str, written: str, following: str) -> str | None:
    """Why an unquoted text, though valid YAML, is unlikely to be what its writer meant."""
    closing = _CURLY.get(value[:1])
    if closing and (value.endswith(closing) or closing not in value):
        return _STRAIGHTEN
    if value[:1].isspace() or re.match(r"(?:-|[\w.-]+:)[\xa0\u202f\u3000]", value):
        return _PLAIN_SPACES
    if re.search(r"[\r\n] *- ", written):
        return "The next line starts with a dash but is indented as part of this text. Line up the dashes."
    if value and re.match(r" #[\d{]", following):
        return f"The text is cut off at #, which starts a comment. {_QUOTE_IT} For a comment, write '# '."
    return None


def _value(line: str) -> str:
    entry = _ENTRY.match(line)
    return entry["value"] if entry else line


def _slip(line: str) -> str | None:
    value = _value(line)
    if "\t" in line:
        return "There is a tab on this line. Use spaces."
    if re.match(r" *[\xa0\u202f\u3000]", line):
        return _PLAIN_SPACES
    if line.startswith("```"):
        return "Remove the code fence."
    if re.search(r"(?:^|[\[{,] *)[“‘„]", value):
        return _STRAIGHTEN
    if re.match(r"\{+\w+\}|\[[^\]]*\] *\w", value):
        return TEMPLATE
    if re.match(r"""".*" *[^\s#:,]|'.*' *[^\s#:,]|".*".*"|'.*'.*'""", value):
        return "A quote ends inside the text. Write \\\" inside double quotes, or '' inside single ones."
    if not value.startswith(("[", "{", '"', "'")) and re.search(r":( |$)", value) and " " in value:
        return f"The text contains ': ', which starts a mapping. {_QUOTE_IT}"
    if value.startswith(tuple("*&%@`>|")):
        return f"The text starts with {value[0]}, which has a meaning in YAML. {_QUOTE_IT}"
    return None
