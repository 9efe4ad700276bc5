"""Takes the cells out of tables that plain text draws with `+---+` and `|`, or with box lines."""

import re
from collections import Counter
from itertools import groupby, zip_longest

_BOX = "\u2500-\u257f"
_EDGE = rf"[+|{_BOX}]"
_FRAMED_LINES = re.compile(rf"(?:^[ \t]*{_EDGE}.*{_EDGE}[ \t]*\r?(?:\n|\Z))+", re.MULTILINE)
_RULE_CHARACTERS = re.compile(rf"[-=+|: {_BOX}]+")
_STROKES = [3 * character for character in "-=\u2500\u2501\u2550"]
_BAR = re.compile("[|\u2502\u2503\u2551]")


def cells_for_drawn_tables(text: str, mended: Counter[str]) -> str:
    """Return a text in which each cell of a drawn table is a paragraph."""
    if not _has_stroke(text):
        return text
    return _FRAMED_LINES.sub(lambda match: _paragraphs(match[0], mended), text)


def _paragraphs(table: str, mended: Counter[str]) -> str:
    lines = [line.strip() for line in table.splitlines()]
    if not any(map(_is_rule, lines)):
        return table
    mended["tables"] += 1
    bands = [list(band) for is_rule, band in groupby(lines, _is_rule) if not is_rule]
    # If a rule parts each row from the next, a row may have several lines. Else each line is one.
    rows = bands if len(bands) > 2 else [[line] for band in bands for line in band]
    cells = [
        " ".join(" ".join(pieces).split())
        for row in rows
        for pieces in zip_longest(*map(_BAR.split, row), fillvalue="")
    ]
    return "\n" + "".join(f"{cell}\n\n" for cell in cells if cell)


def _is_rule(line: str) -> bool:
    return _has_stroke(line) and _RULE_CHARACTERS.fullmatch(line) is not None


def _has_stroke(text: str) -> bool:
    return any(stroke in text for stroke in _STROKES)
