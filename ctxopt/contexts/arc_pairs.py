"""Turns dependency arcs into pairs, for the indexes of the bags and of all arcs."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ctxopt.cache import cache_key
from ctxopt.contexts import _pairs
from ctxopt.contexts.arcs import ARCS_VERSION, ArcReader
from ctxopt.contexts.pair_table import PairTable
from ctxopt.contexts.pair_table_writer import KeyedPairs
from ctxopt.contexts.schemes import Scheme
from ctxopt.contexts.source import ContextSource
from ctxopt.corpus.store import Corpus

UNDIRECTED_BAG = "conjll"


def arc_table(source: ContextSource, *, bagged: bool) -> PairTable:
    """Return the index of the scheme's bags, or that of every arc under its own label."""
    corpus, scheme, min_count = source.corpus, source.scheme, source.min_count
    bags = list(scheme.table.items()) if bagged else None
    key = cache_key("arcs", corpus.key, scheme.name, bags, min_count, ARCS_VERSION)
    return source.pair_table(key, lambda: _ArcPairs(corpus, scheme, min_count, bagged))


class _ArcPairs:
    """The PairSource of arcs.

    A context's key has its suffix, such as `amod-1`, in the high bits and its word in the low.
    """

    def __init__(self, corpus: Corpus, scheme: Scheme, min_count: int, bagged: bool) -> None:
        self._corpus, self._scheme = corpus, scheme
        self._min_count, self._bagged = min_count, bagged
        self._reader = ArcReader(corpus, scheme)
        self._suffix_ids: dict[tuple[str, str], int] = {}
        self._suffixes: list[tuple[str, str]] = []
        self._by_label: list[list[tuple[int, int]]] = []

    def _suffix(self, text: str, bag: str) -> int:
        if (text, bag) not in self._suffix_ids:
            self._suffix_ids[text, bag] = len(self._suffixes)
            self._suffixes.append((text, bag))
        return self._suffix_ids[text, bag]

    def _suffixes_of(self, label: str) -> list[tuple[int, int]]:
        """Return, for each bag of the label, the suffixes of the modifier and of the head."""
        found = []
        for bag in self._scheme.bags_of(label) if self._bagged else [""]:
            text = bag or label
            if bag and label.startswith("prep:"):
                text = bag + label.removeprefix("prep")
            inverse = text if bag == UNDIRECTED_BAG else f"{text}-1"
            found.append((self._suffix(text, bag), self._suffix(inverse, bag)))
        return found

    def _suffix_table(self) -> NDArray[np.int32]:
        """Return the suffixes of every label met so far, as `_pairs.pairs_of_arcs` takes them."""
        for label in list(self._reader.labels)[len(self._by_label) :]:
            self._by_label.append(self._suffixes_of(label))
        max_bags = max(map(len, self._by_label))
        table = np.full((len(self._by_label), max_bags, 2), -1, np.int32)
        for number, suffixes in enumerate(self._by_label):
            if suffixes:
                table[number, : len(suffixes)] = suffixes
        return table

    def pairs(self) -> Iterator[KeyedPairs]:
        """Yield a token's pairs together, so that the trainer takes them as one row."""
        for span in self._corpus.spans():
            heads, modifiers, labels = self._reader.arcs(span)
            words = self._corpus.words.read(span)
            yield _pairs.pairs_of_arcs(words, heads, modifiers, labels, self._suffix_table())

    def words(self) -> Sequence[str]:
        return self._corpus.words.frequent(self._min_count)

    def describe(self, key: int) -> tuple[str, str]:
        text, bag = self._suffixes[key >> 32]
        return f"{self._corpus.words.names[key & 0xFFFFFFFF]}_{text}", bag
