"""The setting `spread`, which evens out how crowded the words' neighbourhoods are.

In a crowded region, such as that of the colours or the months, all cosines are high, and even
opposites pass for synonyms. Elsewhere, true synonyms have a low cosine. So a word in a crowd moves
away from the words around it, and an isolated word moves towards them. This is localised centring
(Hara et al. 2015), with a step that depends on the density as in local scaling (Zelnik-Manor and
Perona 2004).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ctxopt.embedder.lookup import Positions
from ctxopt.embedder.vectors import Matrix, unit_rows

if TYPE_CHECKING:
    from ctxopt.embedder.embedder import Rows

COMMON_WORDS = 20_000
REFERENCE_WORDS = 2500  # taken evenly from the common ones. More are no better.
MAX_STEP = 0.4
SAME_WORD = 0.9  # A higher cosine is the word's own, or that of another form of it.
_TYPICAL_WORDS = 500  # of the references, whose median density is the usual one
_LEAST_DENSITY = 1e-12
_BLOCK_WORDS = 2048


@dataclass(frozen=True, eq=False)
class Spread:
    """Rows of length 1, commonest first, each moved by its density. They are made on demand."""

    rows: "Rows"
    strength: float

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of rows and of dimensions."""
        return self.rows.shape

    def __getitem__(self, rows: Positions | slice) -> Matrix:
        matrix = self.rows[rows]
        for start in range(0, len(matrix), _BLOCK_WORDS):
            block = matrix[start : start + _BLOCK_WORDS]
            block[:] = self._moved(block)
        return matrix

    def _moved(self, rows: Matrix) -> Matrix:
        cosines = self._cosines(rows)
        surroundings = unit_rows(cosines @ self._references)
        crowding = _log_density(cosines) - self._usual_log_density
        steps = np.clip(np.float32(self.strength) * crowding, -MAX_STEP, MAX_STEP)
        return unit_rows(rows - steps[:, None] * surroundings)

    def _cosines(self, rows: Matrix) -> Matrix:
        cosines = rows @ self._references.T
        cosines[cosines > SAME_WORD] = 0
        return cosines

    @cached_property
    def _references(self) -> Matrix:
        return self.rows[_evenly(REFERENCE_WORDS, min(self.shape[0], COMMON_WORDS))]

    @cached_property
    def _usual_log_density(self) -> np.float32:
        typical = self._references[_evenly(_TYPICAL_WORDS, len(self._references))]
        return np.float32(np.median(_log_density(self._cosines(typical))))


def _log_density(cosines: Matrix) -> Matrix:
    """Return the log of each row's cubic mean of positive cosines. The nearest count most."""
    positive = np.maximum(cosines, 0)
    cubes = np.einsum("ij,ij,ij->i", positive, positive, positive) / positive.shape[1]
    return np.asarray(np.log(np.maximum(cubes, _LEAST_DENSITY)) / 3, np.float32)


def _evenly(count: int, end: int) -> Positions:
    """Return at most `count` numbers below `end`, at even distances."""
    count = min(count, end)
    return np.arange(count) * end // count
