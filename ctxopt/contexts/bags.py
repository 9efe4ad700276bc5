"""Dependency contexts: the context bags of the bag paper, and all arcs (DEPS-All)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ctxopt.contexts.table import KeyedPairs, PairTable
from ctxopt.corpus.arcs import Collapser
from ctxopt.corpus.cache import cache_key
from ctxopt.corpus.schemes import Scheme
from ctxopt.corpus.store import Corpus

UNDIRECTED_BAG = "conjll"


def arc_table(corpus: Corpus, scheme: Scheme, min_count: int, *, bagged: bool) -> PairTable:
    """Return the pairs of the scheme's bags, or those of every arc under its own label."""
    table = list(scheme.table.items()) if bagged else None
    key = cache_key("arcs", corpus.key, scheme.name, table, min_count)
    return PairTable(key, lambda: _ArcPairs(corpus, scheme, min_count, bagged), min_count)


class _ArcPairs:
    """A context's key is its suffix, such as `amod-1`, in the high bits and its word in the low."""

    def __init__(self, corpus: Corpus, scheme: Scheme, min_count: int, bagged: bool) -> None:
        self._corpus, self._scheme = corpus, scheme
        self._min_count, self._bagged = min_count, bagged
        self._collapser = Collapser(corpus, scheme)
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

    def pairs(self) -> Iterator[KeyedPairs]:
        for span in self._corpus.spans():
            heads, modifiers, labels = self._collapser.arcs(span)
            new_labels = list(self._collapser.labels)[len(self._by_label) :]
            self._by_label += map(self._suffixes_of, new_labels)
            words = self._corpus.words.ids[span]
            # An arc stands once for each of its bags.
            bags = np.array(list(map(len, self._by_label)))
            suffixes = np.array([s for found in self._by_label for s in found], np.int64)
            arcs = np.repeat(np.arange(len(labels)), bags[labels])
            nth = np.arange(len(arcs)) - (np.cumsum(bags[labels]) - bags[labels])[arcs]
            suffixes = suffixes.reshape(-1, 2)[(np.cumsum(bags) - bags)[labels[arcs]] + nth]
            ends = np.column_stack([heads[arcs], modifiers[arcs]])
            keys = (suffixes << 32 | words[ends[:, ::-1]]).ravel()
            # A token's pairs stay together, so that the trainer takes them as one row.
            order = np.argsort(ends.ravel(), kind="stable")
            yield words[ends.ravel()[order]], keys[order]

    def words(self) -> Sequence[str]:
        return self._corpus.words.names[: self._corpus.words.frequent(self._min_count)]

    def describe(self, key: int) -> tuple[str, str]:
        text, bag = self._suffixes[key >> 32]
        return f"{self._corpus.words.names[key & 0xFFFFFFFF]}_{text}", bag


@dataclass(frozen=True)
class BagCensus:
    pairs: dict[str, int]  # by bag, before any cut
    unmapped: dict[str, int]  # arcs in no bag, by label, most frequent first
    arcs: int


def take_census(corpus: Corpus, scheme: Scheme) -> BagCensus:
    collapser = Collapser(corpus, scheme)
    arcs: Counter[str] = Counter()
    for span in corpus.spans():
        counts = np.bincount(collapser.arcs(span).labels).tolist()
        arcs.update({label: n for label, n in zip(collapser.labels, counts, strict=False) if n})
    pairs, unmapped = dict.fromkeys(scheme.table, 0), {}
    for label, count in arcs.most_common():
        bags = scheme.bags_of(label)
        for bag in bags:
            pairs[bag] += 2 * count
        if not bags:
            unmapped[label] = count
    return BagCensus(pairs, unmapped, arcs.total())
