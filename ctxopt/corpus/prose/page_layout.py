"""Finds the paragraphs of running text among the lines of printed pages."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from ctxopt.corpus.prose.paragraphs import has_words

_BULLET = re.compile(
    r"[\u2022\u2023\u2043\u2219\u25a0-\u25ff\xb7\uf0a7\uf0b7]\s*|[-*\u2013] (?=[A-Z])"
)
_LEADER = re.compile(r"(?:[.\xb7\u2024] ?){5}\s*[\divxlc][\divxlc, -]*$")  # of a table of contents
_SENTENCE_END = re.compile(r"[.!?:\u3002\uff01\uff1f\u061f\u0964][\"'\u2019\u201d\xbb)]*$")
_NARROWEST_COLUMN = 9  # in multiples of the font's size
_SIZE_TOLERANCE = 0.07  # Fonts whose sizes differ by less are one size.


class Line(NamedTuple):
    """A line of a page. Lengths are in points, and y grows upwards."""

    text: str
    left: float
    right: float
    y: float
    size: float
    is_fixed_width: bool


def usual_spacing(pages: list[list[Line]]) -> float:
    """Return the distance between a paragraph's lines, as a multiple of the font's size."""
    spacings = Counter[float]()
    for page in pages:
        for above, below in pairwise(page):
            spacing = round((above.y - below.y) / above.size, 1)
            if 0.9 <= spacing <= 3 and not ends_sentence(above.text):
                spacings[spacing] += len(above.text)
    return max(spacings, key=spacings.__getitem__, default=1.2)


def usual_size(pages: list[list[Line]]) -> float:
    """Return the size of the font in which most of the text is set."""
    sizes = Counter[float]()
    for line in chain(*pages):
        sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def ends_sentence(text: str) -> bool:
    """Return whether a line ends as a sentence does."""
    return bool(_SENTENCE_END.search(text))


def running_text(pages: list[list[Line]]) -> str:
    """Return the lines, and then the footnotes, without code and tables of contents."""
    size, spacing = usual_size(pages), usual_spacing(pages)
    in_fixed_width = sum(len(line.text) for line in chain(*pages) if line.is_fixed_width)
    is_typewritten = in_fixed_width > 0.8 * sum(len(line.text) for line in chain(*pages))
    body, notes = [], []
    for page in pages:
        start = _footnotes_start(page, size)
        body += page[:start]
        notes += page[start:]
    paragraphs = (
        "\n".join(line.text for line in paragraph if not _LEADER.search(line.text))
        for part in (body, notes)
        for paragraph in _paragraphs(part, spacing)
        if is_typewritten or not all(line.is_fixed_width for line in paragraph)
    )
    return "\n\n".join(_without_bullet(text) for text in paragraphs if has_words(text))


def _without_bullet(text: str) -> str:
    bullet = _BULLET.match(text)
    return text[bullet.end() :] if bullet else text


def _footnotes_start(page: list[Line], body_size: float) -> int:
    """Return where the small print at a page's foot starts, which would split a sentence."""
    start = len(page)
    while start and page[start - 1].size < (1 - _SIZE_TOLERANCE) * body_size:
        start -= 1
    return start or len(page)


def _paragraphs(lines: list[Line], spacing: float) -> Iterator[list[Line]]:
    paragraph: list[Line] = []
    for line in lines:
        if paragraph and _opens_paragraph(line, paragraph, spacing):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    if paragraph:
        yield paragraph


def _opens_paragraph(line: Line, paragraph: list[Line], spacing: float) -> bool:
    last = paragraph[-1]
    drop = last.y - line.y
    has_ended = ends_sentence(last.text)
    runs_on = not has_ended and (line.text[0].islower() or last.text.endswith(("-", ",")))
    if abs(drop) < last.size / 2:  # the same line goes on, as after a raised figure
        return False
    if _BULLET.match(line.text) or _LEADER.search(last.text):
        return True
    if abs(line.size - last.size) > _SIZE_TOLERANCE * last.size and not runs_on:
        return True
    if drop > (spacing + 0.2) * max(last.size, line.size):
        return not runs_on or drop > (spacing + 0.6) * last.size or line.is_fixed_width
    if runs_on:
        return False
    if last.right - last.left < _NARROWEST_COLUMN * last.size:
        return True
    # A line is a paragraph's last if the next word would have fitted on it.
    neighbours = [*paragraph[-3:], line]
    if drop < 0:  # a new column or page, with margins of its own
        room = max(x.right - x.left for x in neighbours) - (last.right - last.left)
    else:
        room = max(x.right for x in neighbours if x.left < last.right or x is last) - last.right
    word = min(len(line.text.split()[0]), 20) * (line.right - line.left) / len(line.text)
    if room > 1.3 * word + 2 * last.size:
        return True
    is_indented = drop > 0 and line.left > last.left + 0.8 * last.size
    return has_ended and is_indented and len(paragraph) > 1
