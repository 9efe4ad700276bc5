"""Sparse tables of weights. SciPy is imported late, since a model loads without it."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def count_table(lists: Sequence[Sequence[int]], columns: int) -> "csr_array":
    """Return a row for each list, with how often it has each number."""
    from scipy.sparse import csr_array

    numbers = np.fromiter(chain.from_iterable(lists), np.int32)
    starts = np.cumsum([0, *map(len, lists)], dtype=np.int32)
    return csr_array((np.ones(len(numbers), np.float32), numbers, starts), (len(lists), columns))


def as_shares(weights: "csr_array") -> "csr_array":
    """Scale positive weights in place, so that those of each row add up to 1, and return them."""
    weights.data /= np.repeat(weights.sum(axis=1), np.diff(weights.indptr))
    return weights
