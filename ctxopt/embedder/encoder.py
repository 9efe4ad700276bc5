"""The quick way from texts to vectors: each distinct piece between spaces is analysed once."""

import os
import threading
from array import array
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from ctxopt._strings import StringTable
from ctxopt.embedder import _pooling
from ctxopt.embedder.analyser import Analyser
from ctxopt.embedder.vectors import Matrix
from ctxopt.errors import CtxoptError

MAX_TEXT_CHARACTERS = 2**28
_MAX_KEPT = 1_000_000  # pieces and their rows. Past that, all are forgotten.
_BATCH_CHARACTERS = 2**22
_THREAD_PIECES = 5000  # fewer are not worth a thread
_TEXT_END = 0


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
            for batch in _batches(texts):
                self._pool(*self._pieces_of(texts[batch]), out[batch])
        return out

    def _forget(self) -> None:
        self._pieces = StringTable()
        self._starts = array("q", [0])  # of each piece's rows and weights, and then their end
        self._rows, self._weights = array("i"), array("f")

    def _pieces_of(self, texts: Sequence[str]) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """Return where each text's pieces start, and their ids. New ones are analysed."""
        known = len(self._pieces)
        # The two differ if Ctrl-C came while pieces were being analysed.
        if known + len(self._rows) > _MAX_KEPT or known != len(self._starts) - 1:
            self._forget()
            known = 0
        end = chr(_TEXT_END)
        joined = end.join([*texts, ""])
        if joined.count(end) > len(texts):
            joined = "".join(text.replace(end, " ") + end for text in texts)
        data = joined.encode(errors="ignore")
        spans, firsts = _pooling.split(data, _TEXT_END)
        ids = self._pieces.add_spans(memoryview(data), spans)
        if len(self._pieces) > known:
            is_new = ids >= known
            new_spans = spans[is_new][np.unique(ids[is_new], return_index=True)[1]].tolist()
            weights = self._analyser.pieces([data[a:b].decode() for a, b in new_spans])
            ends = weights.indptr[1:].astype(np.int64) + len(self._rows)
            self._rows.frombytes(weights.indices.astype(np.int32).tobytes())
            self._weights.frombytes(weights.data.astype(np.float32).tobytes())
            self._starts.frombytes(ends.tobytes())
        return firsts, ids

    def _pool(self, firsts: NDArray[np.int64], ids: NDArray[np.int32], out: Matrix) -> None:
        def pool(start: int, end: int) -> None:
            table = self._starts, self._rows, self._weights, self._matrix
            _pooling.pool(firsts[start : end + 1], ids, *table, out[start:end])

        if len(ids) < 2 * _THREAD_PIECES:
            pool(0, len(out))
            return
        threads = min(os.cpu_count() or 1, len(ids) // _THREAD_PIECES)
        cuts = np.searchsorted(firsts, np.linspace(0, len(ids), threads + 1)[1:-1]).tolist()
        with ThreadPoolExecutor(threads) as executor:
            list(executor.map(pool, [0, *cuts], [*cuts, len(out)]))


def _batches(texts: Sequence[str]) -> Iterator[slice]:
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
