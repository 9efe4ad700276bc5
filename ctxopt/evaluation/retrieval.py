"""Queries with judged documents. An outcome is the nDCG@10 of a query's hits."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.index import Index
from ctxopt.embedder.lookup import WordLookup
from ctxopt.embedder.passages import Passages
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import Benchmark, Fold, Numbers, Outcomes, mean_outcome
from ctxopt.evaluation.retrieval_files import read_judgements

DEPTH = 10
# A log of clicks has some pages that are gone. More than this share are ids of another kind.
_MAX_MISSING_SHARE = 0.05


def ndcg(ranking: Sequence[Hashable], grades: Mapping[str, int]) -> float:
    """Return nDCG@10 as trec_eval has it: a document gains its grade, over log2(rank + 1)."""

    def gain(found: Sequence[int]) -> float:
        return sum(max(grade, 0) / math.log2(rank + 2) for rank, grade in enumerate(found[:DEPTH]))

    ideal = gain(sorted(grades.values(), reverse=True))
    return gain([grades.get(str(name), 0) for name in ranking]) / ideal


@dataclass(frozen=True, eq=False)
class Retrieval(Benchmark):
    """An item is a query. It can be scored once `with_documents` has given what is searched."""

    kind = "retrieval"
    item_meaning = "a query"
    score_meaning = "nDCG@10: how high the documents that answer a query rank, where 1 is best"
    has_words = False  # BM25 finds words that no table has
    may_share_a_table = True  # as the answers of an FAQ do
    max_half_items = 2000

    queries: Sequence[str]
    grades: Sequence[Mapping[str, int]]  # for each query, by the documents' ids
    documents: Passages | None = None

    @staticmethod
    def metric(outcomes: Outcomes, ratings: Numbers | None, weights: Numbers) -> Numbers:
        """Return the mean nDCG@10."""
        return mean_outcome(outcomes, weights)

    def with_documents(self, name: str, documents: Passages) -> Self:
        """Return the benchmark over some documents, or refuse judgements that are not of them."""
        judged = {each for grades in self.grades for each in grades if grades[each] > 0}
        missing = sorted(judged.difference(documents.ids))
        note = self.note
        if missing:
            lack = (
                f"{len(missing):,} of the {len(judged):,} documents that answer a query are not "
                f"in the corpus, such as {missing[0]!r}"
            )
            if len(missing) > _MAX_MISSING_SHARE * len(judged):
                raise CtxoptError(
                    f"In {name}, {lack}. The corpus has ids such as {documents.ids[0]!r}. An id is "
                    "a file's path under the corpus's folder, or else comes from --id-column."
                )
            note += f". {lack}, and count as not found"
        if empty := documents.empty_note():
            note += f". {empty}"
        return replace(self, documents=documents, note=note)

    def followed_by(self, other: Self) -> Self:
        queries, grades = [*self.queries, *other.queries], [*self.grades, *other.grades]
        return replace(super().followed_by(other), queries=queries, grades=grades)

    def secrets(self) -> Sequence[Sequence[str]]:
        """Return each query, alone and with each document that answers it."""
        judged = zip(self.queries, self.grades, strict=True)
        return [*self.items, *([query, name] for query, grades in judged for name in grades)]

    def covered(self, lookup: WordLookup) -> list[bool]:
        return [True] * len(self.items)

    def outcomes(self, model: Embedder) -> Outcomes:
        items = np.arange(len(self.items))
        return self.outcomes_by_fold(model, [Fold(items, items[:0])])[0]

    def outcomes_by_fold(self, model: Embedder, folds: Sequence[Fold]) -> list[Outcomes]:
        assert self.documents
        return [self.outcomes_of(model.index_passages(self.documents), folds)]

    def outcomes_of(self, index: Index, folds: Sequence[Fold]) -> Outcomes:
        """Return the outcomes of the folds' queries, and NaN for the others."""
        items = np.unique(np.concatenate([half for fold in folds for half in fold])).tolist()
        outcomes = np.full(len(self.items), np.nan, np.float32)
        found = index.search([self.queries[item] for item in items], DEPTH)
        for item, hits in zip(items, found, strict=True):
            outcomes[item] = ndcg([hit.id for hit in hits], self.grades[item])
        return outcomes


def read_retrieval(path: Path, encoding: str, columns: str | None) -> Retrieval:
    """Read a folder in BEIR's layout, TREC qrels, or a table of queries and ids."""
    queries, grades, note = read_judgements(path, encoding, columns)
    items = [tuple(query.split()) for query in queries]
    return Retrieval(items, [""] * len(items), note, queries, grades)
