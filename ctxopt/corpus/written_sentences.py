"""Reads a file's sentences as they are written there, each beside the text that is trained on."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from icu4py.breakers import SentenceBreaker

from ctxopt.corpus.abbreviations import OPENING_PIECES, Abbreviations, Stop
from ctxopt.corpus.characters import decode_escapes
from ctxopt.corpus.cleaning import clean_line
from ctxopt.corpus.file_types import FILE_TYPES
from ctxopt.corpus.gutenberg import has_boilerplate, without_boilerplate
from ctxopt.corpus.hyphens import HYPHENS, JOINT, mend_hyphens
from ctxopt.corpus.sentences import Damage
from ctxopt.corpus.sources import Source
from ctxopt.corpus.tables import as_text
from ctxopt.corpus.wrapping import with_spaces_for_wraps, wrap_width
from ctxopt.files import reading as opened

NO_LINE = 0
MAX_CHARACTERS = 2000  # A longer stretch, as in text without punctuation, is cut at spaces.

_BLOCK_CHARACTERS = 2**21
_PART = re.compile(r"\S.{0,299}(?=\s|$)|\S{300}", re.DOTALL)
_DOCUMENT_MARK = re.compile(r"\n(?:#[ \t]*newdoc.*|<doc id=.*>|</doc>)")
_HYPHEN_AT_LINE_END = re.compile(rf"([{HYPHENS}])(?<=[^\W_].)[ \t]*\n[ \t]*(?=[^\W_])")
_CONLL_SENTENCE = re.compile(r"(?:^[ \t]*\S.*\n?)+", re.MULTILINE)
_CONLL_TEXT = re.compile(r"^#\s*text\s*=[ \t]*(.*\S)", re.MULTILINE)
_FORM, _LEMMA, _TAG, _LEAST_COLUMNS = 1, 2, 3, 8


class WrittenSentence(NamedTuple):
    """A sentence of a file."""

    text: str
    line: int  # at which it starts, or its table's row does. A converted file has NO_LINE.
    words: str  # mended, on one line. Those of CoNLL have spaces between them, and none inside.


def text_sentences(source: Source) -> Iterator[WrittenSentence | Damage]:
    """Yield the sentences of plain text, of a table's column, or of a document's prose."""
    splitter = _Splitter(source.reading.language)
    if source.kind.cells:
        yield from _of_table(source, splitter)
    elif source.conversion:
        for text in source.documents(Counter()):
            for start, end in splitter.spans(text, may_be_wrapped=False):
                yield WrittenSentence(text[start:end], NO_LINE, text[start:end])
    else:
        yield from _of_plain_text(source, splitter)


def conll_sentences(source: Source, unit: str) -> Iterator[WrittenSentence | Damage]:
    """Yield the sentences of a file with a token a line, with their words in a model's unit."""
    has_own_lines = source.kind is FILE_TYPES["conll"]
    for chunk in source.chunks(Counter()):
        yield from chunk.damage
        text, line, done = chunk.text.decode(), chunk.first_line, 0
        for block in _CONLL_SENTENCE.finditer(text):
            line, done = line + text.count("\n", done, block.start()), block.start()
            lines = (each.lstrip("\ufeff ") for each in block[0].split("\n"))
            rows = [each.split("\t") for each in lines if each and each[0] != "#"]
            if any(len(row) < _LEAST_COLUMNS for row in rows):
                yield Damage(line, "a row has too few columns")
            elif rows:
                stated = _CONLL_TEXT.search(block[0])
                yield WrittenSentence(
                    stated[1] if stated else _surface_text(rows),
                    line if has_own_lines else NO_LINE,
                    _conll_words(rows, unit),
                )


def _conll_words(rows: list[list[str]], unit: str) -> str:
    rows = [row for row in rows if row[0].isdecimal()]
    if unit in ("lemma", "lemma_pos"):
        words = [row[_FORM] if row[_LEMMA] in ("_", "") else row[_LEMMA] for row in rows]
    else:
        words = [row[_FORM] for row in rows]
    if unit == "lemma_pos":
        words = [f"{word}_{row[_TAG]}" for word, row in zip(words, rows, strict=True)]
    return " ".join([word.replace(" ", "_") for word in words])


def _surface_text(rows: list[list[str]]) -> str:
    """Return the forms, spaced as the last column says, with `zum` in the place of `zu dem`."""
    parts, covered = list[str](), 0
    for row in rows:
        first, _, last = row[0].partition("-")
        if first.isdecimal() and int(first) > covered:
            parts += row[_FORM], "" if "SpaceAfter=No" in row[-1] else " "
            covered = int(last) if last.isdecimal() else covered
    return "".join(parts[:-1])


