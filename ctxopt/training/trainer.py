"""Trains skip-gram or CBOW with negative sampling on any stream of pairs."""

import math
import os
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ctxopt.contexts.stream import Batch, Stream
from ctxopt.errors import TrainingError, unknown
from ctxopt.progress import Progress, no_progress
from ctxopt.training import _rows, _sgns
from ctxopt.training.settings import Training
from ctxopt.vectors.vectors import Vectors

# Trials record this. Raise it whenever the same seed and kernel give other vectors than before.
TRAINER_VERSION = 2

LAST_LR_SHARE = 1e-4
NOISE_POWER = 0.75
# A row of n pairs steps lr × n along each of its negatives. Up to this length that costs little
# quality. Longer steps in those random directions blur the vectors, and in the end diverge.
MAX_STEP = 0.2
MAX_ROW_PAIRS = 16  # longer ones are no faster
# At first every negative pulls hard, so steps of joined rows would be shortened and learn slowly.
WARM_UP_PAIRS = 1_000_000

_Side = tuple[NDArray[np.int32], NDArray[np.int32]]


@dataclass(frozen=True)
class TrainedModel:
    """The outcome of a training."""

    vectors: Vectors
    context_matrix: NDArray[np.float32]
    losses: list[float | None]  # per pair, by epoch; None where subsampling left no pair
    updates: int  # pairs trained on over all epochs, after subsampling
    seconds: float
    kernel: str
    _stream: Stream

    def pairs_per_epoch(self) -> int:
        """Return the expected pairs of one epoch, before subsampling."""
        return self._stream.pair_count()

    def context_vectors(self) -> Vectors:
        """Return the vectors of the contexts, under names such as `stars_obj`."""
        return Vectors(self._stream.context_names(), self.context_matrix)


def kernel_name() -> str:
    """Return the fastest kernel of this processor, or the one that CTXOPT_KERNEL names."""
    name = os.environ.get("CTXOPT_KERNEL") or _sgns.KERNELS[0]
    if name not in _sgns.KERNELS:
        raise unknown("kernel for this processor", name, _sgns.KERNELS, "CTXOPT_KERNEL")
    return name


def train(stream: Stream, settings: Training, progress: Progress = no_progress) -> TrainedModel:
    """Train vectors. With one thread they depend on the seed and the kernel alone."""
    started = time.perf_counter()
    if settings.model == "cbow":
        stream = stream.by_context()
    if not stream.context_counts.any():
        raise TrainingError(
            f"These contexts have no pairs at min_count={settings.min_count}. "
            "`ctxopt corpus stats` shows the pairs of each bag."
        )
    trainer = _Trainer(stream, settings, progress)
    losses = [trainer.epoch(number) for number in range(settings.epochs)]
    matrix = trainer.words[:, : settings.dim]
    _check_convergence(losses, matrix, settings)
    return TrainedModel(
        _trained_vectors(stream, matrix, trainer.trained),
        trainer.contexts[:, : settings.dim],
        losses,
        trainer.updates,
        time.perf_counter() - started,
        kernel_name(),
        stream,
    )


class _Trainer:
    """The state of one training.

    Threads take the stream's parts in order. The calling thread waits, so Ctrl-C reaches it.
    """

    def __init__(self, stream: Stream, settings: Training, progress: Progress) -> None:
        self._settings, self._progress, self._parts = settings, progress, stream.parts
        self._batch = stream.sampled(settings.sample)
        self._random = np.random.default_rng(settings.seed)
        self.words = _sgns.zero_matrix(len(stream.words), settings.dim)
        for block in np.array_split(self.words[:, : settings.dim], len(self.words) // 1024 + 1):
            block[:] = (self._random.random(block.shape, np.float32) - 0.5) * (2 / settings.dim)
        self.contexts = _sgns.zero_matrix(len(stream.context_counts), settings.dim)
        noise = _sgns.AliasTable(stream.context_counts**NOISE_POWER)
        self._descent = _sgns.Descent(
            self.words, self.contexts, settings.dim, noise, settings.negative, kernel_name()
        )
        self.trained = np.zeros(len(stream.words), bool)
        self.updates = self._started_pairs = 0

    def epoch(self, number: int) -> float | None:
        seeds = self._random.integers(2**62, size=2).tolist()
        parts, threads = iter(range(self._parts)), self._settings.threads
        with ThreadPoolExecutor(threads) as pool:
            try:
                shares = [pool.submit(self._learn, number, parts, *seeds) for _ in range(threads)]
                loss, scored, updates = np.sum([s.result() for s in as_completed(shares)], axis=0)
            except BaseException:
                self._descent.stop()
                deque(parts, maxlen=0)
                raise
        self.updates += int(updates)
        return float(loss / scored) if scored else None

    def _learn(
        self, epoch: int, parts: Iterator[int], pair_seed: int, noise_seed: int
    ) -> NDArray[np.float64]:
        totals, epochs = np.zeros(3), self._settings.epochs
        for part in parts:
            batch = self._batch(part, pair_seed)
            inputs, outputs = self._sides(batch)
            first, last = ((epoch + at / self._parts) / epochs for at in (part, part + 1))
            rates = self._rate(first), self._rate(last)
            totals += (
                *self._descent.learn(inputs, outputs, *rates, noise_seed + part),
                len(batch.contexts),
            )
            self.trained[inputs[0]] = True
            self._progress(f"Training: epoch {epoch + 1} of {epochs}", last)
        return totals

    def _sides(self, batch: Batch) -> tuple[_Side, _Side]:
        """Return the ids and starts of the rows' inputs, and those of their outputs."""
        if self._settings.model == "cbow":
            words, starts, contexts = _rows.dealt(*batch, max(len(batch.contexts), 1))
            return (contexts, starts), _one_a_row(words)
        longest = int(np.clip(MAX_STEP / self._settings.lr, 1, MAX_ROW_PAIRS))
        if self._started_pairs >= WARM_UP_PAIRS:
            batch = Batch(*_rows.joined(*batch, longest))
        self._started_pairs += len(batch.contexts)  # a race between threads only delays the joining
        words, starts, contexts = _rows.dealt(*batch, longest)
        return _one_a_row(words), (contexts, starts)

    def _rate(self, share_done: float) -> float:
        return self._settings.lr * (1 - share_done * (1 - LAST_LR_SHARE))


def _one_a_row(ids: NDArray[np.int32]) -> _Side:
    return ids, np.arange(len(ids) + 1, dtype=np.int32)


def _check_convergence(
    losses: list[float | None], matrix: NDArray[np.float32], settings: Training
) -> None:
    untrained_loss = (settings.negative + 1) * math.log(2)
    if not ((losses[-1] or 0) < 2 * untrained_loss and np.isfinite(matrix.sum())):
        raise TrainingError(f"Training diverged at lr={settings.lr:g}. Lower lr.")


def _trained_vectors(
    stream: Stream, matrix: NDArray[np.float32], trained: NDArray[np.bool_]
) -> Vectors:
    """Leave out words that no pair reached, whose vectors are noise, without a second matrix."""
    kept = np.flatnonzero(trained)
    for start in range(0, len(kept), 4096):
        rows = kept[start : start + 4096]
        matrix[start : start + len(rows)] = matrix[rows]
    return Vectors([stream.words[word] for word in kept.tolist()], matrix[: len(kept)])
