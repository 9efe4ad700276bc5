"""Word vectors from counts: the first singular vectors of their smoothed, positive PMI.

Unlike the textbook's (Levy et al. 2015), the PMI adds 1 to the count that was seen and to the one
that chance would give, so a pair that was seen once says little. And an axis fades out as its
singular value nears that of the first one that is cut off. The last axes are all but arbitrary, so
with their full weight they would make the vectors depend on the seed.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from ctxopt.contexts.pair_counts import PairCounts
from ctxopt.embedder.vectors import Matrix
from ctxopt.progress import Progress, no_progress
from ctxopt.training import _products, _sgns
from ctxopt.training.trainer import NOISE_POWER, kernel_name

FITTED_WORDS = 2**15  # The axes come from the commonest words. The others are projected on them.
MAX_ROW_ENTRIES = 2048
MIN_PMI = 0.12
ITERATIONS = 3
_PANEL = 64  # The columns that are multiplied at a time stay in the processor's cache.
_MIN_VARIANCE_SHARE = 1e-6  # of the largest. Below it, an axis holds only rounding error.
_COUNTING_SHARE = 0.25  # of the time


def factorise(
    parts: Sequence[PairCounts], words: int, dim: int, seed: int, progress: Progress = no_progress
) -> Matrix:
    """Return a vector for each row of some counts, which stand side by side.

    A word without any context that is more frequent than by chance gets zeros.
    """
    fitted, matrices = min(words, FITTED_WORDS), []
    for number, counts in enumerate(parts):
        blocks, rows = [], 0
        for block in _weighted_rows(counts, 0, fitted):
            blocks.append(block)
            rows += block.shape[0]
            progress("Counting contexts", _COUNTING_SHARE * (number + rows / fitted) / len(parts))
        matrices.append(vstack(blocks, format="csr"))
    del blocks

    vectors = np.zeros((words, dim), np.float32)
    axes = min(dim, fitted)  # there can be no more
    projections = _projections(matrices, axes, seed, progress)
    for counts, matrix, projection in zip(parts, matrices, projections, strict=True):
        panels, first = _panels(projection), fitted
        vectors[:fitted, :axes] += _product(matrix, panels)[:, :axes]
        for block in _weighted_rows(counts, fitted, words):
            end = first + block.shape[0]
            vectors[first:end, :axes] += _product(block, panels)[:, :axes]
            first = end
            progress("Factorising the counts", 1 - 1 / words)
    return vectors


def _weighted_rows(counts: PairCounts, first: int, end: int) -> Iterator[csr_array]:
    weights = counts.context_totals**NOISE_POWER
    chances = np.asarray(weights / (weights.sum() or 1), np.float32)
    return (positive_pmi(block, chances) for block in counts.rows(first, end))


def positive_pmi(counts: csr_array, chances: Matrix) -> csr_array:
    """Return log((seen + 1) / (expected + 1)) where it is highest. `chances` are the contexts'.

    A row keeps those of at least MIN_PMI or half of its highest, up to MAX_ROW_ENTRIES of them.
    """
    lengths = np.diff(counts.indptr)
    expected = np.repeat(counts.sum(axis=1), lengths) * chances[counts.indices]
    pmi = np.log((counts.data + 1) / (expected + 1))
    least = np.zeros(len(lengths), np.float32)
    highest = np.maximum.reduceat(pmi, counts.indptr[:-1][lengths > 0])
    least[lengths > 0] = np.clip(highest / 2, 0, MIN_PMI)
    for row in np.flatnonzero(lengths > MAX_ROW_ENTRIES).tolist():
        own = pmi[counts.indptr[row] : counts.indptr[row + 1]]
        least[row] = max(least[row], np.partition(own, -MAX_ROW_ENTRIES - 1)[-MAX_ROW_ENTRIES - 1])
    kept = np.flatnonzero(pmi > np.repeat(least, lengths))
    starts = np.searchsorted(kept, counts.indptr).astype(np.int32)
    return csr_array((pmi[kept], counts.indices[kept].astype(np.int32), starts), counts.shape)


def _projections(
    matrices: Sequence[csr_array], dim: int, seed: int, progress: Progress
) -> list[Matrix]:
    """Return for each matrix the map from its rows to their part of the words' vectors.

    The axes come from subspace iteration on A A' (Halko et al. 2011). Taking half of the least
    eigenvalue off the diagonal about doubles its rate (Feng et al. 2024).
    """
    transposes = [matrix.T.tocsr() for matrix in matrices]
    width = -(-(dim + 1) // _PANEL) * _PANEL
    basis = np.random.default_rng(seed).standard_normal((matrices[0].shape[0], width), np.float32)
    shift = 0.0
    for iteration in range(ITERATIONS):
        done = _COUNTING_SHARE + (1 - _COUNTING_SHARE) * iteration / (ITERATIONS + 1)
        image, panels = basis * np.float32(-shift), _panels(basis)
        for matrix, transpose in zip(matrices, transposes, strict=True):
            progress("Factorising the counts", done)
            image += _product(matrix, _panels(_product(transpose, panels)))
        squares, rotation = _axes(_gram(image), _MIN_VARIANCE_SHARE**2)
        basis = image @ rotation
        if iteration:  # the first basis is not orthonormal
            shift = float(np.sqrt(squares[-1]) + shift) / 2

    panels = _panels(basis)
    images = [_product(transpose, panels) for transpose in transposes]
    squares, rotation = _axes(_gram(np.vstack(images)), _MIN_VARIANCE_SHARE)
    kept = np.maximum(squares[:dim], np.finfo(np.float32).tiny)
    fading = np.sqrt(np.maximum(kept - squares[dim], 0)) / kept
    rotation = rotation[:, :dim] * np.where(squares[:dim] > 0, fading, 0).astype(np.float32)
    return [image @ rotation for image in images]


def _gram(matrix: Matrix) -> np.ndarray:
    """Return X'X in double precision, which the ratio of its eigenvalues needs."""
    blocks = (block.astype(float) for block in np.array_split(matrix, len(matrix) // 4096 + 1))
    return np.asarray(sum(block.T @ block for block in blocks))


def _axes(gram: np.ndarray, min_share: float) -> tuple[np.ndarray, Matrix]:
    """Return the falling eigenvalues of X'X, and the R for which the columns of X R are its axes.

    Both have zeros where the rank ends.
    """
    squares, rotation = np.linalg.eigh(gram)
    squares, rotation = squares[::-1].copy(), rotation[:, ::-1]
    squares[squares <= min_share * squares[0]] = 0
    scales = np.divide(1, np.sqrt(squares), out=np.zeros_like(squares), where=squares > 0)
    return squares, np.asarray(rotation * scales, np.float32)


def _panels(matrix: Matrix) -> list[Matrix]:
    """Return a matrix's columns in groups, each in the kernels' layout."""
    panels = []
    for start in range(0, matrix.shape[1], _PANEL):
        columns = matrix[:, start : start + _PANEL]
        panels.append(_sgns.zero_matrix(len(matrix), _PANEL))
        panels[-1][:, : columns.shape[1]] = columns
    return panels


def _product(sparse: csr_array, panels: Sequence[Matrix]) -> Matrix:
    loops, out = _products.Products(kernel_name()), _sgns.zero_matrix(sparse.shape[0], _PANEL)
    product = np.empty((len(out), _PANEL * len(panels)), np.float32)
    starts, columns = (
        each.astype(np.int32, copy=False) for each in (sparse.indptr, sparse.indices)
    )
    for start, panel in zip(range(0, product.shape[1], _PANEL), panels, strict=True):
        loops.sparse(starts, columns, sparse.data, panel, out)
        product[:, start : start + _PANEL] = out
    return product
