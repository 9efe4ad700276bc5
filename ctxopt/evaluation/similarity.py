"""Word similarity: pairs with human ratings. An outcome is a cosine."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Self

import numpy as np

from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.lookup import WordLookup, split_tag
from ctxopt.errors import CtxoptError
from ctxopt.evaluation._ranks import rank_moments
from ctxopt.evaluation.benchmark import Benchmark, Numbers, Outcomes, class_name
from ctxopt.evaluation.columns import Layout, find_layout
from ctxopt.evaluation.rows import Row, is_missing, is_number, to_number
from ctxopt.evaluation.word_vectors import WordVectors
from ctxopt.words import normalise

SIMLEX_CLASSES = ["A"] * 111 + ["N"] * 666 + ["V"] * 222
# The first two pairs of SimLex-999 and its translations: a file that has them is in its order.
_SIMLEX_OPENINGS = {
    "old new smart intelligent",
    "alt neu klug intelligent",
    "vecchio nuovo sveglio intelligente",
}


@dataclass(frozen=True, eq=False)
class Similarity(Benchmark):
    """Word pairs, each with a rating and the word classes that its words are looked up under."""

    kind = "similarity"
    item_meaning = "a rated pair of words or texts"
    score_meaning = (
        "Spearman's rank correlation between people's ratings of word pairs and the cosines of "
        "their vectors, where 0 is chance and 1 is perfect"
    )

    scores: Sequence[float]
    word_classes: Sequence[tuple[str, str]]

    @staticmethod
    def metric(outcomes: Outcomes, ratings: Numbers | None, weights: Numbers) -> Numbers:
        """Return Spearman's ρ between the cosines and the ratings.

        scipy.stats.spearmanr takes no weights, and a bootstrap would have it sort every draw.
        """
        assert ratings is not None
        x, y = (np.unique(values, return_inverse=True)[1] for values in (outcomes, ratings))
        xy, xx, yy = rank_moments(x, y, np.ascontiguousarray(weights.T, np.float64))
        with np.errstate(invalid="ignore"):  # 0 / 0 where either side is constant
            return np.asarray(xy / np.sqrt(xx * yy))

    @staticmethod
    def stand_in(known: Outcomes) -> float:
        """Return the median cosine, which says as little as possible about a pair's rank."""
        return float(np.median(known)) if len(known) else 0.0

    def followed_by(self, other: Self) -> Self:
        return replace(
            super().followed_by(other),
            scores=[*self.scores, *other.scores],
            word_classes=[*self.word_classes, *other.word_classes],
        )

    def ratings(self) -> list[float]:
        return list(self.scores)

    def rows(self, lookup: WordLookup) -> list[list[int]]:
        return [
            list(map(lookup.find, words, classes))
            for words, classes in zip(self.items, self.word_classes, strict=True)
        ]

    def outcomes(self, model: Embedder) -> Outcomes:
        """Return each pair's cosine, or NaN if a word has no vector or both have one lemma's."""
        words = [word for pair in self.items for word in pair]
        found = WordVectors(model, words, [name for pair in self.word_classes for name in pair])
        first, second = np.arange(len(words)).reshape(-1, 2).T
        return found.cosines(first, second)


def read_similarity(path: Path, rows: list[Row], columns: str | None) -> Similarity:
    """Read rows of two words and a rating. `columns` names their columns, if the user has."""
    layout = find_layout(path, rows, columns)
    scores = _scores(path, layout)
    pairs = [(row.cell(layout.words[0]), row.cell(layout.words[1])) for row in layout.body]
    note = str(layout)
    word_classes = [("", "")] * len(pairs)
    tagged = [(split_tag(a), split_tag(b)) for a, b in pairs]
    if all(a[1] and b[1] for a, b in tagged):
        word_classes = [(class_name(a[1]), class_name(b[1])) for a, b in tagged]
        pairs = [(a[0], b[0]) for a, b in tagged]
        note += ", suffixes as classes"
    opening = " ".join(normalise(word) for pair in pairs[:2] for word in pair)
    if len(layout.classes) == 2:
        one, other = layout.classes
        word_classes = [(class_name(r.cell(one)), class_name(r.cell(other))) for r in layout.body]
    if len(layout.classes) == 1:
        classes = [class_name(row.cell(layout.classes[0])) for row in layout.body]
    elif not layout.classes and len(pairs) == len(SIMLEX_CLASSES) and opening in _SIMLEX_OPENINGS:
        classes = SIMLEX_CLASSES
        note += ", classes by the rows of SimLex-999"
    else:
        classes = [first if first == second else "" for first, second in word_classes]
    word_classes = [(a or c, b or c) for (a, b), c in zip(word_classes, classes, strict=True)]
    return Similarity(pairs, classes, note, scores, word_classes)


def _scores(path: Path, layout: Layout) -> list[float]:
    """Return each row's rating or its raters' mean, or refuse the first row that is incomplete."""
    ratings = [[row.cell(column) for column in layout.scores] for row in layout.body]
    if len(layout.scores) > 1:
        ratings = [[cell for cell in cells if not is_missing(cell)] for cells in ratings]
    with_points = any("." in cell for cells in ratings for cell in cells)
    for row, cells in zip(layout.body, ratings, strict=True):
        faults = [_fault(cell, with_points) for cell in cells or [""]]
        if not all(map(row.cell, layout.words)):
            faults = ["a word is missing"]
        if fault := next(filter(None, faults), None):
            raise CtxoptError(f"{path}, line {row.line}: {fault}. The file was read with {layout}.")
    return [fmean(map(to_number, cells)) for cells in ratings]


def _fault(score: str, with_points: bool) -> str | None:
    """Return what is wrong with the cell of a score, if anything."""
    if not score:
        return "the score is missing"
    if not is_number(score) or not math.isfinite(to_number(score)):
        return f"the score {score!r} is not a number"
    if with_points and "," in score:
        return f"the score {score!r} has a comma where others have a decimal point"
    return None
