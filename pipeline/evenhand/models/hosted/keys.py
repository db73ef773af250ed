"""Which key a server gets, and keeping that key out of everything that is stored or shown."""

import logging
import os
import re
from dataclasses import dataclass, field
from urllib.parse import quote, urlsplit

from evenhand.errors import InputError

_SHORTEST_SECRET = 8
"""A shorter key, such as "EMPTY" or "x", is a placeholder. Blanking it would corrupt answers."""


@dataclass(frozen=True, eq=False)
class Key:
    value: str = field(repr=False)
    variable: str | None
    """Where the key came from; None for the dummy."""

    def redact(self, text: str) -> str:
        if self.variable is None or len(self.value) < _SHORTEST_SECRET:
            return text
        # A server may echo it inside JSON or an address.
        for spelling in (self.value, self.value.replace("/", "\\/"), quote(self.value, safe="")):
            text = text.replace(spelling, "[key]")
        return text

    def filter(self, record: logging.LogRecord) -> bool:
        """As a logging filter: the HTTP library logs a server's headers, which may echo the key."""
        record.msg, record.args = self.redact(record.getMessage()), None
        return True


def find_key(variable: str | None, base_url: str) -> Key:
    if variable is None:
        address = urlsplit(base_url)
        if (address.scheme, address.hostname) != ("https", "api.openai.com"):
            return Key("no-key", None)
        variable = "OPENAI_API_KEY"
    value = os.environ.get(variable, "").strip()
    if not value:
        raise InputError(
            f"The environment variable {variable} is unset or empty. Export the key for {base_url} in it, "
            "or name another variable in api_key_env."
        )
    if not re.fullmatch(r"[!-~]+", value):
        raise InputError(f"The key in {variable} holds spaces or characters outside ASCII. Copy it again.")
    return Key(value, variable)


def is_variable_name(text: str) -> bool:
    """Keys such as hf_… are legal names too, but hold a long run of random letters and digits."""
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", text) or text.startswith("AIza"):
        return False
    return not any(len(word) >= 20 and not (word.isalpha() and word.isupper()) for word in text.split("_"))
