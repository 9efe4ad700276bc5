"""What every kind of benchmark offers: items, an outcome for each, and a metric over outcomes."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.lookup import NOT_FOUND, WordLookup
from ctxopt.words import normalise

Outcomes = NDArray[np.float32]
"""A number for each item, such as a cosine. NaN marks one that the vectors say nothing of."""
Items = NDArray[np.int64]
"""The positions of some items in their benchmark."""
Numbers = NDArray[np.float64]
Units = Sequence[Hashable]
"""The independent things that one item is made of: see `Benchmark.units`."""

MAX_CATEGORIES = 60  # the most groups or labels that are each scored as a subset
_MAX_HEADLINE_CLASSES = 5
_CLASS_NAMES = {
    **dict.fromkeys(["a", "j", "adj", "adjective", "adjectives"], "A"),
    **dict.fromkeys(["n", "noun", "nouns"], "N"),
    **dict.fromkeys(["v", "verb", "verbs"], "V"),
}


class Fold(NamedTuple):
    """The items that a search chooses by, and those that its choice is scored on."""

    development: Items
    held_out: Items


def checksum(unit: Hashable) -> int:
    """Return a number for a unit that is the same in every process."""
    return zlib.crc32(ascii(unit).encode())


def is_word_class(name: str) -> bool:
    """Return whether a name stands for adjectives, nouns or verbs."""
    return name.lower() in _CLASS_NAMES


def class_name(name: str) -> str:
    """Return A, N or V for the usual spellings of those classes, and any other name as it is."""
    return _CLASS_NAMES.get(name.lower(), name)


def word_set(words: Sequence[str]) -> tuple[str, ...]:
    """Return a key that is equal for the same words in any order and case."""
    return tuple(sorted(map(normalise, words)))


def mean_outcome(outcomes: Outcomes, weights: Numbers) -> Numbers:
    """Return the mean outcome under each row of weights, or NaN for a row of zeros."""
    with np.errstate(invalid="ignore"):
        return np.asarray((weights * outcomes).sum(axis=1) / weights.sum(axis=1))


@dataclass(frozen=True, eq=False)
class Benchmark(ABC):
    """The items of one benchmark.

    A stored study is read without its benchmark files. So whatever turns outcomes into scores is
    a static method, which needs only the benchmark's kind.
    """

    kind: ClassVar[str]
    item_meaning: ClassVar[str]  # in a report, it follows "An item is"
    score_meaning: ClassVar[str]  # and this "the score is"
    # Whether a subset's name finds this benchmark as a target, even if it is not the first.
    has_distinctive_subsets: ClassVar[bool] = False
    # Whether a subset of one item is a score in itself, from which nothing can be held out.
    has_single_scores: ClassVar[bool] = False
    # Whether its items are made of words, which a corpus can cover or lack.
    has_words: ClassVar[bool] = True
    # Whether another column of its own table may be the corpus.
    may_share_a_table: ClassVar[bool] = False
    # The most items of a half that a study scores, for a kind that is slow on many.
    max_half_items: ClassVar[int | None] = None

    items: Sequence[tuple[str, ...]]  # the words of each
    classes: Sequence[str]  # "" for an item that counts in `all` alone
    note: str  # how the file was understood

    @abstractmethod
    def outcomes(self, model: Embedder) -> Outcomes:
        """Return each item's outcome under a model."""

    @staticmethod
    @abstractmethod
    def metric(outcomes: Outcomes, ratings: Numbers | None, weights: Numbers) -> Numbers:
        """Return a score for each row of `weights`, or NaN where it is undefined.

        A weight is how often an item counts: 1 in a plain score, any count in a bootstrap.
        """

    @staticmethod
    def stand_in(known: Outcomes) -> float:
        """Return the outcome that an item without one gets in a study, given the others'."""
        return 0.0

    @staticmethod
    def subsets(classes: Sequence[str]) -> dict[str, NDArray[np.bool_]]:
        """Return the subsets that are scored beside `all`, each as a mask over the items."""
        names = dict.fromkeys(filter(None, classes))
        array = np.array(classes)
        return {name: array == name for name in names}

    @staticmethod
    def headline_subsets(names: Sequence[str]) -> list[str]:
        """Return the subsets that tables have room for."""
        classes = [name for name in names if name != "all"]
        return [*classes, "all"] if 2 <= len(classes) <= _MAX_HEADLINE_CLASSES else ["all"]

    def outcomes_by_fold(self, model: Embedder, folds: Sequence[Fold]) -> list[Outcomes]:
        """Return one set of outcomes for all folds, or one for each.

        A kind that fits a model to its items fits one to each fold's development items.
        """
        return [self.outcomes(model)]

    def secrets(self) -> Sequence[Sequence[str]]:
        """Return the sets of words that give an answer away if they are trained on together."""
        return self.items

    def ratings(self) -> list[float] | None:
        """Return the human rating of each item, if the metric needs them."""
        return None

    def can_be_halved(self) -> bool:
        """Return whether some items can be held out from the others."""
        return True

    def classified(self, tag_of: Callable[[str], str]) -> Self:
        """Return the benchmark with the classes that its words' tags give, if it lacks any."""
        return self

    def followed_by(self, other: Self) -> Self:
        """Return one benchmark with this one's items, and then the other's."""
        items = [*self.items, *other.items]
        return replace(self, items=items, classes=[*self.classes, *other.classes])

    def rows(self, lookup: WordLookup) -> list[list[int]]:
        """Return the vocabulary rows of each item's words."""
        return [[lookup.find(word) for word in item] for item in self.items]

    def covered(self, lookup: WordLookup) -> list[bool]:
        """Return for each item whether the vocabulary has all its words."""
        return [NOT_FOUND not in rows for rows in self.rows(lookup)]

    def answered(self, model: Embedder) -> list[bool]:
        """Return for each item whether it counts: all do for a model that answers for any word."""
        if not model.analyser.is_word_file:
            return [True] * len(self.items)
        return self.covered(model.lookup)

    def scorable(self, items: Items) -> Items:
        """Return those of some covered items that have an outcome when no others are scored."""
        return items

    def units(self) -> Sequence[Units]:
        """Return what each item is made of. Items that share a unit are not independent.

        So they are never put in different halves, and they are resampled together. Here an item
        is one unit, which it shares with any item of the same words in any order.
        """
        return [[word_set(item)] for item in self.items]

    def linked_items(self) -> list[int]:
        """Return the items whose outcome may go with that of an item in another unit."""
        return []

    def has_own_all(self) -> bool:
        """Return whether `all` names one of the classes, and not all the items."""
        return False
