"""Labelled texts. An outcome is 1 if a linear classifier finds a text's label, or 0."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.lookup import NOT_FOUND, WordLookup
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import (
    MAX_CATEGORIES,
    Benchmark,
    Fold,
    Numbers,
    Outcomes,
    Units,
    mean_outcome,
)
from ctxopt.evaluation.ridge import Integers, RidgeClassifier
from ctxopt.evaluation.rows import one_spelling_each
from ctxopt.words import is_punctuation, normalise


@dataclass(frozen=True, eq=False)
class Labels(Benchmark):
    """Texts with labels. An item is a text's normalised words, and its class is its label.

    No text is classified by a model that was fitted to it, or to a text of the same words.
    """

    kind = "labels"
    item_meaning = "a labelled text"
    score_meaning = "the share of texts that a linear classifier labels rightly from their vectors"
    may_share_a_table = True
    max_half_items = 6000

    texts: Sequence[str]  # as they were written

    @staticmethod
    def metric(outcomes: Outcomes, ratings: Numbers | None, weights: Numbers) -> Numbers:
        """Return the accuracy."""
        return mean_outcome(outcomes, weights)

    @staticmethod
    def subsets(classes: Sequence[str]) -> dict[str, NDArray[np.bool_]]:
        """Return the texts of each label, unless there are many labels."""
        return Benchmark.subsets(classes) if len(set(classes)) <= MAX_CATEGORIES else {}

    @staticmethod
    def headline_subsets(names: Sequence[str]) -> list[str]:
        return ["all"]

    def followed_by(self, other: Self) -> Self:
        classes = one_spelling_each([*self.classes, *other.classes])
        if set(self.classes).isdisjoint(classes[len(self.classes) :]):
            raise CtxoptError(
                f"The test file has none of the training file's labels: it has "
                f"{other.classes[0]!r} where that has {self.classes[0]!r}. Spell them alike."
            )
        return replace(
            super().followed_by(other), classes=classes, texts=[*self.texts, *other.texts]
        )

    def secrets(self) -> Sequence[Sequence[str]]:
        """Return each text with its label. A text alone gives nothing away."""
        labelled = zip(self.items, self.classes, strict=True)
        return [[*words, label] for words, label in labelled if normalise(label) not in words]

    def units(self) -> Sequence[Units]:
        return [[tuple(sorted(words))] for words in self.items]

    def covered(self, lookup: WordLookup) -> list[bool]:
        """Return for each text whether any of its words is known. Punctuation is not enough."""
        words = {word for item in self.items for word in item}
        known = {w for w in words if lookup.find(w) != NOT_FOUND and not is_punctuation(w)}
        return [not known.isdisjoint(item) for item in self.items]

    def outcomes(self, model: Embedder) -> Outcomes:
        items = np.arange(len(self.items))
        return self.outcomes_by_fold(model, [Fold(items, items[:0])])[0]

    def outcomes_by_fold(self, model: Embedder, folds: Sequence[Fold]) -> list[Outcomes]:
        """Classify held-out texts by the development texts, and each of those by the others."""
        scored = np.unique(np.concatenate([half for fold in folds for half in fold]))
        vectors = model.text_vectors([self.texts[item] for item in scored.tolist()])
        with_vector = scored[vectors.any(axis=1)]
        by_fold = []
        for fold in folds:
            training, held_out = (np.intersect1d(items, with_vector) for items in fold)
            right = np.full(len(self.items), np.nan, np.float32)
            labels, texts = self._label_numbers, self._text_numbers[training]
            if len(np.unique(texts)) > 1:
                features = vectors[np.searchsorted(scored, training)]
                classifier = RidgeClassifier.fit(features, labels[training], texts)
                right[training] = classifier.left_out_predictions == labels[training]
                predictions = classifier.predict(vectors[np.searchsorted(scored, held_out)])
                right[held_out] = predictions == labels[held_out]
            by_fold.append(right)
        return by_fold

    def selected(self, items: Sequence[int]) -> "Labels":
        """Return the benchmark of some of the texts."""
        return Labels(
            [self.items[item] for item in items],
            [self.classes[item] for item in items],
            self.note,
            [self.texts[item] for item in items],
        )

    @cached_property
    def _label_numbers(self) -> Integers:
        return np.unique(self.classes, return_inverse=True)[1]

    @cached_property
    def _text_numbers(self) -> Integers:
        """A number for each text, which it shares with those of the same words."""
        numbers: dict[object, int] = {}
        return np.array([numbers.setdefault(unit, len(numbers)) for (unit,) in self.units()])


@dataclass(frozen=True, eq=False)
class HeldOutLabels(Labels):
    """The texts of a test file, outside a study. The classifier is fitted to a training file."""

    both: Labels  # the training texts, and then these

    @classmethod
    def of(cls, training: Labels, test: Labels) -> Self:
        """Return the test texts, with the training texts that are not among them."""
        in_test = {unit for (unit,) in test.units()}
        kept = [item for item, (unit,) in enumerate(training.units()) if unit not in in_test]
        if not kept:
            raise CtxoptError("The test file has every text of the training file.")
        note = f"{test.note}. The classifier is fitted to {len(kept):,} training texts"
        if shared := len(training.items) - len(kept):
            note += f", without the {shared:,} that the test file has too"
        both = training.selected(kept).followed_by(test)
        return cls(test.items, test.classes, note, test.texts, both)

    def outcomes_by_fold(self, model: Embedder, folds: Sequence[Fold]) -> list[Outcomes]:
        first = len(self.both.items) - len(self.items)
        items = np.arange(len(self.both.items))
        (right,) = self.both.outcomes_by_fold(model, [Fold(items[:first], items[first:])])
        return [right[first:]]
