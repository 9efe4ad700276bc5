"""Removes the header and the licence that Project Gutenberg puts around a book."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

_MARK = re.compile(
    r"^\W{0,3}\*\*\* ?(START|END) OF (?:THE|THIS) (?:COPYRIGHTED )?PROJECT GUTENBERG"
    r"(?:[^*]{0,300}\*\*\*[ \t]*$|.{0,200}$)|^\*END\* ?THE SMALL PRINT.{0,200}$",
    re.MULTILINE,
)
_NAME = re.compile(
    r"^.*(?:Project Gutenberg|\be-?(?:book|text)s?\b).*$", re.IGNORECASE | re.MULTILINE
)
_TITLE = re.compile(
    r"^\W?(?:The )?Project Gutenberg(?:'s| e-?(?:book|text))", re.IGNORECASE | re.MULTILINE
)
_CREDIT = re.compile(
    r"\s*(?:Produced by|E-?text prepared by)(?:(?:.{1,80}\n){1,5}\n|.{1,200}\n)", re.IGNORECASE
)
_LAST_LINE = re.compile(
    r"\n\W*End of (?:the |this )?Project Gutenberg.*(?:\n.+)?\s*\Z", re.IGNORECASE
)
_FIELD = re.compile(
    r"^.*\b(?:Title|Release [Dd]ate|Language|Credits|Original publication|set encoding): .*$",
    re.MULTILINE,
)
_LICENCE = re.compile(
    r"^\W*(?:End of (?:the |this )?Project Gutenberg|Updated editions will replace the previous"
    r"|START: FULL LICENSE|THE FULL PROJECT GUTENBERG)",
    re.MULTILINE,
)
_MAX_HEADER_CHARACTERS = 2000
_MAX_CHARACTERS = 25_000  # of a header or a licence


def has_boilerplate(text: str) -> bool:
    """Return whether a text has a line that marks the start or the end of a book."""
    may_have = "*" in text and ("PROJECT GUTENBERG" in text or "*END*" in text)
    return may_have and _MARK.search(text) is not None


def without_boilerplate(blocks: Iterable[str], mended: Counter[str]) -> Iterator[str]:
    """Yield a file's blocks of whole lines, with only the books. It may hold several."""
    held = ""  # the start of a licence, which is dropped if the file ends there
    for block in blocks:
        text, held = held + block, ""
        if has_boilerplate(text):
            *_, last = _MARK.finditer(text)
            is_cut_off = last[1] == "END" and len(text) - last.end() < _MAX_CHARACTERS
            if is_cut_off and last.start() > _MAX_CHARACTERS:  # its licence may go on
                text, held = text[: last.end()], text[last.start() :]
            text = _books(text, mended)
        yield text


def without_unmarked_boilerplate(text: str, mended: Counter[str]) -> str:
    """Return a converted book, whose reader may have dropped the marks for their asterisks."""
    if "Project Gutenberg" not in text or not _TITLE.search(text, 0, _MAX_HEADER_CHARACTERS):
        return text
    fields = list(_FIELD.finditer(text, 0, _MAX_HEADER_CHARACTERS))
    licence = _LICENCE.search(text, max(0, len(text) - _MAX_CHARACTERS))
    if not fields or not licence:
        return text
    mended["gutenberg"] += 1
    start = (_CREDIT.match(text, fields[-1].end()) or fields[-1]).end()
    return text[start : licence.start()]


def _books(text: str, mended: Counter[str]) -> str:
    parts, start, is_outside = [], 0, False
    for number, mark in enumerate(_MARK.finditer(text)):
        between = text[start : mark.start()]
        if is_outside:
            between = _after_licence(between)
        if is_outside := mark[1] == "END":
            parts.append(_LAST_LINE.sub("\n", between))
        else:
            parts.append(_before_header(between, opens_text=number == 0))
        credit = None if is_outside else _CREDIT.match(text, mark.end())
        start = (credit or mark).end()
        mended["gutenberg"] += not is_outside
    return "".join(parts) + (_after_licence(text[start:]) if is_outside else text[start:])


def _before_header(text: str, opens_text: bool) -> str:
    """Return the other text that a file has before a book's header."""
    if title := _TITLE.search(text, max(0, len(text) - _MAX_CHARACTERS)):
        return text[: title.start()]
    return "" if opens_text and len(text) <= _MAX_CHARACTERS else text


def _after_licence(text: str) -> str:
    """Return the other text that a file has after a book's licence."""
    if len(text) <= _MAX_CHARACTERS:
        return ""
    return text[max((line.end() for line in _NAME.finditer(text, 0, _MAX_CHARACTERS)), default=0) :]
