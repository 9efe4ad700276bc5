"""Keeps tables in the cache folder, so that blends of them need no training.

When they pass the cap, those that were used longest ago are deleted. One that is needed again is
made again, and with one thread it gets the same vectors.
"""

import json
import mmap
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import numpy as np

from ctxopt.cache import Cache, cache_folder, read_names, write_names
from ctxopt.embedder.provenance import TrainingRecord
from ctxopt.embedder.vectors import Vectors
from ctxopt.errors import CtxoptError
from ctxopt.ingredients.ingredient import Table

MODEL_KIND = "model"
DEFAULT_CAP_GB = 5.0


def cap_bytes() -> float:
    """Return the disk space that kept models may take, which CTXOPT_MODEL_CACHE_GB sets."""
    text = os.environ.get("CTXOPT_MODEL_CACHE_GB") or str(DEFAULT_CAP_GB)
    with suppress(ValueError):
        if float(text) >= 0:
            return float(text) * 1e9
    raise CtxoptError(f"CTXOPT_MODEL_CACHE_GB is a number of gigabytes, not {text!r}.")


def open_table(cache: Cache, key: str, build: Callable[[], Table]) -> Table:
    """Return the table with this cache key, and build it if there is none."""
    cap = cap_bytes()
    while True:
        folder = cache.entry(key, lambda draft: _write(build(), draft))
        try:
            table = _read(folder)
            os.utime(folder)
            break
        except FileNotFoundError:  # another process deleted it in the meantime
            cache.verified.discard(key)
    _delete_oldest(cap)
    return table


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
    (folder / "record.json").write_text(json.dumps([asdict(table.record), table.licences]))


def _read(folder: Path) -> Table:
    """Map the vectors into memory, where they stay valid even if their file is deleted."""
    record, licences = json.loads((folder / "record.json").read_bytes())
    matrix = np.asarray(np.load(folder / "words.npy", mmap_mode="r"))
    return Table(Vectors(read_names(folder / "words"), matrix), TrainingRecord(**record), licences)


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
