"""Groups of words that belong together. An item is a word, and a mate is another of its groups.

A word's outcome is the reciprocal rank of its nearest mate among the words that are scored with
it. The rest of the vocabulary takes no part, so it does not matter what else has a vector.
Nor do the words that are tied to it, such as its other forms in a model of lemmas.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from ctxopt.embedder.embedder import Embedder
from ctxopt.evaluation.benchmark import (
    MAX_CATEGORIES,
    Benchmark,
    Fold,
    Items,
    Numbers,
    Outcomes,
    Units,
    checksum,
    mean_outcome,
)
from ctxopt.evaluation.word_vectors import WordVectors

Words = tuple[str, ...]

_PART_SIZE = 4  # the fewest words in a part of a large group
_BLOCK_COSINES = 2**20  # few enough to be compared while they are in the processor's cache
_DRAW = 1e-6  # equal vectors can get cosines that differ in the last digits


@dataclass(frozen=True, eq=False)
class Groups(Benchmark):
    """Words, each in one or more groups. Make one with `of`."""

    kind = "groups"
    item_meaning = "a word"
    score_meaning = (
        "an average over the words: 1 if a word's nearest neighbour is of its own group, 1/2 if "
        "only the second is, and so on"
    )
    max_half_items = 3000

    groups: Sequence[Sequence[int]]  # the items of each
    parts: Sequence[Words]  # for each item, the mates that go into the same half as it

    @classmethod
    def of(cls, names: Mapping[Words, str], note: str) -> Self:
        """Return the benchmark of some groups, each given as sorted words, with a name or ""."""
        part_of, class_of = _cut_into_parts(names)
        if len(set(class_of.values())) > MAX_CATEGORIES:
            class_of = {}
        words = list(dict.fromkeys(word for group in names for word in group))
        item_of = {word: item for item, word in enumerate(words)}
        return cls(
            items=[(word,) for word in words],
            classes=[class_of.get(word, "") for word in words],
            note=note,
            groups=[[item_of[word] for word in group] for group in names],
            parts=[part_of[word] for word in words],
        )

    @staticmethod
    def metric(outcomes: Outcomes, ratings: Numbers | None, weights: Numbers) -> Numbers:
        """Return the mean reciprocal rank."""
        return mean_outcome(outcomes, weights)

    @staticmethod
    def headline_subsets(names: Sequence[str]) -> list[str]:
        return ["all"]

    def followed_by(self, other: Self) -> Self:
        shifted = [[len(self.items) + item for item in group] for group in other.groups]
        return replace(
            super().followed_by(other),
            groups=[*self.groups, *shifted],
            parts=[*self.parts, *other.parts],
        )

    def secrets(self) -> Sequence[Sequence[str]]:
        return [[self.items[item][0] for item in group] for group in self.groups]

    def units(self) -> Sequence[Units]:
        """Return each word's part, and the word itself, by which other files are matched."""
        return [[part, item] for part, item in zip(self.parts, self.items, strict=True)]

    def linked_items(self) -> list[int]:
        """Return the words with a mate in another part. Two can be each other's nearest."""
        firsts = [part[0] for part in self.parts]  # a whole part can be long to hash
        spread = (group for group in self.groups if len({firsts[item] for item in group}) > 1)
        return sorted({item for group in spread for item in group})

    def scorable(self, items: Items) -> Items:
        """Return the words that have a mate among these."""
        membership = self._membership[items]
        is_shared = membership.sum(axis=0) > 1
        return items[np.flatnonzero(membership @ is_shared)]

    def outcomes(self, model: Embedder) -> Outcomes:
        return self._outcomes_within([np.arange(len(self.items))], model)

    def outcomes_by_fold(self, model: Embedder, folds: Sequence[Fold]) -> list[Outcomes]:
        """Score each half as if it were a file of its own, so that neither sees the other."""
        return [self._outcomes_within(folds[0], model)]

    def _outcomes_within(self, halves: Iterable[Items], model: Embedder) -> Outcomes:
        outcomes = np.full(len(self.items), np.nan, np.float32)
        for half in halves:
            found = WordVectors(model, [self.items[item][0] for item in half.tolist()])
            items = self.scorable(half[found.is_known])
            if len(items):
                places = np.searchsorted(half, items)
                unit, lemmas = found.unit[places], found.lemmas[places]
                outcomes[items] = 1 / _nearest_mate_ranks(unit, self._membership[items], lemmas)
        return outcomes

    @cached_property
    def _membership(self) -> csr_array:
        """A row for each word and a column for each group, with 1 where the word is in it."""
        items = [item for group in self.groups for item in group]
        groups = [number for number, group in enumerate(self.groups) for _ in group]
        shape = len(self.items), len(self.groups)
        return csr_array((np.ones(len(items), np.int32), (items, groups)), shape)


