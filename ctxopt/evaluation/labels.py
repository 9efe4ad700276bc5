"""Labelled texts. An outcome is 1 if a linear classifier on mean vectors finds the label, or 0."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import (
    MAX_CATEGORIES,
    Benchmark,
    Fold,
    Numbers,
    Outcomes,
    Units,
    mean_outcome,
    words_of,
)
from ctxopt.evaluation.ridge import Features, Integers, RidgeClassifier
from ctxopt.evaluation.rows import one_spelling_each
from ctxopt.vectors.lookup import NOT_FOUND, WordLookup
from ctxopt.vectors.vectors import Vectors
from ctxopt.words import is_punctuation, normalise


@dataclass(frozen=True, eq=False)
class Labels(Benchmark):
    """Texts with labels. An item is a text's normalised words, and its class is its label.

    No text is classified by a model that was fitted to it, or to a text of the same words.
    """

    kind = "labels"
    score_meaning = (
        "the share of texts that a linear classifier labels rightly from the mean of their words'"
        " vectors"
    )
    max_half_items = 6000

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
        return replace(super().followed_by(other), classes=classes)

    def words(self) -> set[str]:
        return words_of(self.items)

    def secrets(self) -> Sequence[Sequence[str]]:
        """Return each text with its label. A text alone gives nothing away."""
        labelled = zip(self.items, self.classes, strict=True)
        return [[*words, label] for words, label in labelled if normalise(label) not in words]

    def units(self) -> Sequence[Units]:
        return [[tuple(sorted(words))] for words in self.items]

    def covered(self, lookup: WordLookup) -> list[bool]:
        """Return for each text whether any of its words is known. Punctuation is not enough."""
        covered: list[bool] = self._has_word(self._word_rows(lookup)).tolist()
        return covered

    def outcomes(self, vectors: Vectors, lookup: WordLookup) -> Outcomes:
        items = np.arange(len(self.items))
        return self.outcomes_by_fold(vectors, lookup, [Fold(items, items[:0])])[0]

    def outcomes_by_fold(
        self, vectors: Vectors, lookup: WordLookup, folds: Sequence[Fold]
    ) -> list[Outcomes]:
        """Classify held-out texts by the development texts, and each of those by the others."""
        rows = self._word_rows(lookup)
        has_word = self._has_word(rows)
        is_known = rows != NOT_FOUND
        scored = np.unique(np.concatenate([half for fold in folds for half in fold]))
        scored = scored[has_word[scored]]
        counts = self._counts[scored][:, is_known]
        means = counts @ vectors.matrix[rows[is_known]]
        means /= counts.sum(axis=1)[:, None]

        def mean_vectors(items: Integers) -> Features:
            return np.asarray(means[np.searchsorted(scored, items)], np.float32)

        by_fold = []
        for fold in folds:
            training, held_out = (items[has_word[items]] for items in fold)
            right = np.full(len(self.items), np.nan, np.float32)
            labels, texts = self._label_numbers, self._text_numbers[training]
            if len(np.unique(texts)) > 1:
                classifier = RidgeClassifier.fit(mean_vectors(training), labels[training], texts)
                right[training] = classifier.left_out_predictions == labels[training]
                right[held_out] = classifier.predict(mean_vectors(held_out)) == labels[held_out]
            by_fold.append(right)
        return by_fold

    def _word_rows(self, lookup: WordLookup) -> Integers:
        return np.array([lookup.find(word) for word in self._columns], np.int64)

    def _has_word(self, rows: Integers) -> NDArray[np.bool_]:
        return np.asarray(self._counts @ ((rows != NOT_FOUND) & ~self._is_punctuation) > 0)

    @cached_property
    def _columns(self) -> dict[str, int]:
        """The column of each distinct word in `_counts`."""
        distinct = sorted({word for words in self.items for word in words})
        return {word: column for column, word in enumerate(distinct)}

    @cached_property
    def _is_punctuation(self) -> NDArray[np.bool_]:
        return np.array([is_punctuation(word) for word in self._columns], bool)

    @cached_property
    def _counts(self) -> csr_array:
        """How often each text has each word."""
        columns = [self._columns[word] for words in self.items for word in words]
        texts = np.repeat(np.arange(len(self.items)), [len(words) for words in self.items])
        shape = len(self.items), len(self._columns)
        return csr_array((np.ones(len(columns), np.float32), (texts, columns)), shape)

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
    def of(cls, training: Labels, test: Benchmark) -> Self:
        """Return the test texts, with the training texts that are not among them."""
        in_test = {unit for (unit,) in test.units()}
        kept = [item for item, (unit,) in enumerate(training.units()) if unit not in in_test]
        if not kept:
            raise CtxoptError("The test file has every text of the training file.")
        note = f"{test.note}. The classifier is fitted to {len(kept):,} training texts"
        if shared := len(training.items) - len(kept):
            note += f", without the {shared:,} that the test file has too"
        rest = Labels([training.items[n] for n in kept], [training.classes[n] for n in kept], "")
        return cls(
            test.items, test.classes, note, rest.followed_by(Labels(test.items, test.classes, ""))
        )

    def words(self) -> set[str]:
        return self.both.words()

    def outcomes_by_fold(
        self, vectors: Vectors, lookup: WordLookup, folds: Sequence[Fold]
    ) -> list[Outcomes]:
        first = len(self.both.items) - len(self.items)
        items = np.arange(len(self.both.items))
        (right,) = self.both.outcomes_by_fold(vectors, lookup, [Fold(items[:first], items[first:])])
        return [right[first:]]
