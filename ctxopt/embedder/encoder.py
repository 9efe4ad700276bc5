"""The quick way from texts to vectors: each distinct piece between spaces is analysed once."""

import os
import threading
from array import array
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ctxopt._strings import StringTable
from ctxopt.embedder import _pooling
from ctxopt.embedder.analyser import Analyser, ModelAnalyser
from ctxopt.embedder.phrases import Names, QuickStep, Tokens
from ctxopt.embedder.pooling import damped
from ctxopt.embedder.sparse import Weights
from ctxopt.embedder.vectors import Matrix
from ctxopt.errors import CtxoptError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_TEXT_CHARACTERS = 2**28
_MAX_KEPT = 1_000_000  # pieces and their rows. Past that, all are forgotten.
_BATCH_CHARACTERS = 2**22
_THREAD_PIECES = 5000  # fewer are not worth a thread
_TEXT_END = 0


_Ids = NDArray[np.int32]
_Starts = NDArray[np.int64]


class PieceNumbers:
    """Numbers the distinct pieces of texts, in the order in which they come."""

    def __init__(self) -> None:
        self._table = StringTable()

    def __len__(self) -> int:
        return len(self._table)

    def number(self, texts: Sequence[str]) -> tuple[_Starts, _Ids, list[str]]:
        """Return where each text's pieces start, their numbers, and the pieces that are new."""
        known, end = len(self._table), chr(_TEXT_END)
        joined = end.join([*texts, ""])
        if joined.count(end) > len(texts):
            joined = "".join(text.replace(end, " ") + end for text in texts)
        data = joined.encode(errors="ignore")
        spans, firsts = _pooling.split(data, _TEXT_END)
        ids = self._table.add_spans(memoryview(data), spans)
        if len(self._table) == known:
            return firsts, ids, []
        is_new = ids >= known
        new_spans = spans[is_new][np.unique(ids[is_new], return_index=True)[1]].tolist()
        return firsts, ids, [data[start:stop].decode() for start, stop in new_spans]


class PhraseNumbers:
    """Does what `PieceNumbers` does, but for words and phrases, since a phrase spans pieces."""

    def __init__(self, analyser: ModelAnalyser) -> None:
        self._analyser = analyser
        self._names = Names()
        self._steps = [QuickStep(step, self._names) for step in analyser.vocabulary.phrases]
        self._numbers = np.empty(0, np.int32)  # by name, or -1 until a text has had it
        self._count = 0
        self._forget_pieces()

    def __len__(self) -> int:
        return self._count

    def number(self, texts: Sequence[str]) -> tuple[_Starts, _Ids, list[str]]:
        """Return where each text's words start, their numbers, and the words that are new."""
        firsts, words = self._words_of(texts)
        is_first = np.zeros(len(words) + 1, bool)
        is_first[firsts] = True
        tokens = Tokens(words, is_first[:-1].view(np.int8), is_first[:-1])
        for step in self._steps:
            tokens, is_left = step.join(tokens)
            firsts = np.concatenate([[0], np.cumsum(is_left)])[firsts]
        if (missing := len(self._names.names) - len(self._numbers)) > 0:
            self._numbers = np.pad(self._numbers, (0, missing), constant_values=-1)
        new = np.unique(tokens.ids[self._numbers[tokens.ids] < 0])
        self._count += len(new)
        self._numbers[new] = np.arange(self._count - len(new), self._count)
        return firsts, self._numbers[tokens.ids], [self._names.names[n] for n in new.tolist()]

    def _forget_pieces(self) -> None:
        self._pieces = PieceNumbers()
        self._starts, self._words = array("q", [0]), array("q")  # of each piece

    def _words_of(self, texts: Sequence[str]) -> tuple[_Starts, NDArray[np.int64]]:
        if len(self._pieces) > _MAX_KEPT or len(self._pieces) != len(self._starts) - 1:
            self._forget_pieces()
        firsts, ids, new_pieces = self._pieces.number(texts)
        for words in self._analyser.words_of(new_pieces):
            self._words.extend(map(self._names.add, words))
            self._starts.append(len(self._words))
        before, places = gathered(np.frombuffer(self._starts, np.int64), ids)
        return before[firsts], np.frombuffer(self._words, np.int64)[places]


