"""Encodes a chunk by itself, so that chunks can be encoded at the same time."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctxopt._strings import StringTable
from ctxopt.corpus.chunks import Chunk
from ctxopt.corpus.formats import TEXT
from ctxopt.corpus.sentences import Damage, Event, NewDocument, Scan, Sentence
from ctxopt.corpus.settings import Reading
from ctxopt.errors import CtxoptError


class Cells(NamedTuple):
    """A string for each token, as the file spells it."""

    # The distinct strings in order of appearance, each followed by a line feed. With None, the
    # ids are already those of the column's own table.
    lines: bytes | None
    ids: NDArray[np.int32]  # each token's line

    @staticmethod
    def blank(tokens: int) -> "Cells":
        """Return the tags or labels of plain text."""
        return Cells(b"\n" if tokens else b"", np.zeros(tokens, np.int32))


@dataclass(frozen=True)
class EncodedChunk:
    """A chunk's tokens by columns, ready to be appended to the store."""

    path: Path
    cells: dict[str, Cells]  # forms, tags, labels and, if there are any, lemmas
    heads: NDArray[np.int32]  # the distance from each token to its head, 0 for none
    sentences: NDArray[np.int64]  # where each starts
    documents: NDArray[np.int64]
    skipped: int
    warning: str | None


def encode_chunk(chunk: Chunk, reading: Reading) -> EncodedChunk:
    """Encode a chunk with its format's compiled reader, and what that leaves with the other."""
    encoder = _Encoder(chunk, reading)
    encoder.add_events(chunk.damage)
    text = chunk.text
    position, line = 0, chunk.first_line
    while True:
        rest = memoryview(text)[position:]
        scan = chunk.format.scan(rest)
        encoder.add_scan(rest, scan)
        start = position + scan.bytes_read
        if start == len(text):
            return encoder.result()

        sentence_end = re.compile(chunk.format.sentence_end).search(text, start)
        end = sentence_end.end() if sentence_end else len(text)
        line += text.count(b"\n", position, start)
        encoder.add_events(chunk.format.read(text[start:end].decode(), line))
        line += text.count(b"\n", start, end)
        position = end


class _Encoder:
    """Collects the sentences of a chunk from either reader, in order."""

    def __init__(self, chunk: Chunk, reading: Reading) -> None:
        self._path = chunk.path
        self._warning = chunk.warning
        self._skip_damaged = reading.skip_damaged
        columns = ["forms"] if chunk.format is TEXT else ["forms", "tags", "labels"]
        if chunk.format.has_lemmas or reading.unit == "lemma_pos":
            columns.append("lemmas")
        self._tables = {column: StringTable() for column in columns}
        self._ids: dict[str, list[NDArray[np.int32]]] = {column: [] for column in columns}
        self._heads: list[NDArray[np.int32]] = []
        self._sentences: list[NDArray[np.int64]] = []
        self._documents = [0] if chunk.opens_file else []
        self._tokens = 0
        self._skipped = 0

    def add_scan(self, text: memoryview, scan: Scan) -> None:
        for column, table in self._tables.items():
            self._ids[column].append(table.add_spans(text, getattr(scan, column)))
        self._heads.append(scan.heads.copy())  # a view would keep the scan's whole buffer
        self._sentences.append(self._tokens + scan.sentences)
        self._documents += (self._tokens + scan.documents).tolist()
        self._tokens += len(scan.heads)

    def add_events(self, events: Iterable[Event]) -> None:
        for event in events:
            if isinstance(event, NewDocument):
                self._documents.append(self._tokens)
            elif isinstance(event, Damage):
                self._add_damage(event)
            elif event.forms:
                self._add_sentence(event)

    def _add_damage(self, damage: Damage) -> None:
        if not self._skip_damaged:
            raise CtxoptError(
                f"{self._path}, line {damage.line}: {damage.reason}. "
                "Mend the line, or pass --skip-damaged to leave such sentences out."
            )
        self._skipped += 1

    def _add_sentence(self, sentence: Sentence) -> None:
        for column, table in self._tables.items():
            lines = "\n".join(getattr(sentence, column)) + "\n"
            self._ids[column].append(table.add_lines(lines.encode()))
        distances = [head - word if head else 0 for word, head in enumerate(sentence.heads, 1)]
        self._heads.append(np.array(distances, np.int32))
        self._sentences.append(np.array([self._tokens], np.int64))
        self._tokens += len(distances)

    def result(self) -> EncodedChunk:
        cells = {
            column: Cells(table.lines(), np.concatenate(self._ids[column]))
            for column, table in self._tables.items()
        }
        blanks = Cells.blank(self._tokens)
        return EncodedChunk(
            self._path,
            {"tags": blanks, "labels": blanks} | cells,
            np.concatenate(self._heads),
            np.concatenate(self._sentences),
            np.array(self._documents, np.int64),
            self._skipped,
            self._warning,
        )
