"""Windows as the bag paper's tool makes them: `posit:2 subsample=pairs`.

word2vec drops rare and subsampled tokens first, so its windows reach further than their size says.
Here a window is formed over the whole sentence, and so every offset is the true one. `min_count`
and subsampling then drop pairs, as they do for bags.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ctxopt.contexts import _streams
from ctxopt.contexts.context import Context
from ctxopt.contexts.positional import ContextNumbering, Positional, number_contexts
from ctxopt.contexts.source import ContextSource
from ctxopt.contexts.stream import Batch, BatchMaker, Stream, keep_chances
from ctxopt.contexts.union import Union, UnionStream
from ctxopt.contexts.windows import Window, WindowShape, window_batches, window_parts
from ctxopt.errors import CtxoptError


def open_subsampling_pairs(contexts: Context, source: ContextSource) -> Stream:
    """Open contexts so that pairs are subsampled. Those of other kinds than windows always are."""
    if isinstance(contexts, Window):
        return _WholeSentenceStream(source, contexts.shape, is_positional=False)
    if isinstance(contexts, Positional):
        return _WholeSentenceStream(source, contexts.shape, is_positional=True)
    if isinstance(contexts, Union):
        return UnionStream([open_subsampling_pairs(part, source) for part in contexts.parts])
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

        self._numbering: ContextNumbering | None = None
        contexts = len(self.words)
        if is_positional:
            self._numbering = number_contexts(
                source.corpus, shape, self._stays, len(self.words), source.min_count
            )
            contexts = len(self._numbering.counts)
        self._word_pairs = np.zeros(len(self.words), np.int64)
        self.context_counts = np.zeros(contexts, np.int64)
        for pairs in self._all_pairs():
            np.add.at(self._word_pairs, pairs[:, 0], 1)
            np.add.at(self.context_counts, pairs[:, 1], 1)

    def context_names(self) -> Sequence[str]:
        return self._numbering.names(self.words) if self._numbering else self.words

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
        slots = self._numbering.slots if self._numbering else None
        return window_batches(self._corpus, self._shape, self._stays, chances, slots)

    def _all_pairs(self) -> Iterator[NDArray[np.int32]]:
        """Yield one epoch's pairs before subsampling. A weighted window's are one draw of them."""
        windows = self._windows(self._shape.chances())
        for part in range(self.parts):
            yield self._within_the_cut(windows(part, 0))

    def _within_the_cut(self, batch: Batch) -> NDArray[np.int32]:
        """Return a batch as (word, context) rows, without those that have a rare word."""
        return _streams.pairs_within(batch, len(self.words), len(self.context_counts))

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
