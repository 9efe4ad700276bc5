"""Blends: several tables' unit-length vectors side by side, each scaled by the root of its weight.

The cosine of two words is then the weighted mean of the members' cosines. A word that a member
lacks has zeros in that member's columns, before and after centring, so the others decide for it.
Whitening and a cut to fewer dimensions are one linear map of the result.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations_with_replacement

import numpy as np

from ctxopt.embedder.lookup import NOT_FOUND, Positions
from ctxopt.embedder.vectors import Matrix, unit_rows

SAMPLE_WORDS = 30_000  # statistics come from the commonest words, whose vectors are least noisy
# An axis with less than this share of the largest variance holds only rounding error.
_MIN_VARIANCE_SHARE = 1e-6
_BLOCK_WORDS = 4096


@dataclass(frozen=True, eq=False)
class Member:
    """One table of a blend, and the row that it has for each of a list of words."""

    key: Hashable  # equal for equal tables and lists
    matrix: Matrix
    positions: Positions  # NOT_FOUND for a word that it lacks

    def rows(self, words: Positions | slice) -> Matrix:
        """Return the unit-length vectors of some words of the list, with zeros for a gap."""
        positions = self.positions[words]
        rows = self.matrix[positions]
        rows[positions == NOT_FOUND] = 0
        return unit_rows(rows)


class Moments:
    """The means and products of members. They are kept, since a search blends the same few."""

    def __init__(self) -> None:
        self._means: dict[Hashable, Matrix] = {}
        self._products: dict[tuple[Hashable, Hashable, bool], Matrix] = {}

    def mean(self, member: Member) -> Matrix:
        """Return the mean of a member's unit-length vectors."""
        if member.key not in self._means:
            rows = member.rows(slice(SAMPLE_WORDS))
            words = max(int(np.count_nonzero(rows.any(axis=1))), 1)
            self._means[member.key] = (rows.sum(axis=0, dtype=float) / words).astype(np.float32)
        return self._means[member.key]

    def scatter(self, members: Sequence[Member], centred: bool) -> Matrix:
        """Return XᵀX, where X has the members' unit-length vectors side by side."""

        @cache
        def sample(member: Member) -> Matrix:
            rows = member.rows(slice(SAMPLE_WORDS))
            return _centred(rows, self.mean(member)) if centred else rows

        for a, b in combinations_with_replacement(members, 2):
            if (a.key, b.key, centred) not in self._products:
                product = sample(a).T @ sample(b)
                self._products[b.key, a.key, centred] = product.T
                self._products[a.key, b.key, centred] = product
        return np.block([[self._products[a.key, b.key, centred] for b in members] for a in members])


@dataclass(frozen=True, eq=False)
class Blend:
    """A blend's rows, which have length 1. It is indexed like a matrix, and computes on demand.

    A trial needs the rows of its benchmark's words alone, and a search has hundreds of trials.
    """

    members: Sequence[Member]
    weights: Sequence[float]
    words: Positions  # for each row, its word's place in the members' list
    whiten: float | None  # 0 only centres the vectors
    max_dim: int | None
    moments: Moments

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and of dimensions."""
        return len(self.words), min(self._width, self.max_dim or self._width)

    def __getitem__(self, rows: Positions | slice) -> Matrix:
        words = self.words[rows]
        matrix = np.empty((len(words), self.shape[1]), np.float32)
        for start in range(0, len(words), _BLOCK_WORDS):
            block = slice(start, start + _BLOCK_WORDS)
            matrix[block] = self._blended(words[block])
        return matrix

    def _blended(self, words: Positions) -> Matrix:
        blocks = []
        for member, scale in zip(self.members, self._scales, strict=True):
            rows = member.rows(words)
            if self.whiten is not None:
                rows = _centred(rows, self.moments.mean(member))
            blocks.append(rows * scale)
        joined = np.hstack(blocks)
        is_mapped = self.whiten or self.shape[1] < self._width
        return unit_rows(joined @ self._map if is_mapped else joined)

    @property
    def _width(self) -> int:
        return sum(member.matrix.shape[1] for member in self.members)

    @cached_property
    def _scales(self) -> Matrix:
        return np.asarray(np.sqrt(np.divide(self.weights, sum(self.weights))), np.float32)

    @cached_property
    def _map(self) -> Matrix:
        """Without centring, the axes are those about the origin, which keep cosines best."""
        scales = np.repeat(self._scales, [member.matrix.shape[1] for member in self.members])
        scatter = self.moments.scatter(self.members, centred=self.whiten is not None)
        return principal_map(scatter * np.outer(scales, scales), self.whiten or 0, self.shape[1])


def principal_map(scatter: Matrix, whiten: float, dim: int) -> Matrix:
    """Return the map onto the first principal axes, each scaled by its variance to `-whiten`.

    A power of 0.5 gives all axes the same variance (Artetxe et al. 2018).
    """
    from scipy.linalg import eigh

    variances, axes = eigh(scatter, driver="evd")
    shares = variances[::-1] / max(variances[-1], np.finfo(np.float32).tiny)
    is_real = shares > _MIN_VARIANCE_SHARE
    stretches = np.zeros_like(shares)
    stretches[is_real] = shares[is_real] ** -whiten
    return np.ascontiguousarray((axes[:, ::-1] * stretches)[:, :dim])


def _centred(rows: Matrix, mean: Matrix) -> Matrix:
    return np.asarray((rows - mean) * rows.any(axis=1, keepdims=True))
