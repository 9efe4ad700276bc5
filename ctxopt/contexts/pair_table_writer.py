"""Builds the index of a PairTable: counts contexts, cuts the rare ones and numbers the rest."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ctxopt.cache import append_array, write_names
from ctxopt.contexts import _keys, _pairs

KeyedPairs = tuple[NDArray[Any], NDArray[np.int64]]
_BLOCK_BYTES = 2**21


class PairSource(Protocol):
    """What a table is built from. A context's key is any integer that identifies it."""

    def pairs(self) -> Iterable[KeyedPairs]:
        """Yield blocks of word ids and context keys, before any cut."""

    def words(self) -> Sequence[str]:
        """Return the words that reach min_count. Pairs with a higher id are dropped."""

    def describe(self, key: int) -> tuple[str, str]:
        """Return the name and the group of a context."""


def count_keys(blocks: Iterable[NDArray[np.int64]]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the sorted distinct keys and their counts, in memory that grows with those alone."""
    counter = _keys.KeyCounter()
    for block in blocks:
        counter.add(block)
    _, keys, counts = counter.frequent(1)
    order = np.argsort(keys)
    return keys[order], counts[order]


def write_table(source: PairSource, min_count: int, folder: Path) -> None:
    """Write the files of a table into an empty folder."""
    words = source.words()
    keys, new_ids = _write_uncut_pairs(source, min_count, folder / "pairs")
    counts = _cut_pairs(folder / "pairs", len(words), new_ids, len(keys))

    names = []
    groups: dict[str, int] = {}
    group_ids = []
    for key in keys.tolist():
        name, group = source.describe(key)
        names.append(name)
        group_ids.append(groups.setdefault(group, len(groups)))
    write_names(folder / "words", words)
    write_names(folder / "contexts", names)
    append_array(folder / "counts", counts, np.int64)
    append_array(folder / "groups", np.array(group_ids), np.int32)
    (folder / "groups.json").write_text(json.dumps(list(groups)))


def _write_uncut_pairs(
    source: PairSource, min_count: int, path: Path
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """Write every pair, with its context numbered in order of appearance.

    Return the keys that reach min_count, in the order of their final ids, and the final id of each
    number, or -1.
    """
    counter = _keys.KeyCounter()
    with path.open("wb") as file:
        for words, keys in source.pairs():
            file.write(np.stack([words, counter.add(keys)], axis=1, dtype=np.int32).data)
    numbers, keys, counts = counter.frequent(min_count)
    # Frequent contexts get the low ids, so that the tables indexed by them stay in the cache.
    order = np.lexsort((keys, -counts))
    new_ids = np.full(len(counter), -1, np.int32)
    new_ids[numbers[order]] = np.arange(len(order))
    return keys[order], new_ids


def _cut_pairs(
    path: Path, words: int, new_ids: NDArray[np.int32], contexts: int
) -> NDArray[np.int64]:
    """Rewrite a file of pairs with those that reach min_count, and return each context's count."""
    counts = np.zeros(contexts, np.int64)
    # The pairs only get fewer, so the writing never overtakes the reading.
    with path.open("rb") as uncut, path.open("r+b") as cut:
        while block := uncut.read(_BLOCK_BYTES):
            pairs = np.frombuffer(block, np.int32).reshape(-1, 2)
            cut.write(_pairs.keep_pairs(pairs, words, new_ids, counts).data)
        cut.truncate()
    return counts