class _Splitter:
    """Finds sentences by Unicode's rules, with the exceptions that the tokeniser makes."""

    def __init__(self, language: str | None) -> None:
        self.language = language
        self._stop_after = Abbreviations(language).stop_after

    def spans(self, text: str, *, may_be_wrapped: bool = True) -> list[tuple[int, int]]:
        """Return where each sentence starts and ends, without the white space around it."""
        # Each change keeps every character in its place.
        text = text.replace("\r\n", " \n")
        text = _DOCUMENT_MARK.sub(lambda mark: "\n" * len(mark[0]), f"\n{text}")[1:]
        if may_be_wrapped and "\n" in text and (width := wrap_width(text)):
            text = with_spaces_for_wraps(text, width)
        parts = list(SentenceBreaker(text, self.language or "en"))
        spans, start = [], 0
        ends = accumulate(map(len, parts))
        for part, end, after in zip(parts, ends, [*parts[1:], ""], strict=False):
            if after and part[-1] != "\n" and self._goes_on(part, after):
                continue
            whole = text[start:end]
            if len(whole) > MAX_CHARACTERS:
                spans += [each.span() for each in _PART.finditer(text, start, end)]
            elif length := len(whole.strip()):
                start += len(whole) - len(whole.lstrip())
                spans.append((start, start + length))
            start = end
        return spans

    def _goes_on(self, part: str, after: str) -> bool:
        if after[0].islower() or (after[0].isdigit() and part[-1].isspace()):
            return True
        last = part.rsplit(maxsplit=1)[-1:]
        if not last or last[0][-1] != ".":
            return False
        stop = self._stop_after(last[0])
        if stop == Stop.BEFORE_AN_OPENER:
            return OPENING_PIECES.isdisjoint(after.split(maxsplit=1)[:1])
        return stop == Stop.NEVER


def _of_table(source: Source, splitter: _Splitter) -> Iterator[WrittenSentence | Damage]:
    path, kind, reading, _ = source
    assert kind.cells
    for cell in kind.cells(path, reading.encoding, reading.text_column):
        if isinstance(cell, Damage):
            yield cell
        elif isinstance(text := as_text(*cell), Damage):
            yield text
        else:
            text = text.encode(errors="replace").decode()  # JSON can hold half a character
            written = [text[start:end] for start, end in splitter.spans(text)]
            decoded = [decode_escapes(each, Counter()) for each in written]
            for each, words in zip(written, _mended(decoded, splitter.language), strict=True):
                yield WrittenSentence(each, cell[0], words)


def _of_plain_text(source: Source, splitter: _Splitter) -> Iterator[WrittenSentence]:
    line, held = 1, ""
    with opened(source.path, source.reading.encoding) as file:
        block = file.read(_BLOCK_CHARACTERS) + file.readline(MAX_CHARACTERS)
        while block:
            text, block = held + block, file.read(_BLOCK_CHARACTERS) + file.readline(MAX_CHARACTERS)
            spans = splitter.spans(text)
            cut = spans.pop()[0] if block and spans else len(text)  # the last may go on
            if has_boilerplate(text):
                spans = _within(spans, text, "".join(without_boilerplate([text], Counter())))
            written, done = [text[start:end] for start, end in spans], 0
            mended = _mended(written, splitter.language)
            for (start, _), each, words in zip(spans, written, mended, strict=True):
                line, done = line + text.count("\n", done, start), start
                yield WrittenSentence(each, line, words)
            line, held = line + text.count("\n", done, cut), text[cut:]


def _within(spans: list[tuple[int, int]], text: str, kept: str) -> list[tuple[int, int]]:
    """Return the spans whose sentences are left in what is kept of a text."""
    left, place = [], 0
    for start, end in spans:
        if 0 <= (found := kept.find(text[start:end], place)) <= place + MAX_CHARACTERS:
            left.append((start, end))
            place = found + end - start
    return left


def _mended(sentences: list[str], language: str | None) -> Iterator[str]:
    """Yield each sentence as it is trained on. Together, they show how a word is spelled."""
    mended = Counter[str]()
    text = "\r".join([each.replace("\r", "").replace(JOINT, " ") for each in sentences])
    if "\n" in text:
        text = mend_hyphens(_HYPHEN_AT_LINE_END.sub(rf"\1{JOINT}", text), language, mended)
    for sentence in text.split("\r") if sentences else ():
        yield clean_line(sentence, mended).replace("\n", " ")
