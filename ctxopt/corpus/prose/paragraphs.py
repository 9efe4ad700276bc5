"""Puts each paragraph of a document on one line."""

import re
from collections.abc import Iterable

# Thai, Lao, Myanmar, Khmer, Chinese and Japanese, where a line's end stands for no space.
_UNSPACED = r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f]"
_UNSPACED_LINE_END = re.compile(rf"(?<={_UNSPACED})[ \t]*\n\s*(?={_UNSPACED})")
_INVISIBLE = re.compile(r"\xad\s*|[\x00-\x08\x0e-\x1b\ufeff\ufffc\ufffe\uffff\ud800-\udfff]")
# In UTF-8 that was once read as Latin-1, a space or a soft hyphen may be half of a letter.
_MISDECODED_SPACE = re.compile(r"[\xc2-\xdf][\x85\xa0\xad]")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_LETTER = re.compile(r"[^\W\d_]")


def one_line(paragraph: str) -> str:
    """Return a paragraph with single spaces, and without line ends or invisible characters."""
    if not paragraph.isascii():
        if _MISDECODED_SPACE.search(paragraph):
            from ftfy import fix_encoding  # slow to import

            paragraph = fix_encoding(paragraph)
        paragraph = _UNSPACED_LINE_END.sub("", paragraph)
    return " ".join(_INVISIBLE.sub("", paragraph).split())


def has_words(text: str) -> bool:
    """Return whether a text has a letter."""
    return bool(_LETTER.search(text))


def is_phrase(text: str) -> bool:
    """Return whether a text has several words, as a name or a value seldom has."""
    words = text.split(maxsplit=3)
    is_sentence = len(words) > 1 and text.rstrip().endswith((".", "!", "?"))
    return is_sentence or len(words) > 3 or bool(re.search(f"{_UNSPACED}{{6}}", text))


def as_document(paragraphs: Iterable[str]) -> str:
    """Return the paragraphs that have words, each on a line."""
    return "\n".join(filter(has_words, map(one_line, paragraphs)))


def at_blank_lines(text: str) -> list[str]:
    """Return the paragraphs of a text in which blank lines separate them."""
    return _BLANK_LINE.split(text)
