"""The ingredient `document`: a word's contexts are the documents that it stands in.

This is latent semantic analysis (Deerwester et al. 1990). A long document counts as its passages.
"""

import time
from dataclasses import dataclass

import numpy as np
from pydantic import Field
from scipy.linalg import eigh, qr
from scipy.sparse import csr_array

from ctxopt.embedder.passages import TermCounts
from ctxopt.embedder.pooling import damped
from ctxopt.embedder.provenance import TrainingRecord
from ctxopt.embedder.vectors import Matrix, Vectors
from ctxopt.ingredients.corpora import Corpora
from ctxopt.ingredients.ingredient import Table
from ctxopt.ingredients.search_ingredient import TermSettings, TermTable
from ctxopt.progress import Progress, no_progress

_SPARE_AXES, _ITERATIONS = 16, 4
_MIN_VARIANCE_SHARE = 1e-6  # of the largest. Below it, an axis holds only rounding error.


class DocumentSettings(TermSettings):
    """Fewer dimensions give broader topics."""

    dim: int = Field(default=256, ge=1, le=4096)


@dataclass(frozen=True)
class DocumentContexts(TermTable):
    """The first singular vectors of the passages' weighted counts."""

    settings_type = DocumentSettings

    @property
    def name(self) -> str:
        return "document"

    def build(self, corpora: Corpora, progress: Progress = no_progress) -> Table:
        names, counts = self.terms(corpora, progress)
        started, values = time.perf_counter(), self.parameters(corpora.settings)
        axes = first_axes(weighted_counts(counts), values["dim"], values["seed"], progress)
        record = TrainingRecord(seconds=time.perf_counter() - started)
        return Table(Vectors(names, axes * counts.idf[:, None]), record)


def weighted_counts(terms: TermCounts) -> csr_array:
    """Return each passage's damped counts times idf, scaled to length 1."""
    weights = terms.counts.copy()
    weights.data = damped(weights.data) * terms.idf[weights.indices]
    lengths = np.sqrt(weights.power(2).sum(axis=1))
    weights.data /= np.repeat(lengths, np.diff(weights.indptr))
    return weights


def first_axes(
    matrix: csr_array, count: int, seed: int, progress: Progress = no_progress
) -> Matrix:
    """Return the first right singular vectors as columns, and zeros where the rank ends.

    They are found by random projection and a few power iterations (Halko et al. 2011).
    """
    width = min(count + _SPARE_AXES, *matrix.shape)
    sketch = np.random.default_rng(seed).standard_normal((matrix.shape[1], width), np.float32)
    for iteration in range(_ITERATIONS):
        progress("Factorising the counts", iteration / _ITERATIONS)
        basis = qr(matrix @ sketch, mode="economic", overwrite_a=True, check_finite=False)[0]
        sketch = matrix.T @ basis
    variances, rotation = eigh((sketch.T @ sketch).astype(float))
    variances, rotation = variances[::-1][:count], rotation[:, ::-1][:, :count]
    is_real = variances > _MIN_VARIANCE_SHARE * variances[0]
    scaled = np.zeros((width, count), np.float32)
    scaled[:, : is_real.sum()] = rotation[:, is_real] / np.sqrt(variances[is_real])
    return np.asarray(sketch @ scaled)
