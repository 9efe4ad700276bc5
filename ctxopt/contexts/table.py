"""The store's index of pairs in corpus order, for contexts that cannot be formed on the fly.

A table is built once for a corpus and a count cut. Every context belongs to one group,
such as a bag, and a configuration is a choice of groups.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ctxopt.contexts import _streams
from ctxopt.contexts.stream import Batch, BatchMaker, Stream, keep_chances
from ctxopt.corpus.cache import append_array, cached, map_array, read_names, write_names

PART_PAIRS = 2**17
# A selection up to this size is copied out once, which spares each epoch a scan of the table.
MOST_COPIED_PAIRS = 12_000_000

KeyedPairs = tuple[NDArray[Any], NDArray[np.int64]]


class PairSource(Protocol):
    def pairs(self) -> Iterable[KeyedPairs]:
        """Yield blocks of word ids and context keys, the same each time and before any cut."""

    def words(self) -> Sequence[str]:
        """Return the words that pass the count cut. Pairs with a higher id are dropped."""

    def describe(self, key: int) -> tuple[str, str]:
        """Return the name and the group of a context."""


class PairTable:
    def __init__(self, key: str, source: Callable[[], PairSource], min_count: int) -> None:
        self._folder = cached(key, lambda folder: _write_table(source(), min_count, folder))
        self.words = read_names(self._folder / "words")
        self.pairs = map_array(self._folder / "pairs", np.int32).reshape(-1, 2)
        self.context_counts = map_array(self._folder / "counts", np.int64)
        self.context_groups = map_array(self._folder / "groups", np.int32)
        self.groups: list[str] = json.loads((self._folder / "groups.json").read_bytes())

    def context_names(self) -> list[str]:
        return read_names(self._folder / "contexts")

    def group_pairs(self) -> dict[str, int]:
        totals = np.bincount(self.context_groups, self.context_counts, len(self.groups))
        return dict(zip(self.groups, map(int, totals), strict=True))

    def stream(self, rates: Mapping[str, float] | None = None) -> Stream:
        """Return the pairs of the named groups, each sampled at its rate, or else all pairs."""
        by_group = [1.0 if rates is None else rates.get(group, 0.0) for group in self.groups]
        return _TableStream(self, np.array(by_group, np.float32)[self.context_groups])


class _TableStream(Stream):
    def __init__(self, table: PairTable, rates: NDArray[np.float32]) -> None:
        self._table = table
        self._chosen = np.flatnonzero((rates > 0) & (table.context_counts > 0))
        self._rates = rates[self._chosen]
        self._renumber = np.full(len(rates), -1, np.int32)
        self._renumber[self._chosen] = np.arange(len(self._chosen))
        self.words = table.words
        self.context_counts = table.context_counts[self._chosen] * self._rates.astype(np.float64)

        self._copy: NDArray[np.int32] | None = None
        self.parts = -(-len(table.pairs) // PART_PAIRS)
        selected = int(table.context_counts[self._chosen].sum())
        if selected <= MOST_COPIED_PAIRS:
            copy, end = np.empty((selected, 2), np.int32), 0
            for pairs in map(self._part, range(self.parts)):
                copy[end : end + len(pairs)] = pairs
                end += len(pairs)
            self._copy, self.parts = copy, -(-selected // PART_PAIRS)

    def _part(self, part: int) -> NDArray[np.int32]:
        span = slice(part * PART_PAIRS, (part + 1) * PART_PAIRS)
        if self._copy is not None:
            return self._copy[span]
        return _streams.select_pairs(self._table.pairs[span], self._renumber)

    def context_names(self) -> list[str]:
        names = self._table.context_names()
        return [names[context] for context in self._chosen]

    def pair_count(self) -> int:
        return round(float(self.context_counts.sum()))

    def sampled(self, sample: float) -> BatchMaker:
        word_counts = np.zeros(len(self.words))
        for part in range(self.parts):
            _streams.count_words(self._part(part), self._rates, word_counts)
        keep_context = keep_chances(self.context_counts, sample) * self._rates
        return self._batches(keep_chances(word_counts, sample), keep_context)

    def unsampled(self) -> BatchMaker:
        return self._batches(np.ones(len(self.words), np.float32), np.ones_like(self._rates))

    def _batches(self, words: NDArray[np.float32], contexts: NDArray[np.float32]) -> BatchMaker:
        return lambda part, seed: Batch(
            *_streams.pair_batch(self._part(part), words, contexts, seed + part)
        )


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


def _write_table(source: PairSource, min_count: int, folder: Path) -> None:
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
    for block_words, block_keys in blocks if len(keys) else ():
        places = np.minimum(np.searchsorted(keys, block_keys), len(keys) - 1)
        kept = (keys[places] == block_keys) & (block_words < words)
        yield np.column_stack([block_words[kept], ids[places[kept]]])
