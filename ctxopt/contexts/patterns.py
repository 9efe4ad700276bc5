"""Symmetric patterns as contexts (Schwartz et al. 2015): `sp`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from ctxopt.cache import cache_key
from ctxopt.contexts.context import ContextSize
from ctxopt.contexts.pair_table import PairTable
from ctxopt.contexts.pair_table_writer import KeyedPairs
from ctxopt.contexts.source import ContextSource
from ctxopt.contexts.stream import Stream
from ctxopt.corpus.store import Corpus
from ctxopt.words import is_punctuation

MAX_FILLER_SHARE = 0.002  # of the tokens, for a word that stands for X or Y


@dataclass(frozen=True)
class SymmetricPatterns:
    """The contexts of words that fill a pattern such as "X and Y" together."""

    needs_heads: ClassVar[bool] = False
    supports_cbow: ClassVar[bool] = False

    @property
    def text(self) -> str:
        return "sp"

    def open(self, source: ContextSource) -> Stream:
        return _pattern_table(source).stream()

    def size(self, source: ContextSource) -> ContextSize:
        """Return the exact size, since patterns may match nothing, and their index is small."""
        table = _pattern_table(source)
        return ContextSize(len(table.pairs), len(table.context_counts), table.pairs.nbytes)


def _pattern_table(source: ContextSource) -> PairTable:
    corpus, patterns, min_count = source.corpus, source.patterns, source.min_count
    key = cache_key("patterns", corpus.key, patterns, min_count)
    return source.pair_table(key, lambda: _PatternPairs(corpus, patterns, min_count))


def ngram_starts(corpus: Corpus, span: slice, length: int) -> NDArray[np.int64]:
    """Return the positions in a span from which `length` tokens lie within one sentence."""
    first, end = np.searchsorted(corpus.sentences, [span.start, span.stop])
    bounds = corpus.sentences[first : end + 1]
    sentence_ends = np.repeat(bounds[1:], np.diff(bounds))
    return np.flatnonzero(np.arange(span.start, span.stop) + length <= sentence_ends)


class _PatternPairs:
    """The PairSource of patterns. A context's key is twice its word, plus 1 for the inverse."""

    def __init__(self, corpus: Corpus, patterns: Sequence[str], min_count: int) -> None:
        self._corpus, self._min_count = corpus, min_count
        self._patterns = [pattern.split() for pattern in patterns]
        counts = corpus.words.counts
        self._fills = (counts >= min_count) & (counts <= MAX_FILLER_SHARE * corpus.tokens)
        self._fills &= ~corpus.words.where(lambda word: is_punctuation(corpus.untagged(word)))
        self._form_ids = {form: number for number, form in enumerate(corpus.forms.names)}

    def pairs(self) -> Iterator[KeyedPairs]:
        if not self._patterns:
            return
        for span in self._corpus.spans():
            words, forms = self._corpus.words.ids[span], self._corpus.forms.ids[span]
            fills = self._fills[words]
            matches: list[NDArray[np.int64]] = []
            for parts in self._patterns:
                starts = ngram_starts(self._corpus, span, len(parts))
                for offset, part in enumerate(parts):
                    if part in ("X", "Y"):
                        starts = starts[fills[starts + offset]]
                    else:
                        starts = starts[forms[starts + offset] == self._form_ids.get(part, -1)]
                matches.append(starts[:, None] + np.array([parts.index("X"), parts.index("Y")]))
            ends = np.concatenate(matches)
            keys = (2 * words[ends[:, ::-1]].astype(np.int64) + np.arange(2)).ravel()
            order = np.argsort(ends.ravel(), kind="stable")
            yield words[ends.ravel()[order]], keys[order]

    def words(self) -> Sequence[str]:
        return self._corpus.words.frequent(self._min_count)

    def describe(self, key: int) -> tuple[str, str]:
        return self._corpus.words.names[key // 2] + ("_sp-1" if key % 2 else "_sp"), "sp"
