"""Analogies, a is to b as c is to d. An outcome is 1 if d is found, or 0."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ctxopt.evaluation.benchmark import Benchmark, Numbers, Outcomes, Units, mean_outcome, word_set
from ctxopt.vectors.lookup import NOT_FOUND, WordLookup
from ctxopt.vectors.vectors import Vectors, unit_rows

Method = Literal["3cosadd", "3cosmul"]
_CANDIDATE_BLOCK, _QUESTION_BLOCK = 2048, 64


@dataclass(frozen=True, eq=False)
class Analogies(Benchmark):
    """Analogy questions. An item is a, b, c, and one or more right answers.

    The answer is sought among all words but the variants of a, b and c.
    """

    kind = "analogy"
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

    def outcomes(self, vectors: Vectors, lookup: WordLookup) -> Outcomes:
        rows = self.rows(lookup)
        known = np.flatnonzero(self.covered(lookup))
        right = np.full(len(rows), np.nan, np.float32)
        if len(known):
            questions = np.array([rows[item][:3] for item in known])
            answers = self._answers(questions, vectors, lookup.first_variants)
            right[known] = [
                answer in rows[item][3:]
                for item, answer in zip(known, answers.tolist(), strict=True)
            ]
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

    def _answers(
        self, questions: NDArray[np.int64], vectors: Vectors, variants: NDArray[np.int64]
    ) -> NDArray[np.int64]:
        """Return the row of the best candidate for each (a, b, c)."""
        # Questions share their words, so each word's cosines are computed once.
        words, places = np.unique(questions, return_inverse=True)
        a, b, c = places.reshape(-1, 3).T
        asked = unit_rows(vectors.matrix[words])
        best, answers = np.full(len(a), -np.inf), np.full(len(a), -1)
        for first in range(0, len(vectors), _CANDIDATE_BLOCK):
            block = slice(first, first + _CANDIDATE_BLOCK)
            plus, minus = self._terms(asked @ unit_rows(vectors.matrix[block]).T)
            same = words[:, None] == variants[block]
            plus[same] = minus[same] = -np.inf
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