def _nearest_mate_ranks(
    unit: NDArray[np.float32], membership: csr_array, lemmas: csr_array
) -> NDArray[np.float64]:
    """Return the rank of each word's nearest mate among its neighbours. A mate loses a draw.

    It is NaN if all its mates are tied to it. The cosine of two words counts for both, so only
    half of the square of all pairs is computed.
    """
    blocks = _blocks(len(unit))
    membership = membership.astype(bool)
    skipped = hstack([membership, lemmas], format="csr")  # neither a mate nor a tied word counts
    groups_of = [skipped[block] for block in blocks]
    least = _nearest_mate_cosines(unit, membership, lemmas) - _DRAW
    ranks = np.ones(len(unit), np.int64)
    for number, columns in enumerate(blocks):
        across, members = unit[columns].T.copy(), groups_of[number].T.tocsr()
        for rows, groups in zip(blocks[: number + 1], groups_of, strict=False):
            cosines = unit[rows] @ across
            if (mates := groups @ members).nnz:  # each word is among its own
                np.copyto(cosines, -np.inf, where=mates.toarray())
            ranks[rows] += _count(cosines >= least[rows, None], axis=1)
            if rows != columns:
                ranks[columns] += _count(cosines >= least[columns], axis=0)
    return np.where(np.isfinite(least), ranks, np.nan)


def _nearest_mate_cosines(
    unit: NDArray[np.float32], membership: csr_array, lemmas: csr_array
) -> NDArray[np.float32]:
    """Return each word's highest cosine with a mate. A block is compared with its mates alone."""
    members = membership.T.tocsr()
    nearest = np.full(len(unit), -np.inf, np.float32)
    for rows in _blocks(len(unit)):
        groups = membership[rows]
        others = np.unique(members[np.unique(groups.indices)].indices)
        for columns in (others[block] for block in _blocks(len(others))):
            is_mate = (groups @ membership[columns].T).toarray()
            is_mate &= ~(lemmas[rows] @ lemmas[columns].T).toarray()  # a word is tied to itself
            cosines = unit[rows] @ unit[columns].T.copy()
            highest = np.where(is_mate, cosines, np.float32(-np.inf)).max(axis=1)
            nearest[rows] = np.maximum(nearest[rows], highest)
    return nearest


def _blocks(count: int) -> list[slice]:
    """Cut a range into blocks of even size. BLAS rounds a very small product in another way."""
    edges = np.linspace(0, count, math.ceil(count / math.sqrt(_BLOCK_COSINES)) + 1, dtype=int)
    return [slice(*pair) for pair in pairwise(edges.tolist())]


def _count(flags: NDArray[np.bool_], axis: int) -> NDArray[np.uint16]:
    """Count along a side of a block. NumPy sums narrow integers several times as fast."""
    return np.asarray(flags.view(np.uint8).sum(axis, dtype=np.uint16))


def _cut_into_parts(names: Mapping[Words, str]) -> tuple[dict[str, Words], dict[str, str]]:
    """Return each word's part, and the name of its group if that is cut into several.

    Halves are drawn by parts, so that a word has a mate in its half, and stands in one half only.
    A small group is one part. A large one is cut into an even number, so that both halves have
    some of it. A word of several groups goes with the smallest.
    """
    part_of: dict[str, list[str]] = {}
    class_of: dict[str, str] = {}
    for group in sorted(names, key=lambda words: (len(words), words)):
        free = sorted((word for word in group if word not in part_of), key=checksum)
        if len(free) == 1:
            part = next(part_of[mate] for mate in group if mate in part_of)
            part.extend(free)
            part_of[free[0]] = part
            continue
        count = 2 * (len(free) // (2 * _PART_SIZE)) or 1
        for number in range(count):
            part = free[number::count]
            part_of.update(dict.fromkeys(part, part))
        if count > 1:
            class_of.update(dict.fromkeys(free, names[group]))
    parts = [tuple(sorted(part)) for word, part in part_of.items() if word == part[0]]
    return {word: part for part in parts for word in part}, class_of
