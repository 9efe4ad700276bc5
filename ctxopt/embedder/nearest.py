"""Ranks a model's words by their cosine with other vectors, for a block of vectors at a time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ctxopt.embedder.lookup import NOT_FOUND, Positions, WordLookup
from ctxopt.embedder.vectors import Matrix, unit_rows
from ctxopt.embedder.vocabulary import Vocabulary

_BLOCK_COSINES = 2**23
_ROUNDING = 1e-5  # by which a cosine can depend on the block that it is computed in


class Query(NamedTuple):
    """A vector whose neighbours are wanted."""

    vector: Matrix
    own_row: int = NOT_FOUND  # which is left out, with the other forms of its lemma
    main_row: int = NOT_FOUND  # which is listed even if only a pretrained source knew it


class Ranking(NamedTuple):
    """The rows that are nearest to a query, the nearest first. Of equal ones the commoner leads."""

    rows: Positions
    cosines: Matrix


class NearestRows:
    """Finds the nearest of the words that were learned from the corpus, one of each lemma."""

    def __init__(self, matrix: Matrix, lookup: WordLookup) -> None:
        self._matrix = matrix
        squares = np.einsum("ij,ij->i", matrix, matrix)
        self._lengths = np.sqrt(np.where(squares > 0, squares, 1))
        self._lemmas = np.arange(len(matrix)) if lookup.lemma_rows is None else lookup.lemma_rows
        self._is_unlisted = np.zeros(len(matrix), bool)
        if isinstance(lookup, Vocabulary):
            self._is_unlisted[lookup.source_only] = True

    def rank(self, queries: Sequence[Query], count: int) -> Iterator[Ranking]:
        """Yield the `count` nearest rows of each query, or as many as there are."""
        size = max(_BLOCK_COSINES // max(len(self._matrix), 1), 1)
        for start in range(0, len(queries), size):
            block = queries[start : start + size]
            vectors = unit_rows(np.array([query.vector for query in block]))
            cosines = vectors @ self._matrix.T
            cosines /= self._lengths
            for query, vector, own in zip(block, vectors, cosines, strict=True):
                yield self._ranking(query, vector, own, max(count, 0))

    def _ranking(self, query: Query, vector: Matrix, cosines: Matrix, count: int) -> Ranking:
        is_left_out = self._is_unlisted.copy()
        if query.main_row != NOT_FOUND:
            is_left_out[query.main_row] = False
        if query.own_row != NOT_FOUND:
            is_left_out |= self._lemmas == self._lemmas[query.own_row]
        cosines[is_left_out | np.isnan(cosines)] = -np.inf
        depth = max(count, 1)
        while True:  # until the nearest rows have enough different lemmas
            least = np.partition(cosines, -depth)[-depth] if depth < len(cosines) else -np.inf
            rows = np.flatnonzero(cosines > least - _ROUNDING)
            # Row by row, so that a word's list is the same whatever else is asked with it.
            exact = np.einsum("ij,j->i", self._matrix[rows], vector) / self._lengths[rows]
            exact = np.clip(exact, -1, 1)
            order = np.argsort(-exact, kind="stable")
            _, firsts = np.unique(self._lemmas[rows[order]], return_index=True)
            if len(firsts) >= count or least == -np.inf:
                chosen = order[np.sort(firsts)[:count]]
                return Ranking(rows[chosen], exact[chosen])
            depth *= 4
