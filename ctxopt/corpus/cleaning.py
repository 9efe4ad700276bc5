"""Turns text as it was saved into text as it was meant. Each function counts what it mends."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from ctxopt.corpus.characters import decode_escapes, mend_encoding, remove_markup
from ctxopt.corpus.drawn_tables import cells_for_drawn_tables
from ctxopt.corpus.gutenberg import (
    has_boilerplate,
    without_boilerplate,
    without_unmarked_boilerplate,
)
from ctxopt.corpus.settings import Reading
from ctxopt.corpus.wrapping import ends_sentence, laid_out_width, unwrap, wrap_width
from ctxopt.files import counted

_MAX_HELD_LINES = 100
_BULLET = re.compile("^[\u2022\u25e6\u25aa] *", re.MULTILINE)
# What is counted, with what a note calls one of it and several.
_MENDED = {
    "wrapped": ("wrapped line joined", "wrapped lines joined"),
    "hyphens": ("hyphenated word made whole", "hyphenated words made whole"),
    "tables": ("drawn table read by its cells", "drawn tables read by their cells"),
    "escapes": ("written escape decoded", "written escapes decoded"),
    "markup": ("tag or entity removed", "tags and entities removed"),
    "garbled": ("line in a wrong encoding mended", "lines in a wrong encoding mended"),
    "gutenberg": (
        "book cut from Project Gutenberg's header and licence",
        "books cut from Project Gutenberg's header and licence",
    ),
}


def cleans(reading: Reading) -> bool:
    """Return whether raw text is mended under these settings."""
    return reading.clean and reading.version >= 3 and reading.tokenises


def clean_blocks(
    blocks: Iterable[str], language: str | None, mended: Counter[str]
) -> Iterator[str]:
    """Yield a plain file's blocks of whole lines, mended."""
    held = ""
    for block, following in pairwise(chain(without_boilerplate(blocks, mended), [None])):
        text = cells_for_drawn_tables(mend_encoding(block or "", mended), mended)
        text, held = held + text, ""
        if width := wrap_width(text):
            end = _last_sentence_end(text) if following else len(text)
            text, held = unwrap(text[:end], width, language, mended), text[end:]
        yield remove_markup(text, mended)


def _last_sentence_end(text: str) -> int:
    """Return the end of the last line that ends a sentence, if one is near the text's end."""
    end = len(text)
    for line in reversed(text.rsplit("\n", _MAX_HELD_LINES)[1:]):
        if line.strip() and ends_sentence(line):
            return min(end + 1, len(text))
        end -= len(line) + 1
    return len(text)


def is_running_text(opening: str) -> bool:
    """Return whether a file that starts so is one text, whose lines are no documents."""
    return has_boilerplate(opening) or wrap_width(opening) is not None


def clean_line(line: str, mended: Counter[str]) -> str:
    """Return a line that is a document by itself, mended."""
    return remove_markup(mend_encoding(line, mended), mended)


def clean_cell(cell: str, language: str | None, mended: Counter[str]) -> str:
    """Return the text of a table's cell, mended."""
    text = mend_encoding(decode_escapes(cell, mended), mended)
    if text.count("\n") > 1:
        text = _book(re.sub("\r\n?", "\n", text), mended)
        if width := wrap_width(text):
            text = unwrap(text, width, language, mended)
    return remove_markup(text, mended)


def clean_document(text: str, is_wrapped: bool, language: str | None, mended: Counter[str]) -> str:
    """Return a converted document, mended. Any tags in it are what its author wrote about."""
    text = _book(mend_encoding(text, mended), mended)
    if not is_wrapped:
        return text
    return _BULLET.sub("", unwrap(text, laid_out_width(text), language, mended))


def _book(text: str, mended: Counter[str]) -> str:
    if has_boilerplate(text):
        return "".join(without_boilerplate([text], mended))
    return without_unmarked_boilerplate(text, mended)


def mended_note(mended: Counter[str]) -> str | None:
    """Return a sentence on what was mended."""
    counts = [counted(mended[what], *names) for what, names in _MENDED.items() if mended[what]]
    if not counts:
        return None
    return f"Cleaned: {', '.join(counts)}. `--set reading.clean=false` keeps the text as it is."
