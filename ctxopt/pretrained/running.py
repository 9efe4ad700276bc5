"""Runs a source on many words or texts, in parts that the cache keeps.

So a run that is killed goes on where it was, and processes that need the same part make it once.
"""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ctxopt.cache import Cache, cache_key
from ctxopt.embedder.vectors import Matrix
from ctxopt.pretrained.sources import Source
from ctxopt.progress import Progress

VERSION = 1  # raise it whenever a source gives other rows for the same strings
_PART_STRINGS, _PART_CHARACTERS = 2000, 50_000


def run_source(
    source: Source,
    method: Callable[[Sequence[str]], Matrix],
    strings: Sequence[str],
    cache: Cache,
    progress: Progress,
    deadline: float = math.inf,
) -> Matrix:
    """Return what one of a source's methods gives for each string, or for the first of them.

    No part is begun that would end past the `deadline` of `time.monotonic`, unless it is the first.
    """
    what = "words" if method == source.table_rows else method.__name__
    parts: list[Matrix] = []
    location, done, last_seconds = source.location, 0, 0.0
    for part in _parts(strings):
        started = time.monotonic()
        key = cache_key("source", VERSION, location.revision, method.__name__, part)
        if parts and started + last_seconds > deadline and not cache.has(key):
            break
        progress(f"Running {location.name} on {len(strings):,} {what}", done / len(strings))
        was_loaded = source.is_loaded
        folder = cache.entry(key, partial(_write, method, part))
        parts.append(np.load(folder / "rows.npy"))
        done += len(part)
        last_seconds = time.monotonic() - started if was_loaded else 0.0
    return np.vstack(parts)


def _write(method: Callable[[Sequence[str]], Matrix], part: list[str], folder: Path) -> None:
    np.save(folder / "rows.npy", method(part))


def _parts(strings: Sequence[str]) -> Iterator[list[str]]:
    part: list[str] = []
    characters = 0
    for string in strings:
        part.append(string)
        characters += len(string)
        if len(part) == _PART_STRINGS or characters >= _PART_CHARACTERS:
            yield part
            part, characters = [], 0
    if part:
        yield part
