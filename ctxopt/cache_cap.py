"""The cache's entries that share a cap: trained tables, and indexes of documents.

When they pass it, those that were used longest ago are deleted. One that is needed again is made
again.
"""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from ctxopt.cache import Cache, cache_folder
from ctxopt.errors import CtxoptError

MODEL_KIND, INDEX_KIND = "model", "index"
DEFAULT_CAP_GB = 5.0

T = TypeVar("T")


def cap_bytes() -> float:
    """Return the disk space that they may take, which CTXOPT_MODEL_CACHE_GB sets."""
    text = os.environ.get("CTXOPT_MODEL_CACHE_GB") or str(DEFAULT_CAP_GB)
    with suppress(ValueError):
        if float(text) >= 0:
            return float(text) * 1e9
    raise CtxoptError(f"CTXOPT_MODEL_CACHE_GB is a number of gigabytes, not {text!r}.")


def open_capped(
    cache: Cache, key: str, write: Callable[[Path], None], read: Callable[[Path], T]
) -> T:
    """Read an entry, after writing it if there is none. What `read` maps outlives its files."""
    cap = cap_bytes()
    while True:
        folder = cache.entry(key, write)
        try:
            content = read(folder)
            os.utime(folder)
            break
        except FileNotFoundError:  # another process deleted it in the meantime
            cache.verified.discard(key)
    _delete_oldest(cap)
    return content


def _delete_oldest(cap: float) -> None:
    entries = []
    for kind in (MODEL_KIND, INDEX_KIND):
        for folder in cache_folder().glob(f"{kind}-{'[0-9a-f]' * 24}"):  # no lock or draft
            with suppress(FileNotFoundError):
                size = sum(file.stat().st_size for file in folder.iterdir())
                entries.append((folder.stat().st_mtime_ns, size, folder))
    total = 0
    for _, size, folder in sorted(entries, reverse=True):
        total += size
        if total > cap:
            shutil.rmtree(folder, ignore_errors=True)
