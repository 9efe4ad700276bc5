"""Windows as the bag paper's tool makes them: `posit:2 subsample=pairs`.

word2vec drops rare and subsampled tokens first, so its windows reach further than their size says.
Here a window is formed over the whole sentence, and so every offset is the true one. The count cut
and subsampling then drop pairs, as they do for bags.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ctxopt.contexts import _streams
from ctxopt.contexts.context import Context
from ctxopt.contexts.positional import Positional, positional_names
from ctxopt.contexts.source import ContextSource
from ctxopt.contexts.stream import Batch, BatchMaker, Stream, keep_chances
from ctxopt.contexts.windows import Window, WindowShape, window_batches, window_parts
from ctxopt.errors import CtxoptError


def open_subsampling_pairs(contexts: Context, source: ContextSource) -> Stream:
    """Open contexts so that pairs are subsampled. Those of other kinds than windows always are."""
    if isinstance(contexts, Window):
        return _WholeSentenceStream(source, contexts.shape, is_positional=False)
    if isinstance(contexts, Positional):
        return _WholeSentenceStream(source, contexts.shape, is_positional=True)
    return contexts.open(source)


class _WholeSentenceStream(Stream):
    """The pairs of windows in which rare words keep their places."""

    def __init__(self, source: ContextSource, shape: WindowShape, is_positional: bool) -> None:
        self._corpus, self._shape = source.corpus, shape
        self.words = source.words
        self.parts = window_parts(source.corpus)
        # Stop words alone leave the sentence, since their removal is meant to close the gaps.
        self._stays = np.ones(len(source.corpus.words.names), np.float32)
        counts = source.word_counts(without_stop_words=shape.stop == "remove")
        self._stays[: len(counts)] = counts > 0

        self._slots: NDArray[np.int32] | None = None
        self._frequent_slots: NDArray[np.int64] | None = None
        contexts = len(self.words)
        if is_positional:
            contexts = self._number_positional_contexts(source.min_count)
        self._word_pairs = np.zeros(len(self.words), np.int64)
        self.context_counts = np.zeros(contexts, np.int64)
        for pairs in self._all_pairs():
            np.add.at(self._word_pairs, pairs[:, 0], 1)
            np.add.at(self.context_counts, pairs[:, 1], 1)

    def _number_positional_contexts(self, min_count: int) -> int:
        """Give an id to each word and offset that is frequent enough, and return their number."""
        offsets = 2 * self._shape.size
        slot_count = len(self.words) * offsets
        self._slots = np.full((len(self._stays), offsets), -1, np.int32)
        self._slots.flat[:slot_count] = np.arange(slot_count)
        seen, batch = np.zeros(slot_count, np.int64), self._windows(self._shape.chances())
        for part in range(self.parts):
            np.add.at(seen, batch(part, 0).contexts, 1)
        self._frequent_slots = np.flatnonzero(seen >= min_count)
        self._slots.fill(-1)
        self._slots.flat[self._frequent_slots] = np.arange(len(self._frequent_slots))
        return len(self._frequent_slots)

    def context_names(self) -> Sequence[str]:
        if self._frequent_slots is None:
            return self.words
        return positional_names(self.words, self._frequent_slots, self._shape.size)

    def pair_count(self) -> int:
        return int(self.context_counts.sum())

    def sampled(self, sample: float) -> BatchMaker:
        keep_word = keep_chances(self._word_pairs, sample)
        keep_context = keep_chances(self.context_counts, sample)
        return self._batches(self._shape.chances(), keep_word, keep_context)

    def unsampled(self) -> BatchMaker:
        sizes = self._shape.size, len(self.words), len(self.context_counts)
        return self._batches(*(np.ones(size, np.float32) for size in sizes))

    def by_context(self) -> Stream:
        raise CtxoptError("The model cbow subsamples tokens, so it cannot have subsample=pairs.")

    def _windows(self, chances: NDArray[np.float32]) -> BatchMaker:
        return window_batches(self._corpus, self._shape, self._stays, chances, self._slots)

    def _all_pairs(self) -> Iterator[NDArray[np.int32]]:
        """Yield one epoch's pairs before subsampling. A weighted window's are one draw of them."""
        windows = self._windows(self._shape.chances())
        for part in range(self.parts):
            yield self._within_the_cut(windows(part, 0))

    def _within_the_cut(self, batch: Batch) -> NDArray[np.int32]:
        """Return a batch as (word, context) rows, without those that have a rare word."""
        words = np.repeat(batch.words, np.diff(batch.starts))
        kept = (words < len(self.words)) & (batch.contexts < len(self.context_counts))
        return np.column_stack([words[kept], batch.contexts[kept]])

    def _batches(
        self,
        chances: NDArray[np.float32],
        keep_word: NDArray[np.float32],
        keep_context: NDArray[np.float32],
    ) -> BatchMaker:
        windows = self._windows(chances)

        def batch(part: int, seed: int) -> Batch:
            pairs = self._within_the_cut(windows(part, seed))
            return Batch(*_streams.pair_batch(pairs, keep_word, keep_context, seed + 1 + part))

        return batch