class Encoder:
    """Computes what `Embedder.text_vectors` does, in compiled loops. Threads take turns at it."""

    def __init__(self, analyser: Analyser, matrix: Matrix) -> None:
        self._analyser = analyser
        self._matrix = np.ascontiguousarray(matrix)
        self._lock = threading.Lock()
        self._forget()

    def encode(self, texts: Sequence[str]) -> Matrix:
        """Return a row of length 1, or of zeros, for each text."""
        out = np.empty((len(texts), self._matrix.shape[1]), np.float32)
        with self._lock:
            for batch in batches(texts):
                if self._analyser.needs_whole_texts:
                    out[batch] = unit_sums(self._analyser.texts(texts[batch]), self._matrix)
                    continue
                firsts, ids = self._pieces_of(texts[batch])
                if self._analyser.damps_repeats:
                    out[batch] = unit_sums(self._text_weights(firsts, ids), self._matrix)
                else:
                    table = self._starts, self._rows, self._weights, self._matrix
                    _pool(firsts, ids, table, out[batch])
        return out

    def _forget(self) -> None:
        analyser = self._analyser
        self._pieces: PieceNumbers | PhraseNumbers = PieceNumbers()
        self._analyse: Callable[[list[str]], Weights] = analyser.piece_weights
        if isinstance(analyser, ModelAnalyser) and analyser.vocabulary.phrases:
            self._pieces, self._analyse = PhraseNumbers(analyser), analyser.single_word_weights
        self._starts = array("q", [0])  # of each piece's rows and weights, and then their end
        self._rows, self._weights = array("i"), array("f")

    def _pieces_of(self, texts: Sequence[str]) -> tuple[_Starts, _Ids]:
        """Return where each text's pieces start, and their ids. New ones are analysed."""
        known = len(self._pieces)
        # The two differ if Ctrl-C came while pieces were being analysed.
        if known + len(self._rows) > _MAX_KEPT or known != len(self._starts) - 1:
            self._forget()
        firsts, ids, new_pieces = self._pieces.number(texts)
        if new_pieces:
            weights = self._analyse(new_pieces)
            ends = weights.indptr[1:].astype(np.int64) + len(self._rows)
            self._rows.frombytes(weights.indices.astype(np.int32).tobytes())
            self._weights.frombytes(weights.data.astype(np.float32).tobytes())
            self._starts.frombytes(ends.tobytes())
        return firsts, ids

    def _text_weights(self, firsts: _Starts, ids: _Ids) -> Weights:
        """Return each text's weights over the rows, with its repeats counted together."""
        before, places = gathered(np.frombuffer(self._starts, np.int64), ids)
        entries = (
            np.frombuffer(self._weights, "f4")[places],
            np.frombuffer(self._rows, "i4")[places],
        )
        weights = Weights(*entries, before[firsts]).summed(len(self._matrix))
        return weights._replace(data=damped(weights.data))


def unit_sums(weights: "csr_array | Weights", matrix: Matrix) -> Matrix:
    """Return the sum of a matrix's rows for each text's weights, scaled to length 1."""
    texts = len(weights.indptr) - 1
    out = np.empty((texts, matrix.shape[1]), np.float32)
    rows = weights.indices.astype(np.int32, copy=False)
    table = weights.indptr.astype(np.int64), rows, weights.data, np.ascontiguousarray(matrix)
    # Each text stands for one piece, which has all its rows.
    _pool(np.arange(texts + 1), np.arange(texts, dtype=np.int32), table, out)
    return out


def _pool(firsts: _Starts, ids: _Ids, table: tuple[Any, Any, Any, Matrix], out: Matrix) -> None:
    def pool(start: int, end: int) -> None:
        _pooling.pool(firsts[start : end + 1], ids, *table, out[start:end])

    if len(ids) < 2 * _THREAD_PIECES:
        pool(0, len(out))
        return
    threads = min(os.cpu_count() or 1, len(ids) // _THREAD_PIECES)
    cuts = np.searchsorted(firsts, np.linspace(0, len(ids), threads + 1)[1:-1]).tolist()
    with ThreadPoolExecutor(threads) as executor:
        list(executor.map(pool, [0, *cuts], [*cuts, len(out)]))


def gathered(starts: _Starts, ids: _Ids) -> tuple[_Starts, _Starts]:
    """Join the entries of some pieces, given where each distinct piece's entries start.

    Returns how many entries come before each of the pieces and before the end, and their places.
    """
    sizes = starts[ids + 1] - starts[ids]
    before = np.concatenate([[0], np.cumsum(sizes)])
    return before, np.repeat(starts[ids] - before[:-1], sizes) + np.arange(before[-1])


def batches(texts: Sequence[str]) -> Iterator[slice]:
    """Yield stretches of texts that are short enough for the loops' 32-bit positions."""
    if sum(map(len, texts)) <= _BATCH_CHARACTERS:
        yield slice(len(texts))
        return
    start = size = 0
    for end, length in enumerate(map(len, texts), 1):
        if length > MAX_TEXT_CHARACTERS:
            raise CtxoptError(f"A text is limited to {MAX_TEXT_CHARACTERS:,} characters.")
        size += length
        if size > _BATCH_CHARACTERS or end == len(texts):
            yield slice(start, end)
            start, size = end, 0
