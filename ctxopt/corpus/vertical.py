"""Converts vertical files: a token on each line, with its tag and lemma, between XML tags."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ctxopt.corpus.chunks import NEW_DOCUMENT, Chunk, gather
from ctxopt.corpus.conll_variants import read_without_further_columns
from ctxopt.corpus.formats import CONLL
from ctxopt.corpus.sentences import MAX_SENTENCE_TOKENS
from ctxopt.corpus.settings import Reading
from ctxopt.files import read_lines

_TAG = re.compile(r"<(/?)([A-Za-z?!][\w:.-]*)[^\t]*>")
_SENTENCE_TAGS = {"s", "sentence"}
_DOCUMENT_TAGS = {"text", "doc"}
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&"}  # in this order
_LEMMA_WITH_TAG = re.compile(r".+-[a-z]")  # as in otter-n
_PARSED_ROW = re.compile(r"[0-9]+(\t[^\t]*){5}\t[0-9]+\t[^\t0-9].*|[0-9]+[-.][0-9]+\t.*")
_SAMPLED_LINES = 2000


class _Layout(NamedTuple):
    """What the columns of a file hold. No vertical file says so itself."""

    form: int
    lemma: int | None
    tag: int | None
    lemma_has_tag: bool
    marks_sentences: bool


def is_vertical(lines: Sequence[str]) -> bool:
    """Return whether a file's first lines are tokens, with sentence tags or further columns."""
    rows = _rows(lines)
    if not rows or sum(" " in "".join(row[:2]) for row in rows) > 0.1 * len(rows):
        return False
    tags = {tag[2] for tag in map(_TAG.fullmatch, lines) if tag}
    if tags & _SENTENCE_TAGS:
        return not any("</" in row[0] for row in rows)  # other XML has words between its tags
    widths = {len(row) for row in rows}
    if len(widths) > 1 or widths == {1}:
        return False
    return bool(tags) or "" in lines or _layout(lines).lemma is not None


def read_vertical(path: Path, reading: Reading) -> Iterator[Chunk]:
    """Yield a vertical file as CoNLL-U. It has heads only if its columns are those of CoNLL."""
    opening = [
        line.strip() for _, line in islice(read_lines(path, reading.encoding), _SAMPLED_LINES)
    ]
    if reading.version >= 3 and _is_parsed(opening):
        return map(_unescaped, read_without_further_columns(path, reading))
    lines = (line.strip("\ufeff \t") for _, line in read_lines(path, reading.encoding))
    return gather(path, CONLL, _sentences(lines, _layout(opening)))


def _is_parsed(lines: Sequence[str]) -> bool:
    """Return whether the rows between the tags are CoNLL's, and each sentence's end is marked."""
    rows = [line for line in lines if line and line[0] != "#" and not _TAG.fullmatch(line)]
    return bool(rows) and all(map(_PARSED_ROW.fullmatch, rows)) and _marks_sentences(lines)


def _marks_sentences(lines: Sequence[str]) -> bool:
    return any(not line or line in ("</s>", "</sentence>") for line in lines)


def _unescaped(chunk: Chunk) -> Chunk:
    return chunk._replace(text=_unescape(chunk.text.decode()).encode())


def _unescape(text: str) -> str:
    """Do what `xml.sax.saxutils.unescape` does, whose module imports a whole HTTP client."""
    for entity, character in _ENTITIES.items():
        text = text.replace(entity, character)
    return text


def _sentences(lines: Iterator[str], layout: _Layout) -> Iterator[str]:
    rows: list[str] = []
    for line in lines:
        tag = _TAG.fullmatch(line)
        if tag:
            ends_sentence = tag[2] in _SENTENCE_TAGS or tag[2] in _DOCUMENT_TAGS or tag[2] == "p"
        elif line:
            form, lemma, word_class = _token(line.split("\t"), layout)
            rows.append(f"{len(rows) + 1}\t{form}\t{lemma}\t{word_class}\t_\t_\t_\t_\n")
            is_full_stop = not layout.marks_sentences and form in (".", "!", "?")
            ends_sentence = is_full_stop or len(rows) == MAX_SENTENCE_TOKENS
        else:
            ends_sentence = True
        if ends_sentence and rows:
            yield "".join(rows) + "\n"
            rows = []
        if tag and not tag[1] and tag[2] in _DOCUMENT_TAGS:
            yield NEW_DOCUMENT
    yield "".join(rows)


def _token(cells: list[str], layout: _Layout) -> tuple[str, str, str]:
    def cell(place: int | None) -> str:
        text = cells[place] if place is not None and place < len(cells) else "_"
        return _unescape(text) if "&" in text else text

    lemma = cell(layout.lemma)
    if layout.lemma_has_tag:
        lemma = lemma.rpartition("-")[0]
    return cell(layout.form), "_" if lemma == "<unknown>" else lemma, cell(layout.tag)


def _rows(lines: Sequence[str]) -> list[list[str]]:
    return [line.split("\t") for line in lines if line and not _TAG.fullmatch(line)]


def _layout(lines: Sequence[str]) -> _Layout:
    """Take as lemmas the first column that mostly starts like the forms, and as tags another."""
    rows = _rows(lines)
    is_numbered = all(len(row) > 1 and row[0].isdecimal() for row in rows)
    form = 1 if is_numbered else 0
    others = range(form + 1, max(map(len, rows), default=0))

    def is_like_forms(place: int) -> bool:
        alike = sum(row[form][:2].lower() == row[place][:2].lower() for row in reaching(place))
        return alike > len(rows) / 2

    def reaching(place: int) -> list[list[str]]:
        return [row for row in rows if place < len(row)]

    lemma = next(filter(is_like_forms, others), None)
    tag = next((place for place in others if place != lemma), None)
    has_tag = lemma is not None and all(
        _LEMMA_WITH_TAG.fullmatch(r[lemma]) for r in reaching(lemma)
    )
    return _Layout(form, lemma, tag, has_tag, _marks_sentences(lines))
