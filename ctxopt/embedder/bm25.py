"""Word matching by BM25. bm25s scores each term in each passage, and a query adds those up."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ctxopt.embedder.search_words import SearchWords
from ctxopt.embedder.vectors import first_rows
from ctxopt.words import stems


@dataclass(frozen=True)
class Bm25:
    """How a model matches words."""

    unit: Literal["stem", "form"]
    k1: float
    b: float
    share: float = 1  # of a passage's score. The vectors have the rest.

    def terms(self, words: Sequence[str], language: str) -> Sequence[str]:
        """Return what counts of each word."""
        return stems(words, language) if self.unit == "stem" else words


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
        terms = self.settings.terms(self.rules.of_text(query), self.rules.language)
        for number in map(self._numbers.get, terms):
            if number is not None:
                entries = slice(self.starts[number], self.starts[number + 1])
                scores[self.passages[entries]] += self.values[entries]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return first_rows(self.terms)


def score_terms(
    tokens: NDArray[np.int32], starts: NDArray[np.int64], terms: int, settings: Bm25
) -> tuple[Any, Any, Any]:
    """Return the arrays of `TermScores` for some passages, given as numbers of terms."""
    if not terms:
        return np.zeros(1, np.int64), np.empty(0, np.int32), np.empty(0, np.float32)
    ranker = _bm25s().BM25(k1=settings.k1, b=settings.b, csc_backend="scipy")
    lists = _TokenLists(tokens, starts)
    scores = ranker.build_index_from_ids(list(range(terms)), lists, show_progress=False)
    return scores["indptr"], scores["indices"], scores["data"]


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
