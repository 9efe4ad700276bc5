"""Blends: several models' unit-length vectors side by side, each scaled by the root of its weight.

The cosine of two words is then the weighted mean of the members' cosines. A word that a member
lacks has zeros in that member's columns, before and after centring, so the others decide for it.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import cache, cached_property
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctxopt.vectors.postprocess import whitening_matrix
from ctxopt.vectors.vectors import unit_rows

Matrix = NDArray[np.float32]


class Sample(NamedTuple):
    """One member's vectors of the words that statistics are taken from, with zeros for a gap."""

    key: Hashable  # equal for equal samples
    read: Callable[[], Matrix]


class Moments:
    """The means and products of samples. They are kept, since a search blends the same few."""

    def __init__(self) -> None:
        self._means: dict[Hashable, Matrix] = {}
        self._products: dict[tuple[Hashable, Hashable], Matrix] = {}

    def mean(self, sample: Sample) -> Matrix:
        """Return the mean of a sample's unit-length vectors."""
        if sample.key not in self._means:
            rows = unit_rows(sample.read())
            words = max(int(np.count_nonzero(rows.any(axis=1))), 1)
            self._means[sample.key] = (rows.sum(axis=0, dtype=float) / words).astype(np.float32)
        return self._means[sample.key]

    def scatter(self, samples: Sequence[Sample]) -> Matrix:
        """Return XᵀX, where X has the samples' centred unit-length vectors side by side."""

        @cache
        def centred(sample: Sample) -> Matrix:
            return _centred(unit_rows(sample.read()), self.mean(sample))

        for a, b in combinations_with_replacement(samples, 2):
            if (a.key, b.key) not in self._products:
                product = centred(a).T @ centred(b)
                self._products[a.key, b.key], self._products[b.key, a.key] = product, product.T
        return np.block([[self._products[a.key, b.key] for b in samples] for a in samples])


class Blend:
    """The map from the members' vectors of some words to the blend's, which have length 1.

    With `whiten=0` it centres them, and with more it whitens them too.
    """

    def __init__(
        self,
        weights: Sequence[float],
        whiten: float | None,
        samples: Sequence[Sample],
        moments: Moments,
    ) -> None:
        self._scales = np.sqrt(np.divide(weights, sum(weights))).astype(np.float32)
        self._whiten = whiten
        self._samples = samples
        self._moments = moments

    def __call__(self, by_member: Sequence[Matrix]) -> Matrix:
        """Return the blended vectors. A word that no member has gets zeros."""
        blocks = [unit_rows(rows) for rows in by_member]
        if self._whiten is not None:
            means = map(self._moments.mean, self._samples)
            blocks = [_centred(rows, mean) for rows, mean in zip(blocks, means, strict=True)]
        joined = np.hstack([rows * scale for rows, scale in zip(blocks, self._scales, strict=True)])
        return unit_rows(joined @ self._whitening if self._whiten else joined)

    @cached_property
    def _whitening(self) -> Matrix:
        assert self._whiten
        dims = [len(self._moments.mean(sample)) for sample in self._samples]
        scales = np.repeat(self._scales, dims)
        scatter = self._moments.scatter(self._samples) * np.outer(scales, scales)
        return whitening_matrix(scatter, self._whiten)


def _centred(rows: Matrix, mean: Matrix) -> Matrix:
    return np.asarray((rows - mean) * rows.any(axis=1, keepdims=True))
