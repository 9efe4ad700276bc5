"""Turns chunks of raw text, which were split at spaces, into words and sentences."""

from array import array
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ctxopt._strings import StringTable
from ctxopt.corpus import _text
from ctxopt.corpus.abbreviations import OPENING_PIECES, Abbreviations, Stop
from ctxopt.corpus.encoder import Cells, EncodedChunk
from ctxopt.corpus.piece_groups import segment_pieces, selected_lines
from ctxopt.corpus.settings import Reading
from ctxopt.embedder.segmentation import PIECE_END, SENTENCE_END

_PIECE_END_ID, _SENTENCE_END_ID = 0, 1


class Tokeniser:
    """Segments each distinct piece between spaces once, and remembers its words.

    The words get their ids from `spellings`, an empty table.
    """

    def __init__(self, reading: Reading, spellings: StringTable) -> None:
        self._rules = reading.word_rules(tokenised=True)
        self._abbreviations = Abbreviations(reading.language) if reading.version >= 3 else None
        self._spellings = spellings
        spellings.add_lines(f"{PIECE_END}\n{SENTENCE_END}\n".encode())
        self._pieces = StringTable()
        self._starts = array("q", [0])  # of each piece's words, and then their end
        self._words = array("i")
        self._may_end = array("b")  # for each of those words, whether a sentence can end there
        self._may_open = array("b")  # for each piece, whether a sentence can begin with it
        self._stops = array("b")  # for each piece, its `Stop`
        self._is_opener = array("b")

    def tokenise(self, chunk: EncodedChunk) -> EncodedChunk:
        """Return a chunk with words in the place of its pieces."""
        local = chunk.cells["forms"]
        pieces = self._add_pieces(local.lines).take(local.ids)
        tokens, before, opens = _text.words_of_pieces(
            pieces, self._starts, self._words, self._may_end, self._may_open
        )
        if self._abbreviations:
            opens[before[self._after_abbreviations(pieces)]] = False
        opens[before[chunk.sentences]] = True

        blanks = Cells.blank(len(tokens))
        return replace(
            chunk,
            cells={"forms": Cells(None, tokens), "tags": blanks, "labels": blanks},
            heads=np.zeros(len(tokens), np.int32),
            sentences=np.flatnonzero(opens[:-1]),
            documents=before[chunk.documents],
        )

    def _after_abbreviations(self, pieces: NDArray[np.int32]) -> NDArray[np.int64]:
        """Return the places of the pieces that go on with a sentence after a full stop."""
        stops = np.frombuffer(self._stops, np.int8).take(pieces[:-1])
        places = np.flatnonzero(stops)
        next_opens = np.frombuffer(self._is_opener, bool).take(pieces[places + 1])
        return np.asarray(places[(stops[places] == Stop.NEVER) | ~next_opens] + 1)

    def _add_pieces(self, lines: bytes | None) -> NDArray[np.int32]:
        """Return the ids of distinct pieces, and segment those that are new."""
        assert lines is not None
        known = len(self._pieces)
        ids = self._pieces.add_lines(lines)
        if len(self._pieces) > known:
            self._segment(selected_lines(lines, ids >= known))
        return ids

    def _segment(self, pieces: bytes) -> None:
        ids = self._spellings.add_lines(segment_pieces(pieces, self._rules).encode())
        is_word = ids > _SENTENCE_END_ID
        ends = len(self._words) + np.cumsum(is_word)[ids == _PIECE_END_ID]
        self._starts.frombytes(ends.tobytes())
        self._words.frombytes(ids[is_word].tobytes())
        self._may_end.frombytes((ids[1:] == _SENTENCE_END_ID)[is_word[:-1]].tobytes())

        listed = pieces.decode().split("\n")[:-1]
        initials = np.array(listed, "U1")
        continues = np.strings.islower(initials) | np.strings.isdigit(initials)
        self._may_open.frombytes((~continues).tobytes())
        if self._abbreviations:
            stop_after = self._abbreviations.stop_after
            self._stops.extend([stop_after(each) if each[-1:] == "." else 0 for each in listed])
            self._is_opener.extend(map(OPENING_PIECES.__contains__, listed))
