"""How often each word has each context, as is expected in one epoch with subsampling."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ctxopt.contexts import _counts
from ctxopt.contexts.context import Context
from ctxopt.contexts.pair_subsampling import open_subsampling_pairs
from ctxopt.contexts.source import ContextSource
from ctxopt.contexts.stream import Stream, keep_chances
from ctxopt.contexts.union import parts_of
from ctxopt.contexts.windows import Window, window_bounds

MAX_CONTEXTS = 2**15  # of one kind. The rarer ones cost much, and say little.
_BLOCK_ENTRIES = 2**19
_GATHERED = 2**23  # tokens or pairs at a time


class PairCounts(Protocol):
    """A matrix with a row for each word, and a column for each of the commonest contexts."""

    context_totals: NDArray[np.float64]  # in proportion to the sums of the columns

    def rows(self, first: int, end: int) -> Iterator[csr_array]:
        """Yield the rows from `first` up to `end`, a block at a time."""


def count_pairs(
    contexts: Context, source: ContextSource, sample: float, tag: str | None = None
) -> list[PairCounts]:
    """Return the counts of some contexts. A union has a matrix for each of its parts.

    With a `tag`, windows are formed only around the tokens that have it.
    """
    centres = _centres(source, tag)
    return [
        _WindowCounts(part, source, sample, centres)
        if isinstance(part, Window)
        else _StreamCounts(open_subsampling_pairs(part, source), sample)
        for part in parts_of(contexts)
    ]


class _Centres(NamedTuple):
    """The tokens around which windows are formed."""

    words: NDArray[np.int32]  # for each token of the corpus, its word if it is one of them, or -1
    counts: NDArray[np.int64]  # by word


def _centres(source: ContextSource, tag: str | None) -> _Centres:
    corpus = source.corpus
    if tag is None:
        return _Centres(corpus.words.ids, source.word_counts())
    counts, wanted = source.tagged_counts(tag), corpus.tag_id(tag)
    is_frequent = np.pad(counts > 0, (0, len(corpus.words.counts) - len(counts)))
    words = np.empty(corpus.tokens, np.int32)
    for span in corpus.spans():
        ids = corpus.words.read(span)
        words[span] = np.where((corpus.tags.read(span) == wanted) & is_frequent[ids], ids, -1)
    return _Centres(words, counts)


class _WindowCounts:
    """A window's counts. They are made from the corpus when they are asked for, and not kept."""

    def __init__(
        self, window: Window, source: ContextSource, sample: float, centres: _Centres
    ) -> None:
        corpus, shape = source.corpus, window.shape
        counts = source.word_counts(without_stop_words=shape.stop == "remove")
        keep, centre_counts = keep_chances(counts, sample), centres.counts * (counts > 0)
        self._centres = centres.words
        # A common noun that is seldom a verb keeps all its tokens as a verb.
        self._keep = keep_chances(centre_counts, sample, total=int(counts.sum()))
        self._starts = np.concatenate([[0], np.cumsum(centres.counts)])
        self.context_totals = (counts * keep.astype(float))[:MAX_CONTEXTS]
        self._counter = _counts.WindowCounter(
            corpus.words.ids,
            window_bounds(corpus, shape),
            keep,
            shape.chances(),
            left=shape.position != "right",
            right=shape.position != "left",
            contexts=len(self.context_totals),
        )

    def rows(self, first: int, end: int) -> Iterator[csr_array]:
        while first < end:
            fitting = np.searchsorted(self._starts, self._starts[first] + _GATHERED)
            stop = min(int(fitting), end)
            yield from self._gathered_rows(first, stop)
            first = stop

    def _gathered_rows(self, first: int, end: int) -> Iterator[csr_array]:
        """Yield the rows of words whose places are found in one pass over the corpus."""
        starts = self._starts[first : end + 1] - self._starts[first]
        places = _counts.places_by_word(self._centres, first, starts)
        while len(starts) > 1:
            values, columns, ends = self._counter.rows(places, starts, _BLOCK_ENTRIES)
            rows = len(ends) - 1
            values *= np.repeat(self._keep[first : first + rows], np.diff(ends))
            yield csr_array((values, columns, ends), (rows, len(self.context_totals)))
            first, starts = first + rows, starts[rows:]


class _StreamCounts:
    """The counts of any other contexts, whose pairs are subsampled one by one."""

    def __init__(self, stream: Stream, sample: float) -> None:
        totals = np.asarray(stream.context_counts, float)
        chosen = np.argsort(-totals, kind="stable")[:MAX_CONTEXTS]
        counts = csr_array((len(stream.words), len(chosen)), dtype=np.float32)
        for words, contexts in _gathered_pairs(stream):
            ones, shape = np.ones(len(words), np.float32), (len(stream.words), len(totals))
            counts += csr_array((ones, (words, contexts)), shape)[:, chosen]
        # A bag that is sampled at a rate has fewer pairs in an epoch than in the corpus.
        counts.data *= (totals[chosen] / np.maximum(counts.sum(axis=0), 1))[counts.indices]
        keep_word = keep_chances(counts.sum(axis=1, dtype=float), sample)
        counts.data *= np.repeat(keep_word, np.diff(counts.indptr))
        counts.data *= keep_chances(totals, sample)[chosen][counts.indices]
        self._counts = counts
        self.context_totals = counts.sum(axis=0, dtype=float)

    def rows(self, first: int, end: int) -> Iterator[csr_array]:
        starts = self._counts.indptr
        while first < end:
            stop = min(int(np.searchsorted(starts, starts[first] + _BLOCK_ENTRIES)), end)
            yield self._counts[first:stop]
            first = stop


def _gathered_pairs(stream: Stream) -> Iterator[tuple[NDArray[np.int32], NDArray[np.int32]]]:
    """Yield the words and contexts of all pairs, some millions at a time."""
    batch_of, words, contexts = stream.unsampled(), [], []
    for part in range(stream.parts):
        batch = batch_of(part, 0)
        words.append(np.repeat(batch.words, np.diff(batch.starts)))
        contexts.append(batch.contexts.copy())
        if sum(map(len, words)) >= _GATHERED or part == stream.parts - 1:
            yield np.concatenate(words), np.concatenate(contexts)
            words, contexts = [], []
