"""Trains skip-gram or CBOW with negative sampling on any stream of pairs."""

import math
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ctxopt.contexts.stream import Batch, Stream
from ctxopt.embedder.provenance import TrainingRecord
from ctxopt.embedder.vectors import Vectors
from ctxopt.errors import TrainingError, unknown
from ctxopt.progress import Progress, no_progress
from ctxopt.training import _rows, _sgns
from ctxopt.training.settings import Training

if TYPE_CHECKING:
    from ctxopt.training.subwords import SubwordInputs

LAST_LR_SHARE = 1e-4
NOISE_POWER = 0.75
# Bounds on the pairs of a row, which `row_pairs` explains.
MAX_ROW_NOISE = 0.007
MAX_ROW_RATE = 0.2
MAX_ROW_PAIRS = 16  # longer rows are no faster
_BLOCK_ROWS = 4096

AfterEpoch = Callable[[int, Vectors], None]
"""Takes an epoch's number, from 1, and a copy of the vectors as they are after it."""
_Side = tuple[NDArray[np.int32], NDArray[np.int32]]


@dataclass(frozen=True)
class TrainedModel:
    """The outcome of a training."""

    vectors: Vectors
    record: TrainingRecord
    context_matrix: NDArray[np.float32]
    _stream: Stream

    def context_vectors(self) -> Vectors:
        """Return the vectors of the contexts, under names such as `stars_obj`."""
        return Vectors(self._stream.context_names(), self.context_matrix)


def kernel_name() -> str:
    """Return the fastest kernel of this processor, or the one that CTXOPT_KERNEL names."""
    name = os.environ.get("CTXOPT_KERNEL") or _sgns.KERNELS[0]
    if name not in _sgns.KERNELS:
        raise unknown("kernel for this processor", name, _sgns.KERNELS, "CTXOPT_KERNEL")
    return name


def row_pairs(settings: Training) -> int:
    """Return how many pairs of one word share a scoring of the negatives in skip-gram.

    A row of n pairs weights each negative by n. That saves time, but adds noise in proportion to
    `lr * n / negative`, which lowers scores of similarity. It also moves the word along each
    negative at the rate `lr * n`, which must stay low for training to be stable.
    """
    by_noise = MAX_ROW_NOISE * settings.negative / settings.lr
    by_rate = MAX_ROW_RATE / settings.lr
    return max(1, int(min(by_noise, by_rate, MAX_ROW_PAIRS)))


def train(
    stream: Stream,
    settings: Training,
    progress: Progress = no_progress,
    after_epoch: AfterEpoch | None = None,
) -> TrainedModel:
    """Train vectors. With one thread they depend on the seed and the kernel alone.

    A change that gives other vectors for the same seed and kernel must raise `Sgns.version`.
    """
    started = time.perf_counter()
    if settings.model == "cbow":
        stream = stream.by_context()
    if not stream.context_counts.any():
        raise TrainingError(
            f"These contexts have no pairs at min_count={settings.min_count}. "
            "`ctxopt corpus stats` shows the pairs of each bag."
        )
    trainer = _Trainer(stream, settings, progress)
    losses, updates = trainer.run(after_epoch)
    if not updates:
        raise TrainingError(f"Subsampling at sample={settings.sample:g} left no pair. Raise it.")
    matrix = trainer.words[:, : settings.dim]
    _check_convergence(losses, matrix, settings)
    vectors = trainer.vectors(matrix)
    seconds = time.perf_counter() - started
    record = TrainingRecord(seconds, stream.pair_count(), updates, losses, kernel_name())
    return TrainedModel(vectors, record, trainer.contexts[:, : settings.dim], stream)


