"""Errors whose message is meant for the user."""

from collections.abc import Iterable
from difflib import get_close_matches


class CtxoptError(Exception):
    """Something that the user can put right. The message says what, where and how."""


class TrainingError(CtxoptError):
    """A configuration gives no usable vectors: it has no pairs, or its training diverged."""


def unknown(kind: str, value: str, choices: Iterable[str], place: str = "") -> CtxoptError:
    """Return the error for a name that is not among the choices, offering the nearest one."""
    names = list(choices)
    nearest = get_close_matches(value, names, n=1)
    offer = f" Did you mean {nearest[0]!r}?" if nearest else ""
    where = f" in {place}" if place else ""
    listed = ", ".join(names) or "none"
    return CtxoptError(f"Unknown {kind} {value!r}{where}.{offer} The choices are: {listed}.")


def os_error_text(error: OSError) -> str:
    """Return an error of the system as a sentence that names its file, if it has one."""
    return f"{error.filename}: {error.strerror}." if error.filename else str(error)
