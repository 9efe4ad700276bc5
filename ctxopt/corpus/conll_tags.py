"""Reads CoNLL whose rows stand between lines of tags, such as `<s>` and `<text id="1">`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ctxopt.corpus.chunks import NEW_DOCUMENT, Chunk, cut_into_chunks
from ctxopt.corpus.formats import CONLL
from ctxopt.corpus.settings import Reading

# A row has tabs or opens with its id, so a token such as `<s>` is never taken for a tag.
_TAG = rb"<[/?!]?[A-Za-z-][^\t\n]*>[ \t]*"
_TAG_LINE = rb"(?:\xef\xbb\xbf)?[ \t]*" + _TAG
_FIRST_ROW = rb"(?:#[^\n]*\n)*1[-\t ]"
_ENDING_TAG = rb"</?(?i:s|sentence|p|text|doc)[ />]"

_TAGS = re.compile(rb"(?:\n%s(?=\n|\Z))+(?=(\n%s)?)" % (_TAG_LINE, _FIRST_ROW))
_TAG_AT_LINE_END = re.compile(_TAG + rb"(?:\n|\Z)")
_ENDS_SENTENCE = re.compile(_ENDING_TAG)
_OPENS_DOCUMENT = re.compile(rb"<(?i:text|doc|document|article)[ >]")
_IS_TAG_LINE = re.compile(_TAG_LINE).fullmatch
_CUT_AT_TAGS = CONLL._replace(
    sentence_end=rb"\n[ \t]*(?:\n|%s[^\t\n]*\n|<[^\t\n]*>\n(?=%s))" % (_ENDING_TAG, _FIRST_ROW)
)


def without_tags(lines: Sequence[str]) -> list[str]:
    """Return the lines that are not tags."""
    return [line for line in lines if not _IS_TAG_LINE(line.encode(errors="replace"))]


def cut_conll(path: Path, reading: Reading) -> Iterator[Chunk]:
    """Yield CoNLL in chunks, with blank lines and comments in the place of its tags."""
    if reading.version < 3:
        yield from cut_into_chunks(path, CONLL, reading.encoding)
        return
    for chunk in cut_into_chunks(path, _CUT_AT_TAGS, reading.encoding):
        text = chunk.text
        if _has_tags(text):
            text = _TAGS.sub(_replacement, b"\n" + text)[1:]
        yield chunk._replace(format=CONLL, text=text)


def _has_tags(text: bytes) -> bool:
    """Return whether a line is a tag. A search for `<` is far quicker than trying each line."""
    return any(
        _IS_TAG_LINE(text, text.rfind(b"\n", 0, tag.start()) + 1, tag.end() - tag[0].count(b"\n"))
        for tag in _TAG_AT_LINE_END.finditer(text)
    )


def _replacement(tags: re.Match[bytes]) -> bytes:
    """Return a line for each of some adjacent lines of tags, so that errors name the right line."""
    count, precedes_first_row = tags[0].count(b"\n"), tags[1] is not None
    if _OPENS_DOCUMENT.search(tags[0]):
        # Directly after a row, the sentence needs a blank line even if there is no tag to spare.
        follows_row = tags.start() > 0 and tags.string[tags.start() - 1] != ord("\n")
        return b"\n" * max(count, 1 + follows_row) + NEW_DOCUMENT.strip().encode()
    if precedes_first_row or _ENDS_SENTENCE.search(tags[0]):
        return b"\n" * count
    return b"\n#" * count  # such as <g/> or <name>, inside a sentence
