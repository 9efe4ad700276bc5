"""How much each word's cosines change from seed to seed, as one table alone can tell.

A cosine c between two words has a variance of about (1 - c²)² times the mean of their noises.
The constants are a least-squares fit to pairs of trainings on English Wikipedia, of 1M and 5M
tokens and 48 to 250 dimensions. docs/results.md has how well they hold elsewhere.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctxopt.embedder.projection import SAMPLE_WORDS
from ctxopt.embedder.vectors import Matrix, unit_rows

_LEAST_OWN_SHARE = 0.02


def trained_noise(matrix: Matrix, counts: NDArray[Any]) -> Matrix:
    """Return the noise of each row of a table that SGNS has trained.

    All rows first move in one common direction. One that has little else was hardly trained.
    """
    common = unit_rows(unit_rows(matrix[:SAMPLE_WORDS]).mean(axis=0))
    squares = np.einsum("ij,ij->i", matrix, matrix)
    own_share = 1 - (matrix @ common) ** 2 / np.where(squares > 0, squares, 1)
    usual = 0.00225 * (matrix.shape[1] / 100) ** -0.62 * (counts / 100) ** -0.07
    return np.asarray(usual * np.maximum(own_share, _LEAST_OWN_SHARE) ** -1.1, np.float32)


def cut_noise(noise: Matrix, width: int, dim: int) -> Matrix:
    """Return the noise after a cut by PCA, whose last axes differ from seed to seed too."""
    return noise * np.float32((width / dim) ** 0.3)


def counted_noise(dim: int, counts: NDArray[Any]) -> Matrix:
    """Return the noise of each row of factorised counts, whose last axes depend on the seed."""
    return np.asarray(0.0011 * (dim / 100) ** -1.1 * (counts / 100) ** -0.11, np.float32)
