"""Keeps tables in the cache folder, so that blends of them need no training.

One that the cap has deleted is made again, and with one thread it gets the same vectors.
"""

import json
import mmap
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import numpy as np

from ctxopt.cache import Cache, read_names, write_names
from ctxopt.cache_cap import open_capped
from ctxopt.embedder.provenance import TrainingRecord
from ctxopt.embedder.vectors import Vectors
from ctxopt.ingredients.ingredient import Table


def open_table(cache: Cache, key: str, build: Callable[[], Table]) -> Table:
    """Return the table with this cache key, and build it if there is none."""
    return open_capped(cache, key, lambda draft: _write(build(), draft), _read)


def release_pages(table: Table) -> None:
    """Give up the memory of a table's mapped file. What is needed again is read again."""
    owner: object = table.vectors.matrix
    while isinstance(owner, np.ndarray):
        owner = owner.base
    if isinstance(owner, mmap.mmap):
        owner.madvise(mmap.MADV_DONTNEED)


def _write(table: Table, folder: Path) -> None:
    write_names(folder / "words", table.vectors.words)
    np.save(folder / "words.npy", np.ascontiguousarray(table.vectors.matrix))
    if table.noise is not None:
        np.save(folder / "noise.npy", table.noise)
    (folder / "record.json").write_text(json.dumps([asdict(table.record), table.licences]))


def _read(folder: Path) -> Table:
    """Map the vectors into memory, where they stay valid even if their file is deleted."""
    record, licences = json.loads((folder / "record.json").read_bytes())
    matrix = np.asarray(np.load(folder / "words.npy", mmap_mode="r"))
    noise = np.load(folder / "noise.npy") if (folder / "noise.npy").exists() else None
    vectors = Vectors(read_names(folder / "words"), matrix)
    return Table(vectors, TrainingRecord(**record), licences, noise=noise)