class _Trainer:
    """The state of one training.

    Threads take the parts of all epochs in order, so none waits at the end of an epoch.
    The calling thread only waits, so that Ctrl-C reaches it.
    """

    def __init__(self, stream: Stream, settings: Training, progress: Progress) -> None:
        self._settings = settings
        self._progress = progress
        self._parts = stream.parts
        self._batch = stream.sampled(settings.sample)
        self._stream = stream

        random = np.random.default_rng(settings.seed)
        self.subword_inputs = _subword_inputs(stream, settings)
        rows = self.subword_inputs.rows if self.subword_inputs else len(stream.words)
        self.words = _sgns.zero_matrix(rows, settings.dim)
        # N-grams start at zero, or words would be alike by their spelling before any training.
        _randomise(self.words[: len(stream.words), : settings.dim], random)
        self.contexts = _sgns.zero_matrix(len(stream.context_counts), settings.dim)
        self._seeds = random.integers(2**62, size=(settings.epochs, 2))
        noise = _sgns.AliasTable(stream.context_counts**NOISE_POWER)
        self.descent = _sgns.Descent(
            self.words, self.contexts, settings.dim, noise, settings.negative, kernel_name()
        )

    def run(self, after_epoch: AfterEpoch | None) -> tuple[list[float | None], int]:
        """Train all epochs. Return each one's loss per pair, and the number of pairs trained."""
        epochs = self._settings.epochs
        if after_epoch is None:
            totals = self._run_epochs(range(epochs))
        else:
            totals = np.zeros((epochs, 3))
            for epoch in range(epochs):
                totals += self._run_epochs(range(epoch, epoch + 1))
                after_epoch(epoch + 1, self.vectors(self.words[:, : self._settings.dim].copy()))
        losses = [float(loss / scored) if scored else None for loss, scored, _ in totals]
        return losses, int(totals[:, 2].sum())

    def vectors(self, inputs: NDArray[np.float32]) -> Vectors:
        """Return the trained words' vectors from a matrix of inputs, which this overwrites."""
        matrix = self.subword_inputs.word_matrix(inputs) if self.subword_inputs else inputs
        trained = self.descent.trained_inputs()
        return _trained_vectors(self._stream, matrix, trained[trained < len(self._stream.words)])

    def _run_epochs(self, epochs: range) -> NDArray[np.float64]:
        threads, tasks = self._settings.threads, product(epochs, range(self._parts))
        with ThreadPoolExecutor(threads) as pool:
            try:
                futures = [pool.submit(self._run_thread, tasks) for _ in range(threads)]
                totals = np.sum([future.result() for future in as_completed(futures)], axis=0)
            except BaseException:
                self.descent.stop()
                raise
        return np.asarray(totals)

    def _run_thread(self, tasks: Iterator[tuple[int, int]]) -> NDArray[np.float64]:
        """Train parts until none is left. Return the sums of `_train_part`, a row an epoch."""
        totals = np.zeros((self._settings.epochs, 3))
        for epoch, part in tasks:
            if self.descent.is_stopped():
                break
            totals[epoch] += self._train_part(epoch, part)
        return totals

    def _train_part(self, epoch: int, part: int) -> tuple[float, int, int]:
        """Return the loss of some of the part's pairs, their number, and the number of all."""
        epochs = self._settings.epochs
        pair_seed, noise_seed = self._seeds[epoch].tolist()
        batch = self._batch(part, pair_seed)
        inputs, outputs = self._sides(batch)
        if self.subword_inputs:
            inputs = self.subword_inputs.expand(*inputs)
        done_before = (epoch + part / self._parts) / epochs
        done_after = (epoch + (part + 1) / self._parts) / epochs
        loss, scored = self.descent.learn(
            inputs, outputs, self._rate(done_before), self._rate(done_after), noise_seed + part
        )
        self._progress(f"Training: epoch {epoch + 1} of {epochs}", done_after)
        return loss, scored, len(batch.contexts)

    def _sides(self, batch: Batch) -> tuple[_Side, _Side]:
        """Return the ids and starts of the rows' inputs, and those of their outputs."""
        if self._settings.model == "cbow":
            words, starts, contexts = _rows.interleave(*batch, _sgns.ROWS_PER_STEP)
            return (contexts, starts), _one_a_row(words)
        length = row_pairs(self._settings)
        words, starts, contexts = _rows.regroup(*batch, length, _sgns.ROWS_PER_STEP)
        return _one_a_row(words), (contexts, starts)

    def _rate(self, share_done: float) -> float:
        return self._settings.lr * (1 - share_done * (1 - LAST_LR_SHARE))


def _subword_inputs(stream: Stream, settings: Training) -> "SubwordInputs | None":
    if settings.ngram_lengths is None:
        return None
    from ctxopt.training.subwords import SubwordInputs  # SciPy is slow to import

    return SubwordInputs(stream.words, settings.ngram_lengths)


def _randomise(matrix: NDArray[np.float32], random: np.random.Generator) -> None:
    """Fill a matrix with vectors that are uniform in ±0.5/dim, as in word2vec."""
    rows, dim = matrix.shape
    for block in np.array_split(matrix, rows // 1024 + 1):  # spares a second matrix
        block[:] = (random.random(block.shape, np.float32) - 0.5) / dim


def _one_a_row(ids: NDArray[np.int32]) -> _Side:
    return ids, np.arange(len(ids) + 1, dtype=np.int32)


def _check_convergence(
    losses: list[float | None], matrix: NDArray[np.float32], settings: Training
) -> None:
    untrained_loss = (settings.negative + 1) * math.log(2)
    if not ((losses[-1] or 0) < 2 * untrained_loss and np.isfinite(matrix.sum())):
        raise TrainingError(f"Training diverged at lr={settings.lr:g}. Lower lr.")


def _trained_vectors(
    stream: Stream, matrix: NDArray[np.float32], kept: NDArray[np.intp]
) -> Vectors:
    """Leave out words that no pair reached, whose vectors are noise, without a second matrix."""
    for start in range(0, len(kept), _BLOCK_ROWS):
        rows = kept[start : start + _BLOCK_ROWS]
        matrix[start : start + len(rows)] = matrix[rows]
    return Vectors([stream.words[word] for word in kept.tolist()], matrix[: len(kept)])
