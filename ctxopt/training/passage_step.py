"""One step of the passage trainer: each span must pick out the rest of its passage in a batch.

A text's vector is a weighted sum of the table's rows, so a batch's vectors are one sparse product.
With s for a span's vector, r for that of the rest of its passage and d for those of the other
passages, each scaled to length 1, the span's loss is

    - log( exp(scale s.r) / (exp(scale s.r) + sum_d exp(scale s.d)) ).

Let p be the softmax of those scores. Up to the factor `scale`, which AdaGrad cancels, the gradient
is (p_r - 1) r + sum_d p_d d for s, (p_r - 1) s for r, and p_d s for each d. `_UnitRows.back` takes
it through the scaling, and the transposed sparse product takes it to the table's rows.

The step has four phases, each of which threads share by rows. No row's result depends on how they
are shared, so the table is the same for any number of threads.
"""

from collections.abc import Callable
from concurrent.futures import Executor
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from ctxopt.embedder.vectors import Matrix
from ctxopt.training._products import Products
from ctxopt.training._sgns import zero_matrix

_MIN_LENGTH = 1e-3  # of a sum, so that one of nothing gets no endless gradient


class Batch:
    """The weights of some texts over a table's rows, by text and by row.

    The texts are the passages, then equally many spans of each in their order, and then what each
    span takes away from its passage.
    """

    def __init__(self, texts: csr_array) -> None:
        self.starts = texts.indptr.astype(np.int32)
        self.entries = texts.indices.astype(np.int32), texts.data
        by_row = texts.tocsc()
        self.rows = np.flatnonzero(np.diff(by_row.indptr)).astype(np.int32)
        self.row_starts = np.append(by_row.indptr[self.rows], by_row.nnz).astype(np.int32)
        self.row_entries = by_row.indices.astype(np.int32), by_row.data


class _UnitRows:
    """Vectors that are scaled to length 1, with the lengths that they had."""

    def __init__(self, count: int, width: int) -> None:
        self.rows = zero_matrix(count, width)
        self._factors = np.zeros((count, 1), np.float32)

    def put(self, part: slice, sums: Matrix) -> None:
        self._factors[part] = 1 / np.maximum(np.sqrt(_dots(sums, sums)), _MIN_LENGTH)
        np.multiply(sums, self._factors[part], out=self.rows[part])

    def back(self, part: slice, gradient: Matrix) -> None:
        """Turn the gradient of some unit vectors into that of their sums, in place."""
        gradient -= _dots(gradient, self.rows[part]) * self.rows[part]
        gradient *= self._factors[part]


class PassageDescent:
    """Trains a table from `zero_matrix` in place, on batches of one size."""

    def __init__(
        self, table: Matrix, passages: int, spans_each: int, scale: float, kernel: str
    ) -> None:
        self._table, self._spans_each, self._scale = table, spans_each, scale
        self._products = Products(kernel)
        self._squares = np.zeros(len(table), np.float32)

        spans, width = passages * spans_each, table.shape[1]
        # It holds the sums of a batch's texts, and later their gradients.
        self._texts = zero_matrix(passages + 2 * spans, width)
        self._passages = _UnitRows(passages, width)
        self._spans, self._rests = _UnitRows(spans, width), _UnitRows(spans, width)
        self._passages_by_column = zero_matrix(width, passages)
        self._chances = zero_matrix(spans, passages)
        self._losses = np.zeros(spans, np.float32)
        self._count = passages

    def step(self, batch: Batch, rate: float, pool: Executor, threads: int) -> float:
        """Update the table, and return the mean loss before that. `pool` runs all but one share."""

        def share(phase: Callable[[slice], None], count: int) -> None:
            edges = np.linspace(0, count, min(threads, count) + 1).astype(int).tolist()
            first, *others = (slice(start, stop) for start, stop in pairwise(edges))
            futures = [pool.submit(phase, part) for part in others]
            phase(first)
            for future in futures:
                future.result()

        share(lambda passages: self._add_up(batch, passages), self._count)
        share(self._span_gradients, self._count)
        share(self._passage_gradients, self._count)
        share(lambda rows: self._descend(batch, rows, rate), len(batch.rows))
        return float(self._losses.mean())

    def _places(self, passages: slice) -> tuple[slice, slice, slice]:
        """Return some passages' spans, and where among the texts they and their removals are."""
        start, stop = passages.start * self._spans_each, passages.stop * self._spans_each
        offsets = 0, self._count, self._count + len(self._losses)
        spans, in_texts, removals = (slice(start + each, stop + each) for each in offsets)
        return spans, in_texts, removals

    def _add_up(self, batch: Batch, passages: slice) -> None:
        spans, in_texts, removals = self._places(passages)
        texts = self._texts
        for part in (passages, in_texts, removals):
            starts = batch.starts[part.start : part.stop + 1]
            self._products.sparse(starts, *batch.entries, self._table, texts[part])
        self._passages.put(passages, texts[passages])
        self._spans.put(spans, texts[in_texts])
        self._rests.put(spans, texts[passages].repeat(self._spans_each, axis=0) - texts[removals])
        self._passages_by_column[:, passages] = self._passages.rows[passages].T

    def _span_gradients(self, passages: slice) -> None:
        spans, in_texts, removals = self._places(passages)
        span_rows, rest_rows = self._spans.rows[spans], self._rests.rows[spans]
        self._products.dense(span_rows, self._passages_by_column, self._chances[spans])
        chances = self._chances[spans, : self._count]
        own = np.arange(len(chances)), np.arange(spans.start, spans.stop) // self._spans_each
        chances[own] = _dots(span_rows, rest_rows).ravel()
        np.exp(self._scale * (chances - 1), out=chances)  # no cosine is above 1
        chances /= chances.sum(axis=1, keepdims=True)
        self._losses[spans] = -np.log(chances[own])
        misses = 1 - chances[own][:, None]
        chances[own] = 0

        of_spans, of_removals = self._texts[in_texts], self._texts[removals]
        self._products.dense(chances, self._passages.rows, of_spans)
        of_spans -= misses * rest_rows
        self._spans.back(spans, of_spans)
        np.multiply(misses, span_rows, out=of_removals)  # minus the gradient of the rest
        self._rests.back(spans, of_removals)

    def _passage_gradients(self, passages: slice) -> None:
        gradient = self._texts[passages]
        self._products.dense(self._chances.T[passages], self._spans.rows, gradient)
        self._passages.back(passages, gradient)
        of_removals = self._texts[self._places(passages)[2]]
        gradient -= of_removals.reshape(len(gradient), self._spans_each, -1).sum(axis=1)

    def _descend(self, batch: Batch, rows: slice, rate: float) -> None:
        self._products.descend(
            batch.row_starts[rows.start : rows.stop + 1],
            *batch.row_entries,
            self._texts,
            batch.rows[rows],
            self._table,
            self._squares,
            rate,
            zero_matrix(1, self._table.shape[1]),
        )


def _dots(a: Matrix, b: Matrix) -> Matrix:
    """Return the product of each row with its fellow, as a column."""
    return np.asarray(np.einsum("ij,ij->i", a, b)[:, None])
