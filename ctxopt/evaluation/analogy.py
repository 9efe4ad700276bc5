"""Analogies, a is to b as c is to d. An outcome is 1 if d is found, or 0."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.lookup import NOT_FOUND, Positions, WordLookup
from ctxopt.embedder.vectors import first_rows, unit_rows
from ctxopt.evaluation.benchmark import Benchmark, Numbers, Outcomes, Units, mean_outcome, word_set
from ctxopt.evaluation.word_vectors import WordVectors

Method = Literal["3cosadd", "3cosmul"]
_CANDIDATE_BLOCK, _QUESTION_BLOCK = 2048, 64


@dataclass(frozen=True, eq=False)
class Analogies(Benchmark):
    """Analogy questions. An item is a, b, c, and one or more right answers.

    The answer is sought among all words but a, b, c and those that are tied to them. So a model of
    lemmas, which has one vector for cat and cats, solves no question about plurals.
    """

    kind = "analogy"
    item_meaning = "an analogy question"
    score_meaning = "the share of analogies, a is to b as c is to d, that the vectors solve"
    has_distinctive_subsets = True

    method: Method

    @staticmethod
    def metric(outcomes: Outcomes, ratings: Numbers | None, weights: Numbers) -> Numbers:
        """Return the share of right answers."""
        return mean_outcome(outcomes, weights)

    @staticmethod
    def subsets(classes: Sequence[str]) -> dict[str, NDArray[np.bool_]]:
        """Return the semantic and the syntactic questions, and then each section."""
        sections = np.array(classes)
        syntactic = np.char.startswith(sections, "gram")
        found = {"semantic": ~syntactic & (sections != ""), "syntactic": syntactic}
        for section, mask in Benchmark.subsets(classes).items():
            found.setdefault(section, mask)
        return found

    @staticmethod
    def headline_subsets(names: Sequence[str]) -> list[str]:
        return [name for name in names if name in ("semantic", "syntactic")]

    def outcomes(self, model: Embedder) -> Outcomes:
        # Questions share their words, so each word's cosines are computed once.
        words = list(dict.fromkeys(word for item in self.items for word in item[:3]))
        place_of, found = first_rows(words), WordVectors(model, words)
        questions = np.array([[place_of[word] for word in item[:3]] for item in self.items])
        find = cache(model.lookup.find)
        wanted = [set(map(find, item[3:])) - {NOT_FOUND} for item in self.items]
        known = np.flatnonzero(
            found.is_known[questions].all(axis=1) & np.array(list(map(bool, wanted)))
        )
        right = np.full(len(self.items), np.nan, np.float32)
        answers = self._answers(questions[known], found, model).tolist()
        right[known] = [row in wanted[item] for item, row in zip(known, answers, strict=True)]
        return right

    def covered(self, lookup: WordLookup) -> list[bool]:
        """Return for each question whether the vocabulary has a, b, c and a right answer."""
        return [
            NOT_FOUND not in rows[:3] and set(rows[3:]) != {NOT_FOUND} for rows in self.rows(lookup)
        ]

    def units(self) -> Sequence[Units]:
        """Return each question's two pairs. A set is made by crossing a few dozen such pairs."""
        pairs = [(word_set(item[:2]), word_set(item[2:4])) for item in self.items]
        return [sorted(set(both)) for both in pairs]

    def _answers(self, questions: Positions, found: WordVectors, model: Embedder) -> Positions:
        """Return the row of the best candidate for each (a, b, c)."""
        a, b, c = questions.T
        variants, lemmas = model.lookup.first_variants, found.lemmas.tocsc()
        best, answers = np.full(len(a), -np.inf), np.full(len(a), -1)
        for first in range(0, len(variants), _CANDIDATE_BLOCK):
            block = slice(first, first + _CANDIDATE_BLOCK)
            plus, minus = self._terms(found.unit @ unit_rows(model.rows[block]).T)
            is_tied = lemmas[:, model.lookup.families[block]].toarray()
            plus[is_tied] = minus[is_tied] = -np.inf
            for start in range(0, len(a), _QUESTION_BLOCK):
                some = slice(start, start + _QUESTION_BLOCK)
                scores = plus[b[some]]
                scores += plus[c[some]]
                scores += minus[a[some]]
                columns = scores.argmax(axis=1)
                top = scores[np.arange(len(columns)), columns]
                answers[some] = np.where(top > best[some], variants[first + columns], answers[some])
                best[some] = np.maximum(top, best[some])
        return answers

    def _terms(self, cosines: Outcomes) -> tuple[Outcomes, Outcomes]:
        """Return a candidate's gain from b or c, and from a. 3CosMul is summed in logarithms."""
        if self.method == "3cosadd":
            return cosines, -cosines
        shifted = np.maximum((1 + cosines) / 2, 1e-12)
        return np.log(shifted), -np.log(shifted + 1e-6)
