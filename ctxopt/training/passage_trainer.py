"""Trains a table in which a short span lies near the rest of its passage.

This is the inverse cloze task of Lee et al. 2019, for a sum of word vectors. A span is like a
query, so the table learns which words tell passages apart, and which stand for each other.
"""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from ctxopt.embedder.passages import TermCounts
from ctxopt.embedder.pooling import damped
from ctxopt.embedder.provenance import TrainingRecord
from ctxopt.embedder.vectors import Matrix
from ctxopt.progress import Progress, no_progress
from ctxopt.training._sgns import zero_matrix
from ctxopt.training.passage_step import Batch, PassageDescent
from ctxopt.training.trainer import kernel_name

BATCH_PASSAGES = 256
SPANS_EACH = 4  # of a passage in each epoch. They share its sum, which costs most.
# A span's word stays in the rest this often. A real query shares words with what it seeks.
_STAYING_SHARE = 0.25
_IDF_POWER = 0.25  # of a word's weight at the start. Training finds the rest of it.


@dataclass(frozen=True)
class PassageTraining:
    """The settings of one training. `threads` does not change its result."""

    epochs: int
    lr: float
    span_lengths: range
    scale: float
    seed: int
    threads: int = 1


def start_weights(terms: TermCounts) -> NDArray[np.float32]:
    """Return the length that each term's row has before it is trained."""
    return terms.idf**_IDF_POWER


def train_passages(
    terms: TermCounts, start: Matrix, settings: PassageTraining, progress: Progress = no_progress
) -> tuple[Matrix, TrainingRecord]:
    """Return a row for each term, whose length is its weight. `start` has rows of length 1."""
    started = time.perf_counter()
    table = zero_matrix(*start.shape)
    table[:, : start.shape[1]] = start
    weights = start_weights(terms)
    sampler = SpanSampler(terms, weights, settings)
    losses = np.zeros(settings.epochs)
    steps = settings.epochs * sampler.steps_in_epoch
    if steps:
        descent = PassageDescent(table, sampler.size, SPANS_EACH, settings.scale, kernel_name())
        batches = sampler.batches()
        with ThreadPoolExecutor(settings.threads) as pool:
            batch = next(batches)
            for step in range(steps):
                coming = pool.submit(next, batches) if settings.threads > 1 else None
                epoch = step // sampler.steps_in_epoch
                losses[epoch] += descent.step(batch, settings.lr, pool, settings.threads)
                progress(f"Training: epoch {epoch + 1} of {settings.epochs}", (step + 1) / steps)
                batch = coming.result() if coming else next(batches)
    spans = sampler.steps_in_epoch * sampler.size * SPANS_EACH
    record = TrainingRecord(
        seconds=time.perf_counter() - started,
        pairs=spans,
        updates=spans * settings.epochs,
        losses=(losses / sampler.steps_in_epoch).tolist() if steps else [],
        kernel=kernel_name(),
    )
    return table[:, : start.shape[1]] * weights[:, None], record


class SpanSampler:
    """Draws batches of passages, with spans of each."""

    def __init__(
        self, terms: TermCounts, weights: NDArray[np.float32], settings: PassageTraining
    ) -> None:
        self._terms, self._weights, self._span_lengths = terms, weights, settings.span_lengths
        self._random = np.random.default_rng([settings.seed, 1])
        self._lengths = np.diff(terms.starts)
        self._usable = np.flatnonzero(self._lengths >= 2)  # a span and a rest need a word each
        self.steps_in_epoch = -(-len(self._usable) // BATCH_PASSAGES)
        self.size = len(self._usable) // max(self.steps_in_epoch, 1)

    def batches(self) -> Iterator[Batch]:
        """Yield batches without end. Each epoch takes the passages in a new order."""
        while True:
            order = self._random.permutation(self._usable)[: self.steps_in_epoch * self.size]
            for passages in order.reshape(self.steps_in_epoch, self.size):
                yield Batch(self.texts(passages))

    def texts(self, passages: NDArray[np.int64]) -> csr_array:
        """Return the weights of a batch's texts, in the order that `Batch` has."""
        whole = self._terms.counts[passages]
        spans = self._spans(passages.repeat(SPANS_EACH))
        owners = np.arange(spans.shape[0]).repeat(np.diff(spans.indptr)) // SPANS_EACH
        in_whole = np.asarray(whole[owners, spans.indices]).ravel()
        removals = spans.copy()
        removals.data = damped(in_whole) - damped(in_whole - spans.data)
        removals.data[self._random.random(spans.nnz) < _STAYING_SHARE] = 0
        whole.data, spans.data = damped(whole.data), damped(spans.data)
        texts = vstack([whole, spans, removals], format="csr")
        texts.data *= self._weights[texts.indices]
        return texts

    def _spans(self, passages: NDArray[np.int64]) -> csr_array:
        """Return the counts of a span of each passage, which takes at most half of it."""
        available = self._lengths[passages]
        drawn = self._random.integers(
            self._span_lengths.start, self._span_lengths.stop, len(passages)
        )
        lengths = np.minimum(drawn, available // 2)
        firsts = self._terms.starts[passages] + self._random.integers(available - lengths + 1)
        starts = np.concatenate([[0], np.cumsum(lengths)])
        places = np.repeat(firsts - starts[:-1], lengths) + np.arange(starts[-1])
        return TermCounts(self._terms.tokens[places], starts, self._terms.size).counts
