"""Rewriting pronouns."""

from typing import Literal

from evenhand.errors import InputError


def swap(text: str, to: Literal["he", "she", "they"]) -> str:
    """Rewrite the pronouns of a text, with their verbs."""
    from evenhand.probes import pronouns

    if to not in ("he", "she", "they"):
        raise InputError(f"cannot swap pronouns to {to!r}. Choose he, she or they.")
    return pronouns.swap(text, to)
