"""Symmetric patterns as contexts (Schwartz et al. 2015), and their discovery in a corpus."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctxopt.contexts.stopwords import is_punctuation
from ctxopt.contexts.table import KeyedPairs, PairTable, count_keys
from ctxopt.corpus.cache import cache_key
from ctxopt.corpus.reading import normalise
from ctxopt.corpus.store import Corpus
from ctxopt.errors import CtxoptError, unknown
from ctxopt.files import read_entries

ENGLISH = (
    "X and Y",
    "X or Y",
    "X and the Y",
    "X or the Y",
    "X or a Y",
    "X nor Y",
    "X and one Y",
    "either X or Y",
    "X rather than Y",
    "X as well as Y",
    "from X to Y",
)
MOST_FILLER_SHARE = 0.002
FREQUENT_RANKS, CONTENT_RANKS = 1_000, 10_000
EDGE_COUNT, LEAST_SYMMETRY = 3, 0.15
FEWEST_EDGES = 20  # among fewer, one couple of edges could make a pattern symmetric


def load_patterns(source: str) -> tuple[str, ...]:
    """`source` is `en`, `none`, or a file with a pattern a line. Text after a tab is ignored."""
    if source in ("en", "none"):
        return ENGLISH if source == "en" else ()
    if not Path(source).is_file():
        raise unknown("pattern list", source, ["en", "none", "the path of a file"])
    patterns = []
    for number, line in read_entries(Path(source)):
        parts = line.partition("\t")[0].split()
        if parts.count("X") != 1 or parts.count("Y") != 1:
            raise CtxoptError(
                f"{source}, line {number}: a pattern has one X and one Y, as in 'X and Y', "
                f"but this is {line!r}."
            )
        patterns.append(" ".join(p if p in ("X", "Y") else normalise(p) for p in parts))
    return tuple(dict.fromkeys(patterns))


def pattern_table(corpus: Corpus, patterns: Sequence[str], min_count: int) -> PairTable:
    key = cache_key("patterns", corpus.key, patterns, min_count)
    return PairTable(key, lambda: _PatternPairs(corpus, patterns, min_count), min_count)


def _within_a_sentence(corpus: Corpus, span: slice, length: int) -> NDArray[np.bool_]:
    """Return, for each token of the span, whether `length` tokens from it are in its sentence."""
    first, end = np.searchsorted(corpus.sentences, [span.start, span.stop])
    bounds = corpus.sentences[first : end + 1]
    ends: NDArray[np.int64] = np.repeat(bounds[1:], np.diff(bounds))
    return np.arange(span.start, span.stop) + length <= ends


class _PatternPairs:
    """A context's key is twice its word, and one more for the inverse."""

    def __init__(self, corpus: Corpus, patterns: Sequence[str], min_count: int) -> None:
        self._corpus, self._min_count = corpus, min_count
        self._patterns = [pattern.split() for pattern in patterns]
        counts = corpus.words.counts
        self._fills = (counts >= min_count) & (counts <= MOST_FILLER_SHARE * corpus.tokens)
        self._fills &= ~corpus.words.where(lambda word: is_punctuation(corpus.untagged(word)))
        self._form_ids = {form: number for number, form in enumerate(corpus.forms.names)}

    def pairs(self) -> Iterator[KeyedPairs]:
        for span in self._corpus.spans() if self._patterns else ():
            words, forms = self._corpus.words.ids[span], self._corpus.forms.ids[span]
            fills = self._fills[words]
            matches: list[NDArray[np.int64]] = []
            for parts in self._patterns:
                starts = np.flatnonzero(_within_a_sentence(self._corpus, span, len(parts)))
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
        return self._corpus.words.names[: self._corpus.words.frequent(self._min_count)]

    def describe(self, key: int) -> tuple[str, str]:
        return self._corpus.words.names[key // 2] + ("_sp-1" if key % 2 else "_sp"), "sp"


class FoundPattern(NamedTuple):
    pattern: str
    pairs: int
    symmetry: float


def find_patterns(corpus: Corpus, min_pairs: int) -> list[FoundPattern]:
    """Find the patterns whose fillers often swap places (Davidov and Rappoport 2006)."""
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
                symmetry = _symmetry(keys[span][counts[span] >= EDGE_COUNT] % CONTENT_RANKS**2)
                if symmetry >= LEAST_SYMMETRY:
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
        starts = np.flatnonzero(_within_a_sentence(corpus, span, length))
        for offset in [*slots, *frame]:
            starts = starts[(words & (frequent == (offset in frame)))[starts + offset]]
        starts = starts[ranks[starts + slots[0]] != ranks[starts + slots[1]]]
        keys = np.zeros(len(starts), np.int64)
        for offset in [*frame, *slots]:
            base = FREQUENT_RANKS if offset in frame else CONTENT_RANKS
            keys = keys * base + ranks[starts + offset]
        yield keys


def _symmetry(edges: NDArray[Any]) -> float:
    """Return the share of the edges whose reverse is an edge too."""
    x, y = np.divmod(edges, CONTENT_RANKS)
    return float(np.isin(y * CONTENT_RANKS + x, edges).mean()) if len(edges) >= FEWEST_EDGES else 0
