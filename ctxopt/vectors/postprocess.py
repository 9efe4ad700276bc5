"""Linear maps of trained vectors: whitening, and the cut to fewer dimensions."""

import numpy as np
from numpy.typing import NDArray

from ctxopt.errors import CtxoptError
from ctxopt.vectors.vectors import Vectors, unit_rows

SAMPLE_WORDS = 30_000  # statistics come from the commonest words, whose vectors are least noisy
# An axis with less than this share of the largest variance holds only rounding error.
_MIN_VARIANCE_SHARE = 1e-6


def whitening_matrix(scatter: NDArray[np.float32], power: float) -> NDArray[np.float32]:
    """Return the map onto the principal axes, each scaled by its variance to `-power`.

    `scatter` is XᵀX for centred vectors X. A power of 0.5 gives all axes the same variance
    (Artetxe et al. 2018). The map is defined up to one factor, which no cosine depends on.
    """
    shares, axes = _principal_axes(scatter)
    is_real = shares > _MIN_VARIANCE_SHARE
    scales = np.zeros_like(shares)
    scales[is_real] = shares[is_real] ** -power
    return axes * scales


def check_dimensions(present: int, wanted: int) -> None:
    """Refuse a cut to more dimensions than there are, or to none."""
    if not 1 <= wanted <= present:
        raise CtxoptError(f"The vectors have {present} dimensions, and cannot be cut to {wanted}.")


def reduce_dimensions(vectors: Vectors, dim: int) -> Vectors:
    """Return vectors on their first `dim` principal axes.

    The axes are those of the unit-length vectors about the origin, which keeps cosines best.
    """
    check_dimensions(vectors.matrix.shape[1], dim)
    sample = unit_rows(vectors.matrix[:SAMPLE_WORDS])
    _, axes = _principal_axes(sample.T @ sample)
    return Vectors(vectors.words, vectors.matrix @ axes[:, :dim])


def _principal_axes(
    scatter: NDArray[np.float32],
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return each axis's variance as a share of the largest, and the axes, the largest first."""
    from scipy.linalg import eigh

    variances, axes = eigh(scatter, driver="evd")
    largest = max(variances[-1], np.finfo(np.float32).tiny)
    return variances[::-1] / largest, np.ascontiguousarray(axes[:, ::-1])
