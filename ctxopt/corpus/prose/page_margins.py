"""Removes running headers, footers and page numbers from printed pages."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from ctxopt.corpus.prose.page_layout import Line, ends_sentence, usual_size, usual_spacing

_MOST_ROWS = 3  # of a header or a footer
_PAGE_NUMBER = re.compile(
    r"\W*(?:(?:Page|Seite|P[aá]gina|Sida|Side|Strona|Стр\.?|第)\s*)?"
    r"(?:\d{1,4}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))(?:\s*(?:/|of|von|de|sur)\s*\d+)?\s*页?\W*",
    re.IGNORECASE,
)
_OUTER_NUMBER = re.compile(r"^\W*(\d{1,5})\b|\b(\d{1,5})\W*$")
_DIGITS = re.compile(r"\d+")


class _Row(NamedTuple):
    """The lines at one height near the top or the foot of a page."""

    page: int
    lines: list[Line]
    is_outermost: bool
    is_set_apart: bool  # from the body, by more than the space between lines

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def place(self) -> tuple[int, float]:
        """The row's rough height, and its font's size."""
        return round(self.lines[0].y / 4), self.lines[0].size


def without_margins(pages: list[list[Line]]) -> list[list[Line]]:
    """Return the pages without the outer rows that recur, or that count the pages."""
    spacing, size = usual_spacing(pages), usual_size(pages)
    edges = [
        list(_outer_rows(number, page, direction, spacing))
        for number, page in enumerate(pages)
        for direction in (1, -1)
    ]
    margins = list(_recurring(edges, len(pages), size))
    # A short chapter's header may occur once, but it stands where the others do.
    places = Counter(row.place for row in margins)
    lone = [edge[0] for edge in edges if edge and edge[0].is_set_apart]
    margins += [row for row in lone if places[row.place] >= max(3, len(pages) / 3)]
    dropped = {(row.page, line) for row in margins for line in row.lines}
    return [
        [line for line in page if (number, line) not in dropped]
        for number, page in enumerate(pages)
    ]


def _recurring(edges: list[list[_Row]], page_count: int, body_size: float) -> Iterator[_Row]:
    marks = {(mark, row.page) for row in chain(*edges) for mark in _marks(row, body_size)}
    pages_with = Counter(mark for mark, _ in marks)
    for edge in edges:
        for row in edge:
            count = max(pages_with[mark] for mark in _marks(row, body_size))
            # In a long document, two pages may well open with the same heading.
            least = (2 if page_count < 7 else 3) if row.is_set_apart else max(3, page_count / 2)
            is_number = row.is_outermost and row.is_set_apart and _PAGE_NUMBER.fullmatch(row.text)
            if count < least and not is_number:
                break
            yield row


def _outer_rows(number: int, page: list[Line], direction: int, spacing: float) -> Iterator[_Row]:
    """Yield a page's first rows from the top, or with a direction of -1 from the foot."""
    rows: list[list[Line]] = []
    for line in sorted(page, key=lambda line: -direction * line.y):
        if rows and abs(rows[-1][0].y - line.y) < line.size / 2:
            rows[-1].append(line)
        else:
            rows.append([line])
    gaps = [
        abs(outer[0].y - inner[0].y) > (spacing + 0.4) * min(outer[0].size, inner[0].size)
        for outer, inner in pairwise(rows[: _MOST_ROWS + 1])
    ]
    for index, row in enumerate(rows[:_MOST_ROWS]):
        is_set_apart = any(gaps[index:]) or (len(rows) == 1 and not ends_sentence(row[0].text))
        yield _Row(number, sorted(row, key=lambda line: line.left), index == 0, is_set_apart)


def _marks(row: _Row, body_size: float) -> list[tuple[object, str | int]]:
    """Return what a row shares with those of other pages, if it is a header or a footer.

    That is its place, with its words or with how far its number is from the page's own.
    """
    marks: list[str | int] = [row.text]
    # A large row is a heading, whose number goes with the page only by chance.
    if row.is_set_apart and row.lines[0].size < 1.15 * body_size:
        marks.append(_DIGITS.sub("0", row.text))
        if row.is_outermost:
            marks += [int(a or b) - row.page for a, b in _OUTER_NUMBER.findall(row.text)]
    return [(row.place, mark) for mark in marks]
