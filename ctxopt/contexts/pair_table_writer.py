"""Builds the index of a PairTable: counts contexts, cuts the rare ones and numbers the rest."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ctxopt.cache import append_array, write_names

KeyedPairs = tuple[NDArray[Any], NDArray[np.int64]]


class PairSource(Protocol):
    """What a table is built from. A context's key is any integer that identifies it."""

    def pairs(self) -> Iterable[KeyedPairs]:
        """Yield blocks of word ids and context keys, the same each time and before any cut."""

    def words(self) -> Sequence[str]:
        """Return the words that pass the count cut. Pairs with a higher id are dropped."""

    def describe(self, key: int) -> tuple[str, str]:
        """Return the name and the group of a context."""


def count_keys(blocks: Iterable[NDArray[np.int64]]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the sorted distinct keys and their counts, in memory that grows with those alone."""
    keys, counts = [np.empty(0, np.int64)], [np.empty(0, np.int64)]

    def merge() -> None:
        distinct, inverse = np.unique(np.concatenate(keys), return_inverse=True)
        totals = np.zeros(len(distinct), np.int64)
        np.add.at(totals, inverse, np.concatenate(counts))
        keys[:], counts[:] = [distinct], [totals]

    for block in blocks:
        distinct, block_counts = np.unique(block, return_counts=True)
        keys.append(distinct)
        counts.append(block_counts)
        if sum(map(len, keys[1:])) > len(keys[0]):
            merge()
    merge()
    return keys[0], counts[0]


def write_table(source: PairSource, min_count: int, folder: Path) -> None:
    """Write the files of a table into an empty folder."""
    keys, counts = count_keys(keys for _, keys in source.pairs())
    frequent = counts >= min_count
    keys, counts = keys[frequent], counts[frequent]
    # Frequent contexts get the low ids, so that the tables indexed by them stay in the cache.
    order = np.argsort(-counts, kind="stable")
    words = source.words()
    kept_counts = np.zeros(len(keys), np.int64)
    (folder / "pairs").touch()
    for pairs in _numbered(source.pairs(), keys, np.argsort(order), len(words)):
        np.add.at(kept_counts, pairs[:, 1], 1)
        append_array(folder / "pairs", pairs, np.int32)

    described = [source.describe(key) for key in keys[order].tolist()]
    groups: dict[str, int] = {}
    group_ids = [groups.setdefault(group, len(groups)) for _, group in described]
    write_names(folder / "words", words)
    write_names(folder / "contexts", (name for name, _ in described))
    append_array(folder / "counts", kept_counts, np.int64)
    append_array(folder / "groups", np.array(group_ids), np.int32)
    (folder / "groups.json").write_text(json.dumps(list(groups)))


def _numbered(
    blocks: Iterable[KeyedPairs], keys: NDArray[np.int64], ids: NDArray[np.int64], words: int
) -> Iterator[NDArray[np.int64]]:
    """Yield the pairs whose word and context pass the cut, with ids in place of keys."""
    if not len(keys):
        return
    for block_words, block_keys in blocks:
        places = np.minimum(np.searchsorted(keys, block_keys), len(keys) - 1)
        kept = (keys[places] == block_keys) & (block_words < words)
        yield np.column_stack([block_words[kept], ids[places[kept]]])
