"""Reads the text of a PDF, line by line, with each line's place on its page."""

import ctypes
import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from statistics import median
from typing import Any

import pypdfium2
from pypdfium2 import raw

from ctxopt.corpus.prose.page_layout import Line, running_text
from ctxopt.corpus.prose.page_margins import without_margins
from ctxopt.corpus.prose.refusals import MAX_PAGES, Unreadable, check_markup_size, damaged

_PDFIUM = threading.Lock()  # It is not safe in threads, even on different files.
# PDFium joins a line that ends in a hyphen to the next, and puts one of these for the hyphen.
_LINE = re.compile(r"[^\n\x02\ufffe]*[\n\x02\ufffe]?")
# Where a footnote's number may stand. The 2 of a square metre does not.
_NOTE_MARK = re.compile(r"(?:^|(?<=[.,;:!?)\u201d\u3002])|(?<=[^\W\d]{3}))\d{1,3}(?!\d)")
_HYPHEN = re.compile(r"[\x02\ufffe\xad\u2010]$")
_UNMAPPED = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd\uffff]")
_FIXED_WIDTH_FONT = re.compile(rb"(?i)cour|mono(?!type)|consol|menlo|typewriter|(?:cm|sf|tx)\w?tt")
# TeX's older fonts set an accent apart from its letter, and name no ligature.
_ACCENTS = {"\xa8": "\u0308", "\xb4": "\u0301", "\u02c6": "\u0302", "\u02dc": "\u0303"}
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}]) ?([aeiounAEIOU\u0131])")
_LIGATURES = {"\x1b": "ff", "\x1c": "fi", "\x1d": "fl", "\x1e": "ffi", "\x1f": "ffl"}
_LIGATURE = re.compile(r"(?<=[a-zA-Z])[\x1b-\x1f]|[\x1b-\x1f](?=[a-z])")


def read(data: bytes, encoding: str) -> list[str]:
    """Return the lines of the running text, with a blank line between paragraphs."""
    with _PDFIUM, closing(_open(data)) as document:
        if len(document) > MAX_PAGES:
            raise Unreadable(f"it has over {MAX_PAGES:,} pages")
        pages, size = [], 0
        for page in document:
            with closing(page), closing(page.get_textpage()) as characters:
                pages.append(list(_lines(characters, page.get_rotation())))
            size += sum(len(line.text) for line in pages[-1])
            check_markup_size(size)
    if sum(len(_UNMAPPED.findall(line.text)) for page in pages for line in page) > size / 4:
        raise Unreadable("its fonts do not say which letters they show")
    text = running_text(without_margins(pages))
    return ["\n".join(" ".join(_UNMAPPED.sub("", line).split()) for line in text.split("\n"))]


def _open(data: bytes) -> Any:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("it is encrypted") from error
        raise damaged("it is cut short, or no PDF") from error


def _lines(characters: Any, rotation: int) -> Iterator[Line]:
    offset = 0  # PDFium counts in UTF-16.
    for text in _LINE.findall(characters.get_text_range()):
        if text.strip():
            start = offset + len(text) - len(text.lstrip(" \t\r\n"))
            yield _line(text.strip(" \t\r\n"), start, characters, rotation)
        offset += _utf16_length(text)


def _line(text: str, start: int, characters: Any, rotation: int) -> Line:
    def index(place: int) -> int:
        offset = start + _utf16_length(text[:place])
        return max(0, int(raw.FPDFText_GetCharIndexFromTextIndex(characters, offset)))

    def box(index: int) -> tuple[float, ...]:
        return _upright(characters.get_charbox(index, loose=True), rotation)

    def unless_raised(figure: re.Match[str]) -> str:
        at = index(figure.start())
        is_raised = _font_size(characters, at) < 0.9 * size and box(at)[1] > y + 0.15 * size
        return "" if is_raised else figure[0]

    indices = [index(place) for place in _samples(text)]
    boxes = [box(at) for at in indices]
    y = median(bottom for _, bottom, _, _ in boxes)
    size = median(_font_size(characters, at) for at in indices)
    return Line(
        text=_mended(_NOTE_MARK.sub(unless_raised, text)).strip() or text,
        left=min(left for left, _, _, _ in boxes),
        right=max(right for _, _, right, _ in boxes),
        y=y,
        size=size,
        is_fixed_width=all(_is_fixed_width(characters, at) for at in indices),
    )


def _samples(line: str) -> list[int]:
    """Return the places of five characters along a line, none of which is a space."""
    places = [(len(line) - 1) * quarter // 4 for quarter in range(5)]
    return [len(line[: place + 1].rstrip(" ")) - 1 for place in places]


def _utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def _upright(box: tuple[float, ...], rotation: int) -> tuple[float, ...]:
    """Return a box's left, bottom, right and top on the page as it is shown."""
    for _ in range(rotation // 90):
        box = (box[1], -box[2], box[3], -box[0])
    return box


def _font_size(characters: Any, index: int) -> float:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(characters, index, matrix)
    scale = abs(complex(matrix.c, matrix.d))
    return max(1.0, round(float(abs(raw.FPDFText_GetFontSize(characters, index)) * scale), 1))


def _is_fixed_width(characters: Any, index: int) -> bool:
    name = ctypes.create_string_buffer(256)
    raw.FPDFText_GetFontInfo(characters, index, name, len(name), None)
    return bool(_FIXED_WIDTH_FONT.search(name.value))


def _mended(line: str) -> str:
    line = _LIGATURE.sub(lambda ligature: _LIGATURES[ligature[0]], _HYPHEN.sub("-", line))
    return _LOOSE_ACCENT.sub(_accented, line)


def _accented(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", match[2].replace("\u0131", "i") + _ACCENTS[match[1]])
