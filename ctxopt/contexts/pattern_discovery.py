"""Finds the symmetric patterns of any language in a corpus (Davidov and Rappoport 2006)."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctxopt.contexts.pair_table_writer import count_keys
from ctxopt.contexts.patterns import ngram_starts
from ctxopt.corpus.store import Corpus
from ctxopt.words import is_punctuation

# A pattern's fixed words are among the most frequent. X and Y rank after those.
FREQUENT_RANKS, CONTENT_RANKS = 1_000, 10_000
MIN_EDGE_COUNT = 3  # the matches that link X to Y
MIN_SYMMETRY = 0.15
MIN_EDGES = 20  # among fewer, one couple of edges could make a pattern symmetric


class FoundPattern(NamedTuple):
    """A pattern, its number of distinct fillers, and the share of them seen in both orders."""

    pattern: str
    pairs: int
    symmetry: float


def find_patterns(corpus: Corpus, min_pairs: int) -> list[FoundPattern]:
    """Return the patterns whose fillers often swap places, the most productive first."""
    names = corpus.forms.names[:CONTENT_RANKS]
    usable = np.array([*(not is_punctuation(name) for name in names), False])
    found = []
    for length in (3, 4, 5):
        for slots in combinations(range(length), 2):
            keys, counts = count_keys(_candidates(corpus, usable, length, slots))
            frames, starts = np.unique(keys // CONTENT_RANKS**2, return_index=True)
            ends = np.append(starts[1:], len(keys))[: len(starts)]
            for at in np.flatnonzero(ends - starts >= min_pairs):
                span = slice(starts[at], ends[at])
                edges = keys[span][counts[span] >= MIN_EDGE_COUNT] % CONTENT_RANKS**2
                symmetry = _symmetry(edges)
                if symmetry >= MIN_SYMMETRY:
                    frame = np.unravel_index(frames[at], [FREQUENT_RANKS] * (length - 2))
                    parts = [names[form] for form in frame]
                    parts.insert(slots[0], "X")
                    parts.insert(slots[1], "Y")
                    pairs = int(ends[at] - starts[at])
                    found.append(FoundPattern(" ".join(parts), pairs, symmetry))
    return sorted(found, key=lambda pattern: -pattern.pairs)


def _candidates(
    corpus: Corpus, usable: NDArray[np.bool_], length: int, slots: tuple[int, ...]
) -> Iterator[NDArray[np.int64]]:
    """Yield a key for each match: the ranks of the frequent words, of X and of Y as its digits."""
    frame = [offset for offset in range(length) if offset not in slots]
    for span in corpus.spans():
        ranks = corpus.forms.ids[span]
        words = usable.take(ranks, mode="clip")
        frequent = ranks < FREQUENT_RANKS
        starts = ngram_starts(corpus, span, length)
        for offset in [*slots, *frame]:
            fits = words & (frequent if offset in frame else ~frequent)
            starts = starts[fits[starts + offset]]
        starts = starts[ranks[starts + slots[0]] != ranks[starts + slots[1]]]
        keys = np.zeros(len(starts), np.int64)
        for offset in [*frame, *slots]:
            base = FREQUENT_RANKS if offset in frame else CONTENT_RANKS
            keys = keys * base + ranks[starts + offset]
        yield keys


def _symmetry(edges: NDArray[Any]) -> float:
    """Return the share of the edges whose reverse is an edge too."""
    if len(edges) < MIN_EDGES:
        return 0
    x, y = np.divmod(edges, CONTENT_RANKS)
    return float(np.isin(y * CONTENT_RANKS + x, edges).mean())
