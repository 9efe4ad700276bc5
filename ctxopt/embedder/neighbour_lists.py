"""A word's neighbours with the evidence for each: its count, its support, and any mark."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.lookup import NOT_FOUND
from ctxopt.embedder.nearest import Ranking
from ctxopt.embedder.support import candidates_needed, list_length, support
from ctxopt.embedder.vocabulary import Vocabulary

RARE_BELOW = 20  # occurrences of a word, in all its forms

Mark = Literal["rare", "guessed", "pretrained"]


@dataclass(frozen=True)
class Example:
    """A sentence of the corpus, as its file has it."""

    text: str
    source: str  # the file's path
    line: int | None  # A converted document has none.
    word: str  # the one of the two that it shows
    context: str  # the shared context word that stands near it


@dataclass(frozen=True)
class Neighbour:
    """A word near another. A word file has no `count`, and a model may have no `support`."""

    word: str
    cosine: float
    count: int | None
    support: float | None
    mark: Mark | None
    shared_contexts: list[str] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)


@dataclass(frozen=True)
class NeighbourList:
    """One entry of `neighbours --json`. `note` says in a sentence what its mark means."""

    word: str
    count: int | None
    mark: Mark | None
    note: str | None
    neighbours: list[Neighbour]


class Listed(NamedTuple):
    """A list, with the rows of its word and of its neighbours."""

    entry: NeighbourList
    own_row: int
    rows: list[int]


class NeighbourLister:
    """Lists the neighbours of a model's words."""

    def __init__(self, model: Embedder) -> None:
        self._model = model
        self._vocabulary = model.lookup if isinstance(model.lookup, Vocabulary) else None
        if vocabulary := self._vocabulary:
            self._source_only = set(vocabulary.source_only)
            self._uses = vocabulary.counts
            if (lemmas := vocabulary.lemma_rows) is not None:
                self._uses = np.bincount(lemmas, vocabulary.counts).astype(np.int64)[lemmas]

    def lists(self, words: Sequence[str], count: int) -> Iterator[Listed]:
        """Yield each word's `count` nearest neighbours. A word without a vector is an error."""
        model = self._model
        weights = [model.weights_of(word) for word in words]
        queries = [model.query(word) for word in words]
        length = list_length(count)
        depth = count if model.noise is None else candidates_needed(length)
        rankings = model.nearest.rank(queries, depth)
        for word, own, query, ranking in zip(words, weights, queries, rankings, strict=True):
            rows, supports = ranking.rows[:count].tolist(), self._supports(own, ranking, length)
            neighbours = [
                Neighbour(model.lookup.words[row], cosine, self._count(row), kept, self._mark(row))
                for row, cosine, kept in zip(rows, ranking.cosines.tolist(), supports, strict=False)
            ]
            row = model.lookup.find_typed(word)
            mark = self._mark(row)
            note = self._note(word, row, mark) if mark else None
            entry = NeighbourList(word, self._count(row), mark, note, neighbours)
            yield Listed(entry, query.own_row, rows)

    def _supports(
        self, weights: dict[int, float], ranking: Ranking, count: int
    ) -> list[float | None]:
        noise = self._model.noise
        if noise is None:
            return [None] * len(ranking.rows)
        own_noise = float(np.average(noise[list(weights)], weights=list(weights.values())))
        return list(support(ranking.cosines, own_noise, noise[ranking.rows], count).tolist())

    def _count(self, row: int) -> int | None:
        if not self._vocabulary:
            return None
        return 0 if row == NOT_FOUND else int(self._vocabulary.counts[row])

    def _mark(self, row: int) -> Mark | None:
        if row == NOT_FOUND:
            return "guessed"
        if not self._vocabulary:
            return None
        if row in self._source_only or not self._uses[row]:
            return "pretrained"
        return "rare" if self._uses[row] < RARE_BELOW else None

    def _note(self, word: str, row: int, mark: Mark) -> str:
        if mark == "guessed":
            return f"The model has not learned {word!r}. {self._guess(word)}"
        uses = int(self._uses[row])
        times = "only once" if uses == 1 else f"only {uses:,} times"
        if mark == "rare":
            return f"The corpus has {word!r} {times}, too rarely to trust its neighbours."
        had = f"has {word!r} {times}" if uses else f"never has {word!r}"
        return f"The corpus {had}. Its vector comes from a pretrained model alone."

    def _guess(self, word: str) -> str:
        model = self._model
        words = [model.lookup.words[row] for row in model.weights_of(word)]
        taken_for = {
            "inflection": f"It is taken for a form of {words[0]}.",
            "slip": f"It is taken for a misspelling of {words[0]}.",
            "relatives": f"Its vector is guessed from words like it: {', '.join(words[:3])}.",
            None: f"Its vector is made from those of its parts: {', '.join(words[:5])}.",
        }
        return taken_for[model.analyser.guess_kind(word)]
