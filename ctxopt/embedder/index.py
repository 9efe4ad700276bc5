"""The `Index`, which finds documents by their passages' vectors and by BM25."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Self, overload

import numpy as np
from numpy.typing import NDArray

from ctxopt.embedder.bm25 import Bm25, TermScores
from ctxopt.embedder.passages import Passages
from ctxopt.embedder.vectors import Matrix
from ctxopt.errors import CtxoptError

# Equal passages can differ by the rounding of a matrix product. Rounded, they tie.
_COSINE_DECIMALS, _DECIMALS = 6, 4
_BLOCK_SCORES = 2**22  # of queries times passages, that are computed at once
# A cosine favours short passages, of which one word is much. So one with this share of the mean
# length has its cosine divided by the root of 2.
_SHORT_SHARE = 0.15


class Hit(tuple[Any, float]):
    """A document that was found: the pair of its id and its score.

    Attributes:
        id: The document's id, or its position.
        score: The higher, the better. Only the scores for one query can be compared.
        passage: The part of the document that matched best. For a short one, that is all of it.
    """

    passage: str

    def __new__(cls, id: Hashable, score: float, passage: str) -> Self:
        hit = super().__new__(cls, (id, score))
        hit.passage = passage
        return hit

    def __getnewargs__(self) -> tuple[Any, ...]:
        return *self, self.passage

    @property
    def id(self) -> Any:
        return self[0]

    @property
    def score(self) -> float:
        return self[1]


class Index:
    """Some documents, ready to be searched. Get one from `Embedder.index`. It can be pickled."""

    def __init__(
        self,
        passages: Passages,
        vectors: Matrix,
        encode: Callable[[Sequence[str]], Matrix],
        bm25: Bm25 | None = None,
        term_scores: TermScores | None = None,
    ) -> None:
        self.passages = passages
        self.vectors = vectors
        self.term_scores = term_scores
        self._bm25 = bm25
        self._encode = encode
        self._decimals = _DECIMALS if bm25 else _COSINE_DECIMALS

    def __len__(self) -> int:
        return len(self.passages.ids)

    def __repr__(self) -> str:
        return f"<Index of {len(self):,} documents in {len(self.vectors):,} passages>"

    @overload
    def search(self, queries: str, count: int = 10) -> list[Hit]: ...  # type: ignore[overload-overlap]
    @overload
    def search(self, queries: Iterable[str], count: int = 10) -> list[list[Hit]]: ...
    def search(self, queries: str | Iterable[str], count: int = 10) -> list[Hit] | list[list[Hit]]:
        """Return the documents that answer each query best.

        Args:
            queries: One text, or any number of them.
            count: The most documents for each.

        Returns:
            For each query a list of (id, score) pairs, the best first, or that list alone for a
            single string. Each pair also has `.id`, `.score` and `.passage`. A query has no hits
            if it has no word that the model or the documents know.

        Raises:
            CtxoptError: A query is not a string, or the count is less than 1.

        Example:
            >>> index = ctxopt.train("corpus.conllu", "bm25").index({"a": "a mill", "b": "ferries"})
            >>> [hit.id for hit in index.search("the ferry")]
            ['b']
        """
        if isinstance(queries, str):
            return self.search([queries], count)[0]
        listed = list(queries) if isinstance(queries, Iterable) else [queries]
        for place, query in enumerate(listed):
            if not isinstance(query, str):
                raise CtxoptError(f"A query is a string, but query {place} is {repr(query)[:40]}.")
        if count < 1:
            raise CtxoptError(f"The count of hits is at least 1, not {count}.")
        return [self._hits(scores, count) for scores in self._scores(listed)]

    def _scores(self, queries: Sequence[str]) -> Iterator[NDArray[np.float32]]:
        """Yield each query's score for every passage, with -inf where nothing speaks for one."""
        size = max(_BLOCK_SCORES // max(len(self.vectors), 1), 1)
        for start in range(0, len(queries), size):
            block = queries[start : start + size]
            if not self.vectors.size:
                yield from (self._joined(query, None) for query in block)
                continue
            vectors = self._encode(block)
            for query, vector, cosines in zip(
                block, vectors, vectors @ self.vectors.T, strict=True
            ):
                yield self._joined(query, cosines if vector.any() else None)

    def _joined(self, query: str, cosines: NDArray[np.float32] | None) -> NDArray[np.float32]:
        """Return cosines, BM25's scores, or the weighted mean of both in standard deviations."""
        scores = np.zeros(len(self.vectors), np.float32)
        if self.term_scores:
            self.term_scores.add(query, scores)
        is_lost = scores == 0
        if cosines is not None:
            is_lost &= self._lacks_vector
        if self._bm25 and self.vectors.size:
            scores = _standardised(scores, self._bm25.share)
            if cosines is not None:
                scores += _standardised(cosines, 1 - self._bm25.share)
        elif cosines is not None:
            scores = cosines
        scores = scores.round(self._decimals)
        scores[is_lost] = -np.inf
        return scores

    def _hits(self, scores: NDArray[np.float32], count: int) -> list[Hit]:
        """Return the documents with the best passages."""
        firsts, best = self.passages.firsts, scores
        if len(scores) > len(self):
            best = np.maximum.reduceat(scores, firsts[:-1])
        least = np.partition(best, -count)[-count] if count < len(best) else -np.inf
        found = np.flatnonzero(best >= least if least > -np.inf else best > least)
        hits = []
        for place in found[np.lexsort((self._tie_ranks[found], -best[found]))][:count].tolist():
            passage = firsts[place] + scores[firsts[place] : firsts[place + 1]].argmax()
            score = round(float(best[place]), self._decimals)
            hits.append(Hit(self.passages.ids[place], score, self.passages.texts[passage]))
        return hits

    @cached_property
    def _lacks_vector(self) -> NDArray[np.bool_]:
        return np.asarray(np.einsum("ij,ij->i", self.vectors, self.vectors) == 0)

    @cached_property
    def _tie_ranks(self) -> NDArray[np.int64]:
        """Of equal scores the later id wins, as in trec_eval, or else the earlier document."""
        ids: Sequence[Any] = self.passages.ids
        if not all(isinstance(name, str) for name in ids):
            return np.arange(len(ids))
        return np.argsort(sorted(range(len(ids)), key=ids.__getitem__, reverse=True))


def length_factors(lengths: NDArray[np.int64]) -> NDArray[np.float32]:
    """Return what the vector of a passage of so many words is multiplied by."""
    short = _SHORT_SHARE * max(lengths.sum(), 1) / max(len(lengths), 1)
    return np.asarray(np.sqrt(lengths / (lengths + short)), np.float32)


def _standardised(scores: NDArray[np.float32], weight: float) -> NDArray[np.float32]:
    """Return scores less their mean, in standard deviations times a weight."""
    scores -= scores.mean()
    deviation = np.sqrt(scores @ scores / len(scores))
    scores *= weight / deviation if deviation > 10**-_DECIMALS else 0
    return scores
