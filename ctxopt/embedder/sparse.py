"""Sparse tables of weights. SciPy is imported late, since known words need none of it."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Weights(NamedTuple):
    """The three arrays of a sparse table, under the names that SciPy's `csr_array` has for them."""

    data: NDArray[np.float32]
    indices: NDArray[np.integer[Any]]
    indptr: NDArray[np.integer[Any]]

    @classmethod
    def counting(cls, lists: Sequence[Sequence[int]]) -> Self:
        """Return a row for each list, with a 1 for each of its numbers."""
        numbers = np.fromiter(chain.from_iterable(lists), np.int32)
        starts = np.cumsum([0, *map(len, lists)], dtype=np.int32)
        return cls(np.ones(len(numbers), np.float32), numbers, starts)

    @classmethod
    def of(cls, table: "csr_array") -> Self:
        """Return the arrays of one of SciPy's tables."""
        return cls(table.data, table.indices, table.indptr)

    def table(self, columns: int) -> "csr_array":
        """Return SciPy's table, which shares the arrays."""
        from scipy.sparse import csr_array

        return csr_array(tuple(self), (len(self.indptr) - 1, columns))

    def without_zeros(self) -> "Weights":
        """Return the table without the entries that are 0."""
        kept = np.flatnonzero(self.data)
        starts = np.searchsorted(kept, self.indptr).astype(self.indptr.dtype)
        return Weights(self.data[kept], self.indices[kept], starts)

    def summed(self, columns: int) -> "Weights":
        """Return the table with one entry for each column of a row."""
        row_starts = np.arange(len(self.indptr)) * columns
        places = np.repeat(row_starts[:-1], np.diff(self.indptr)) + self.indices
        places, place_of_entry = np.unique(places, return_inverse=True)
        sums = np.bincount(place_of_entry, self.data).astype(np.float32)
        return Weights(sums, places % columns, np.searchsorted(places, row_starts))


def count_table(lists: Sequence[Sequence[int]], columns: int) -> "csr_array":
    """Return a row for each list, with how often it has each number."""
    return Weights.counting(lists).table(columns)


def as_shares(weights: "csr_array") -> "csr_array":
    """Scale positive weights in place, so that those of each row add up to 1, and return them."""
    weights.data /= np.repeat(weights.sum(axis=1), np.diff(weights.indptr))
    return weights
