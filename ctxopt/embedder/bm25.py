"""Word matching by BM25. bm25s scores each term in each passage, and a query adds those up."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ctxopt.embedder.search_words import SearchWords, has_parts
from ctxopt.embedder.vectors import first_rows

# Of a word such as x-ray, whose parts have counted already. With 1 it outweighs a query's others.
_WHOLE_WEIGHT = 0.1

_PassagesOf = Callable[[NDArray[np.int64]], tuple[NDArray[np.int32], NDArray[np.int64]]]
"""Given each word's term, or -1, returns all passages' terms and where each passage starts."""


@dataclass(frozen=True)
class Bm25:
    """How a model matches words."""

    unit: Literal["stem", "form"]
    k1: float
    b: float
    share: float = 1  # of a passage's score. The vectors have the rest.

    def terms(self, words: Sequence[str], rules: SearchWords) -> Sequence[str]:
        """Return what counts of each word."""
        return rules.word_rules.stems(words) if self.unit == "stem" else words


@dataclass(frozen=True, eq=False)
class TermScores:
    """For each term, the passages that have it and its score in each."""

    settings: Bm25
    rules: SearchWords
    terms: Sequence[str]
    starts: NDArray[np.int64]  # of each term's entries, and then their end
    passages: NDArray[np.int32]
    values: NDArray[np.float32]

    def add(self, query: str, scores: NDArray[np.float32]) -> None:
        """Add a query's scores to those of the passages."""
        words = self.rules.of_text(query)
        numbers = map(self._numbers.get, self.settings.terms(words, self.rules))
        for word, number in zip(words, numbers, strict=True):
            if number is not None:
                entries = slice(self.starts[number], self.starts[number + 1])
                weight = _WHOLE_WEIGHT if has_parts(word) else 1
                scores[self.passages[entries]] += weight * self.values[entries]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return first_rows(self.terms)


def score_terms(
    words: Sequence[str], passages_of: _PassagesOf, settings: Bm25, rules: SearchWords
) -> TermScores:
    """Return the scores of the terms of some passages, which have these words."""
    names, is_whole = settings.terms(words, rules), list(map(has_parts, words))
    terms: list[str] = []
    starts, passages, values = np.zeros(1, np.int64), np.empty(0, np.int32), np.empty(0, np.float32)
    # Words such as x-ray are scored apart, or a passage would count as longer for having them.
    for wholes in sorted(set(is_whole)):
        numbers: dict[str, int] = {}
        term_of = [
            numbers.setdefault(name, len(numbers)) if whole == wholes else -1
            for name, whole in zip(names, is_whole, strict=True)
        ]
        ranker = _bm25s().BM25(k1=settings.k1, b=settings.b, csc_backend="scipy")
        lists = _TokenLists(*passages_of(np.array(term_of, np.int64)))
        scores = ranker.build_index_from_ids(list(numbers.values()), lists, show_progress=False)
        terms += numbers
        starts = np.concatenate([starts, starts[-1] + scores["indptr"][1:]])
        passages = np.concatenate([passages, scores["indices"]], dtype=np.int32)
        values = np.concatenate([values, scores["data"]], dtype=np.float32)
    return TermScores(settings, rules, terms, starts, passages, values)


@dataclass(frozen=True)
class _TokenLists:
    """Each passage's terms as the list that bm25s wants. All at once, they would fill memory."""

    tokens: NDArray[np.int32]
    starts: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __iter__(self) -> Iterator[list[int]]:
        return (self.tokens[start:end].tolist() for start, end in pairwise(self.starts.tolist()))


def _bm25s() -> Any:
    """Import bm25s, which would start JAX and claim a GPU's memory if it could import that."""
    is_hidden = "jax" not in sys.modules
    if is_hidden:
        sys.modules["jax"] = None  # type: ignore[assignment]
    try:
        import bm25s
    finally:
        if is_hidden:
            del sys.modules["jax"]
    return bm25s
