"""Keeps trained models in the cache folder, so that blends of them need no training.

When they pass the cap, those that were used longest ago are deleted. One that is needed again is
trained again, and with one thread it gets the same vectors.
"""

import json
import mmap
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from ctxopt.cache import Cache, cache_folder, read_names, write_names
from ctxopt.errors import CtxoptError
from ctxopt.training.subwords import Subwords
from ctxopt.training.trainer import TrainedModel
from ctxopt.vectors.vectors import Vectors

MODEL_KIND = "model"
DEFAULT_CAP_GB = 5.0


@dataclass(frozen=True)
class TrainingRecord:
    """What a training cost, and how it went."""

    pairs: int  # of one epoch, before subsampling
    seconds: float
    losses: list[float | None]
    updates: int
    kernel: str

    @classmethod
    def of(cls, model: TrainedModel) -> "TrainingRecord":
        """Return the record of a model that has just been trained."""
        return cls(
            model.pairs_per_epoch(), model.seconds, model.losses, model.updates, model.kernel
        )


@dataclass(frozen=True)
class KeptModel:
    """What is kept of a training: all but its context vectors."""

    vectors: Vectors
    subwords: Subwords | None
    record: TrainingRecord

    def release_pages(self) -> None:
        """Give up the memory of its mapped files. What is needed again is read again."""
        for vectors in [self.vectors, *([self.subwords.vectors] if self.subwords else [])]:
            owner: object = vectors.matrix
            while isinstance(owner, np.ndarray):
                owner = owner.base
            if isinstance(owner, mmap.mmap):
                owner.madvise(mmap.MADV_DONTNEED)


def cap_bytes() -> float:
    """Return the disk space that kept models may take, which CTXOPT_MODEL_CACHE_GB sets."""
    text = os.environ.get("CTXOPT_MODEL_CACHE_GB") or str(DEFAULT_CAP_GB)
    with suppress(ValueError):
        if float(text) >= 0:
            return float(text) * 1e9
    raise CtxoptError(f"CTXOPT_MODEL_CACHE_GB is a number of gigabytes, not {text!r}.")


def open_model(
    cache: Cache, key: str, ngram_lengths: range | None, train: Callable[[], TrainedModel]
) -> KeptModel:
    """Return the model with this cache key, and train it if there is none."""
    cap = cap_bytes()
    while True:
        folder = cache.entry(key, lambda draft: _write(train(), draft))
        try:
            kept = _read(folder, ngram_lengths)
            os.utime(folder)
            break
        except FileNotFoundError:  # another process deleted it in the meantime
            cache.verified.discard(key)
    _delete_oldest(cap)
    return kept


def _write(model: TrainedModel, folder: Path) -> None:
    _write_vectors(model.vectors, folder / "words")
    if model.subwords:
        _write_vectors(model.subwords.vectors, folder / "ngrams")
    (folder / "record.json").write_text(json.dumps(asdict(TrainingRecord.of(model))))


def _read(folder: Path, ngram_lengths: range | None) -> KeptModel:
    subwords = Subwords(_read_vectors(folder / "ngrams"), ngram_lengths) if ngram_lengths else None
    record = TrainingRecord(**json.loads((folder / "record.json").read_bytes()))
    return KeptModel(_read_vectors(folder / "words"), subwords, record)


def _write_vectors(vectors: Vectors, path: Path) -> None:
    write_names(path, vectors.words)
    np.save(path.with_suffix(".npy"), np.ascontiguousarray(vectors.matrix))


def _read_vectors(path: Path) -> Vectors:
    """Map the vectors into memory, where they stay valid even if their file is deleted."""
    return Vectors(read_names(path), np.asarray(np.load(path.with_suffix(".npy"), mmap_mode="r")))


def _delete_oldest(cap: float) -> None:
    entries = []
    for folder in cache_folder().glob(f"{MODEL_KIND}-*"):
        if not folder.suffix:  # and so neither a lock nor a draft
            with suppress(FileNotFoundError):
                size = sum(file.stat().st_size for file in folder.iterdir())
                entries.append((folder.stat().st_mtime_ns, size, folder))
    total = 0
    for _, size, folder in sorted(entries, reverse=True):
        total += size
        if total > cap:
            shutil.rmtree(folder, ignore_errors=True)
