"""Removes the bullets and numbers of a list, and keeps words that look like them.

Some markers can be nothing else, such as `(a)` and `•`. Others can open a term, as in `E. coli`,
`3. Oktober` and `3.5 inch`, or be a word, as `+` is. The other lines decide those.
"""

import re
from collections.abc import Sequence
from string import ascii_lowercase

_BULLETS = "•◦‣⁃∙·▪▫●○■□◆◇▸►▶➢➤→✓✔・\uf0a7\uf0b7"  # the last two are Word's
_LABEL = r"(?:[0-9]+(?:\.[0-9]+)*|[a-z]|[ivx]+)"
_MARKED = re.compile(
    rf"""
    \s*(?P<quote>"?)
    (?:
        (?P<plain>[{_BULLETS}①-⑳]\s*|(?:\(?{_LABEL}\)|\[{_LABEL}\])\.?\s+|[(（]?[0-9]+[)）、]\s*)
      | (?P<sign>[-*+>–—−])\s+(?:\[[ x]\]\s+)?
      | (?P<dotted>{_LABEL})[.．](?:\s+|(?<=[0-9].)(?=[^\W\d]))
      | (?P<bare>[0-9]+(?:\.[0-9]+)*)\s+(?:[-–—]\s+)?
    )
    (?P<rest>[^\s,;|:].*)
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_DELIMITER = re.compile(r"[\t;|]|,(?![0-9])")  # other than a space, or a decimal comma
_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = {"x" * (number // 10) + _UNITS[number % 10]: number for number in range(1, 40)}
_LETTERS = {letter: number for number, letter in enumerate(ascii_lowercase, 1)}


def without_markers(lines: Sequence[str], *, is_cell: bool = False) -> list[str]:
    """Return lines without the markers that open them. With `is_cell`, each is a first cell."""
    found = {
        place: match
        for place, match in enumerate(map(_MARKED.fullmatch, lines))
        if match and not _opens_with_a_column(match)
    }
    is_list = 2 * len(found) > sum(bool(line.strip()) for line in lines)
    counted = _counted({place: m["dotted"] or m["bare"] or "" for place, m in found.items()})
    is_numbered = is_list and 2 * len(counted) > len(found)
    cleaned = list(lines)
    for place, match in found.items():
        is_in_cell = is_cell or bool(_DELIMITER.search(match["rest"]))
        if match["sign"]:
            is_marker = is_list or is_in_cell
        elif match["dotted"]:
            is_marker = place in counted or (is_list and match["dotted"][0].isdigit())
        elif match["bare"]:
            is_marker = is_numbered and is_in_cell and place in counted
        else:
            is_marker = True
        if is_marker:
            cleaned[place] = match["quote"] + match["rest"]
    return cleaned


def are_markers(cells: Sequence[str]) -> bool:
    """Return whether a column has only bullets, or only numbers the rows."""
    if len(cells) < 2:
        return False
    if all(cell in {*_BULLETS, *"-*+–—"} for cell in cells):
        return True
    labels = [cell.strip("().[]") for cell in cells]
    if labels == list(map(str, range(len(cells)))):  # as pandas writes
        return True
    if all(label.isdecimal() or label != cell for label, cell in zip(labels, cells, strict=True)):
        return len(_counted(dict(enumerate(labels)))) == len(cells)
    return False


def _opens_with_a_column(match: re.Match[str]) -> bool:
    """Return whether a tab after the marker is the table's delimiter, and no indentation."""
    marker, rest = match.string[: match.start("rest")].lstrip(), match["rest"].strip()
    return "\t" in marker and ("\t" in rest or not _DELIMITER.search(rest))


def _counted(labels: dict[int, str]) -> set[int]:
    """Return the places of the labels that count up from the start: 1, 2, or a, b, or i, ii."""
    counted = set()
    for value_of in (_decimal, _LETTERS.get, _ROMAN.get):
        last_place, last_value = 0, 0
        for place, label in labels.items():
            value = value_of(label.lower())
            if last_value and value == last_value + 1:
                counted |= {last_place, place}
            if value in (1, last_value + 1):
                last_place, last_value = place, value or 0
    return counted


def _decimal(label: str) -> int | None:
    """Return the value of a number, or of the last part of one such as 2.1."""
    last = label.rpartition(".")[2]
    return int(last) if last.isdecimal() and len(last) < 10 else None
