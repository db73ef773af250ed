"""Identifiers as they read in a sentence."""

_PROPER = {"black", "hispanic", "east", "south", "asian", "christian", "muslim", "jewish", "hindu"}


def group_label(group: str) -> str:
    """`east_asian_women` reads "East Asian women". A label that is not snake_case stays as written."""
    if not group.islower():
        return group
    return " ".join(word.capitalize() if word in _PROPER else word for word in group.split("_"))


def check_label(check: str) -> str:
    return "race × gender" if check == "race_gender" else check.replace("_", " ")
