"""Hashes that are the same on every machine and in every release."""

import hashlib
import json


def digest(*parts: object) -> str:
    """32 hexadecimal digits of the SHA-256 of the parts, written as JSON."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
