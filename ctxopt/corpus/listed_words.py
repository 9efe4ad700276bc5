"""Reads a user's lists of words, from a file or from a setting. Settings hold their content."""

import re
from collections.abc import Mapping
from pathlib import Path

from ctxopt.errors import CtxoptError
from ctxopt.files import read_lines

ARROW = " => "
_COMMENT = re.compile(r"#+(\s|$)")  # but #MeToo is a word
_SIDES = re.compile(r"\s*(?:=>|\t)\s*")


def terms(given: object, encoding: str) -> tuple[str, ...]:
    """Return the distinct entries of a list, or of the file that a path names, sorted."""
    return tuple(sorted({" ".join(entry.split()) for entry in _entries(given, encoding)}))


def single_words(given: object, encoding: str) -> tuple[str, ...]:
    """Return what `terms` does, and refuse an entry of several words."""
    return tuple(map(_single, terms(given, encoding)))


def replacements(given: object, encoding: str) -> tuple[str, ...]:
    """Return a rule such as `colour => color` for each spelling of a list, a table or a file."""
    if isinstance(given, Mapping):
        given = [f"{old}{ARROW}{new}" for old, new in given.items()]
    new_of: dict[str, str] = {}
    for entry in _entries(given, encoding):
        sides = _SIDES.split(entry)
        if len(sides) != 2 or not all(sides) or ", " in sides[1]:
            raise ValueError(f"Write a spelling as `colour => color`, not {entry[:80]!r}.")
        for old in filter(None, map(str.strip, sides[0].split(","))):
            if new_of.setdefault(_single(old), sides[1]) != sides[1]:
                raise ValueError(f"{old!r} cannot become both {new_of[old]!r} and {sides[1]!r}.")
    changed = {old.lower() for old, new in new_of.items() if old.lower() != new.lower()}
    for old, new in new_of.items():
        if new.lower() in changed:
            raise ValueError(f"{old!r} becomes {new!r}, which is replaced too. Name the last one.")
    return tuple(f"{old}{ARROW}{new}" for old, new in sorted(new_of.items()))


def _single(entry: str) -> str:
    if len(entry.split()) > 1:
        raise ValueError(f"{entry[:80]!r} is several words. List such terms under --phrases.")
    return entry


def _entries(given: object, encoding: str) -> list[str]:
    if isinstance(given, str | Path):
        try:
            lines = [line.strip() for _, line in read_lines(Path(given).expanduser(), encoding)]
        except CtxoptError as error:
            raise ValueError(str(error)) from None
        if entries := [line for line in lines if line and not _COMMENT.match(line)]:
            return entries
        raise ValueError(f"{given} has no entries.")
    if not isinstance(given, list | tuple | set) or not all(isinstance(e, str) for e in given):
        raise ValueError(f"Give a file's path or a list of words, not {repr(given)[:80]}.")
    return [entry.strip() for entry in given if entry.strip()]
