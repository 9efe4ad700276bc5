"""What every kind of benchmark is: items, each with a class and an outcome under given vectors."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from ctxopt.corpus.reading import normalise
from ctxopt.evaluation.lexicon import Lexicon
from ctxopt.training.vectors import Vectors

Kind = Literal["similarity", "analogy", "choice", "function"]
Outcomes = NDArray[np.float32]

_CLASS_NAMES = {
    **dict.fromkeys(["a", "j", "adj", "adjective", "adjectives"], "A"),
    **dict.fromkeys(["n", "noun", "nouns"], "N"),
    **dict.fromkeys(["v", "verb", "verbs"], "V"),
}


def is_word_class(name: str) -> bool:
    return name.lower() in _CLASS_NAMES


def class_name(name: str) -> str:
    return _CLASS_NAMES.get(name.lower(), name)


@dataclass(frozen=True, eq=False)
class Benchmark(ABC):
    kind: ClassVar[Kind]

    items: Sequence[tuple[str, ...]]
    classes: Sequence[str]  # "" for an item that counts in `all` alone
    note: str  # how the file was understood

    @abstractmethod
    def outcomes(self, vectors: Vectors, lexicon: Lexicon) -> Outcomes:
        """Return a number for each item, or NaN where one of its words has no vector."""

    def ratings(self) -> list[float] | None:
        """Return what the outcomes are correlated with, or None if they are averaged."""
        return None

    def rows(self, lexicon: Lexicon) -> list[list[int]]:
        return [[lexicon.find(word) for word in item] for item in self.items]

    def covered(self, lexicon: Lexicon) -> list[bool]:
        return [-1 not in rows for rows in self.rows(lexicon)]

    def identities(self) -> Sequence[Hashable]:
        """Items with the same words, in any order, are the same item and share a half."""
        return [tuple(sorted(map(normalise, item))) for item in self.items]
