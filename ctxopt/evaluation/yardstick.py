"""A benchmark as one study scores it: fixed items, fixed halves. It is stored with the study."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from ctxopt.evaluation.benchmark import Kind, Outcomes

UNDEFINED = -1.0
Items = NDArray[np.int64]


class Fold(NamedTuple):
    development: Items
    held_out: Items


@dataclass(frozen=True)
class Yardstick:
    name: str
    kind: Kind
    classes: Sequence[str]
    ratings: Sequence[float] | None
    covered: Sequence[bool]
    halves: Sequence[int]
    # "given": half 0 is the benchmark's own development part. "none": nothing can be held out.
    split: Literal["drawn", "given", "none"] = "drawn"

    @cached_property
    def subsets(self) -> dict[str, NDArray[np.bool_]]:
        classes = np.array(self.classes)
        found = {"all": np.ones(len(classes), bool)}
        if self.kind == "analogy":
            syntactic = np.char.startswith(classes, "gram")
            found |= {"semantic": ~syntactic, "syntactic": syntactic}
        for name in dict.fromkeys(filter(None, self.classes)):
            found.setdefault(name, classes == name)
        return {name: mask for name, mask in found.items() if mask.any()}

    @property
    def headline_subsets(self) -> list[str]:
        """The subsets that tables have room for."""
        names = list(self.subsets)
        if self.kind == "analogy":
            return [name for name in names if name in ("semantic", "syntactic")]
        return [*names[1:], "all"] if 2 < len(names) <= 6 else ["all"]

    @cached_property
    def _arrays(self) -> tuple[NDArray[np.bool_], NDArray[np.int64], NDArray[np.float64]]:
        return np.array(self.covered, bool), np.array(self.halves), np.array(self.ratings or [])

    def items(self, subset: str) -> Items:
        return np.flatnonzero(self.subsets[subset] & self._arrays[0])

    def choosable(self, subset: str) -> Items:
        """Return the items that a recommendation may look at: never a given test part."""
        return self.folds(subset)[0].development if self.split == "given" else self.items(subset)

    def folds(self, subset: str) -> list[Fold]:
        items = self.items(subset)
        if self.split == "none":
            return [Fold(items, items[:0])]
        first, second = (items[self._arrays[1][items] == half] for half in (0, 1))
        return [Fold(first, second), Fold(second, first)][: 1 if self.split == "given" else 2]

    def filled(self, outcomes: Outcomes, subset: str) -> Outcomes:
        """Stand in for items with an untrained word: the median cosine, or a wrong answer."""
        known = outcomes[self.items(subset)]
        known = known[~np.isnan(known)]
        stand_in = np.median(known) if self.kind == "similarity" and len(known) else 0
        return np.where(np.isnan(outcomes), np.float32(stand_in), outcomes)

    def score(self, outcomes: Outcomes, subset: str, items: Items) -> float:
        return float(self.scores(outcomes, subset, items))

    def scores(self, outcomes: Outcomes, subset: str, items: Items) -> NDArray[np.float64]:
        """Score each choice of items along the last axis, by Spearman's ρ or by the mean."""
        if not items.shape[-1]:
            return np.full(items.shape[:-1], UNDEFINED)
        values = self.filled(outcomes, subset)[items]
        if self.ratings is None:
            return np.asarray(values.mean(axis=-1, dtype=np.float64))
        return rank_correlation(values, self._arrays[2][items])


def rank_correlation(x: NDArray[Any], y: NDArray[Any]) -> NDArray[np.float64]:
    """scipy.stats.spearmanr would correlate every row with every other."""
    x, y = (rankdata(values, axis=-1) - (values.shape[-1] + 1) / 2 for values in (x, y))
    scale = np.sqrt((x * x).sum(axis=-1) * (y * y).sum(axis=-1))
    undefined = np.full(np.shape(scale), UNDEFINED)
    return np.asarray(np.divide((x * y).sum(axis=-1), scale, out=undefined, where=scale > 0))


def draw_halves(identities: Sequence[Hashable], classes: Sequence[str], seed: int) -> list[int]:
    """Split each class evenly. The draw depends neither on the ratings nor on the row order."""
    half_of: dict[Hashable, int] = {}
    random = np.random.default_rng(seed)
    for name in sorted(set(classes)):
        members = {i for i, c in zip(identities, classes, strict=True) if c == name}
        fresh = sorted(members - half_of.keys(), key=repr)
        half_of |= zip(fresh, (random.permutation(len(fresh)) % 2).tolist(), strict=True)
    return [half_of[identity] for identity in identities]
