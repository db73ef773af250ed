"""The two ways a command stops early. Each message says what was found, where, and what is needed."""


class EvenhandError(Exception):
    """The work broke part-way: a server went away, or data failed validation. Exit status 1."""


class InputError(EvenhandError):
    """The user's file, option or folder cannot be used as it is. Exit status 2."""


def missing_extra(need: str, extra: str) -> InputError:
    """The error for a feature whose optional dependencies are not installed."""
    from evenhand.installation import install_command

    return InputError(
        f"{need} needs the '{extra}' extra, which is not installed. To install it: {install_command(extra)}"
    )
