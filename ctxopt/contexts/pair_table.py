"""An index of pairs in corpus order, for contexts that cannot be formed on the fly.

A table is built once for a corpus and a minimum count. Every context belongs to one group,
such as a bag, and a configuration is a choice of groups.
"""

import json
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ctxopt.cache import Cache, map_array, read_names
from ctxopt.contexts import _streams
from ctxopt.contexts.pair_table_writer import PairSource, write_table
from ctxopt.contexts.stream import Batch, BatchMaker, Stream, keep_chances

PAIR_BYTES = 8  # a word id and a context id
PART_PAIRS = 2**17
# A selection up to this size is copied out once, which spares each epoch a scan of the table.
MAX_COPIED_PAIRS = 12_000_000


class PairTable:
    """All pairs of a corpus as (word id, context id), with each context's count and group."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.words = read_names(folder / "words")
        self.pairs = map_array(folder / "pairs", np.int32).reshape(-1, 2)
        self.context_counts = map_array(folder / "counts", np.int64)
        self.context_groups = map_array(folder / "groups", np.int32)
        self.groups: list[str] = json.loads((folder / "groups.json").read_bytes())

    @classmethod
    def open(
        cls, cache: Cache, key: str, make_source: Callable[[], PairSource], min_count: int
    ) -> "PairTable":
        """Return the table with this cache key, and build it if there is none."""
        return cls(cache.entry(key, lambda folder: write_table(make_source(), min_count, folder)))

    def context_names(self) -> list[str]:
        """Return the name of each context, such as `stars_obj`."""
        return read_names(self._folder / "contexts")

    def group_pairs(self) -> dict[str, int]:
        """Return the number of pairs in each group."""
        totals = np.bincount(self.context_groups, self.context_counts, len(self.groups))
        return dict(zip(self.groups, map(int, totals), strict=True))

    def context_rates(self, rates: Mapping[str, float]) -> NDArray[np.float32]:
        """Return for each context the rate of its group, or 0 if `rates` lacks that group."""
        by_group = np.array([rates.get(group, 0.0) for group in self.groups], np.float32)
        return np.asarray(by_group[self.context_groups])

    def stream(self, rates: Mapping[str, float] | None = None) -> "TableStream":
        """Return the pairs of the named groups, each sampled at its rate, or else all pairs."""
        if rates is None:
            rates = dict.fromkeys(self.groups, 1.0)
        return TableStream(self, self.context_rates(rates))


class TableStream(Stream):
    """The pairs of a table whose context has a rate above 0."""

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
        if selected <= MAX_COPIED_PAIRS:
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

    @cached_property
    def word_counts(self) -> NDArray[np.float64]:
        """The expected pairs of each word."""
        counts = np.zeros(len(self.words))
        for part in range(self.parts):
            _streams.count_words(self._part(part), self._rates, counts)
        return counts

    def sampled(self, sample: float) -> BatchMaker:
        keep_context = keep_chances(self.context_counts, sample) * self._rates
        return self._batches(keep_chances(self.word_counts, sample), keep_context)

    def unsampled(self) -> BatchMaker:
        return self._batches(np.ones(len(self.words), np.float32), np.ones_like(self._rates))

    def _batches(self, words: NDArray[np.float32], contexts: NDArray[np.float32]) -> BatchMaker:
        return lambda part, seed: Batch(
            *_streams.pair_batch(self._part(part), words, contexts, seed + part)
        )
