"""A benchmark as one study scores it: which items count, and which half each belongs to."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ctxopt.evaluation.benchmark import Benchmark, Fold, Items, Numbers, Outcomes, Units, checksum
from ctxopt.evaluation.kinds import KINDS


@dataclass(frozen=True)
class BenchmarkSplit:
    """All that is needed to score outcomes without the benchmark's file. A study stores it.

    `method` says where the halves come from. If they are `drawn`, each is the development half
    of one fold. If they are `given`, half 1 is a test file and there is one fold. With `none`,
    nothing is held out.
    """

    name: str
    kind: str
    classes: list[str]
    ratings: list[float] | None
    covered: list[bool]  # whether an item is scored; the same for every trial
    halves: list[int]  # 0, 1 or NEITHER
    method: Literal["drawn", "given", "none"]
    # Format 1 has none of these.
    units: list[list[int]] = field(default_factory=list)  # from `unit_keys`
    left_out: list[int] = field(default_factory=list)  # items that are in no subset
    unsampled: list[int] = field(default_factory=list)  # likewise, to keep scoring quick
    linked: list[int] = field(default_factory=list)  # see `Benchmark.linked_items`
    has_own_all: bool = False  # whether `all` is one of the classes

    @classmethod
    def whole(cls, name: str, benchmark: Benchmark, covered: list[bool]) -> "BenchmarkSplit":
        """Return a benchmark's split with nothing held out."""
        return cls(
            name=name,
            kind=benchmark.kind,
            classes=list(benchmark.classes),
            ratings=benchmark.ratings(),
            covered=covered,
            halves=[],
            method="none",
            units=unit_keys(benchmark),
            linked=benchmark.linked_items(),
            has_own_all=benchmark.has_own_all(),
        )

    def all_held_out(self) -> "BenchmarkSplit":
        """Return the split with every item as a test item, for scores that choose nothing."""
        return replace(self, halves=[1] * len(self.covered), method="given")

    def narrowed(self, benchmark: Benchmark) -> "BenchmarkSplit":
        """Return the split with only the items that a study scores, once its halves are known.

        A half that is too large for its kind is cut to a sample of whole units, in the order of
        their checksums. An item that cannot be scored within its half counts as not covered.
        """
        counted = np.setdiff1d(np.arange(len(self.classes)), self.left_out + self.unsampled)
        half_of = np.zeros(len(counted)) if self.method == "none" else self._halves[counted]
        covered = np.zeros(len(self.covered), bool)
        unsampled: list[int] = []
        for half in np.unique(half_of):
            items = counted[half_of == half]
            limit = benchmark.max_half_items
            if limit is not None and self._covered[items].sum() > limit:
                keys = np.array([self.units[item][0] for item in items])
                is_sampled = keys < np.sort(keys[self._covered[items]])[limit]
                unsampled += items[~is_sampled].tolist()
                items = items[is_sampled]
            covered[benchmark.scorable(items[self._covered[items]])] = True
        return replace(self, covered=covered.tolist(), unsampled=sorted(unsampled))

    @cached_property
    def subsets(self) -> dict[str, NDArray[np.bool_]]:
        """A mask over the items for each subset, `all` first."""
        counted = np.ones(len(self.classes), bool)
        counted[self.left_out + self.unsampled] = False
        found = {"all": counted}
        for name, mask in KINDS[self.kind].subsets(self.classes).items():
            if (mask & counted).any() and (name != "all" or self.has_own_all):
                found[name] = mask & counted
        return found

    @property
    def headline_subsets(self) -> list[str]:
        """The subsets that tables have room for."""
        return KINDS[self.kind].headline_subsets(list(self.subsets)) or ["all"]

    @property
    def may_share_pairs(self) -> bool:
        """Whether this is a split of format 1 that can have a word pair in both halves."""
        return not self.units and (self.method == "given" or self.kind == "analogy")

    def method_for(self, subset: str) -> str:
        """Return where a subset's halves come from."""
        is_one_score = KINDS[self.kind].has_single_scores and self.total(subset) == 1
        return "none" if is_one_score else self.method

    def total(self, subset: str) -> int:
        """Return the number of a subset's items, covered or not."""
        return int(self.subsets[subset].sum())

    def items(self, subset: str) -> Items:
        """Return a subset's covered items."""
        return np.flatnonzero(self.subsets[subset] & self._covered)

    def choosable_items(self, subset: str) -> Items:
        """Return the items that a recommendation may look at: all but those of a test file."""
        if self.method == "given":
            return self.folds(subset)[0].development
        return self.items(subset)

    def folds(self, subset: str) -> list[Fold]:
        """Return the folds over a subset's covered items."""
        items = self.items(subset)
        if self.method_for(subset) == "none":
            return [Fold(items, held_out=items[:0])]
        first = items[self._halves[items] == 0]
        second = items[self._halves[items] == 1]
        if self.method == "given":
            return [Fold(first, second)]
        return [Fold(first, second), Fold(second, first)]

    def units_of(self, items: Iterable[int]) -> list[Units]:
        """Return the units of some items. Where none are stored, each item is one of its own."""
        return [self.units[item] if self.units else [(self.name, item)] for item in items]

    def combined(self, by_fold: Sequence[Outcomes]) -> Outcomes:
        """Return one outcome for each item: that of the fold which held it out."""
        if len(by_fold) == 1:
            return by_fold[0]
        return np.where(self._halves == 1, by_fold[0], by_fold[1])

    def subset_scores(self, by_fold: Sequence[Outcomes]) -> dict[str, float | None]:
        """Return each subset's score on the items that a recommendation may look at."""
        outcomes = self.combined(by_fold)
        return {
            subset: self.score(outcomes, subset, self.choosable_items(subset))
            for subset in self.subsets
        }

    def score(self, outcomes: Outcomes, subset: str, items: Items) -> float | None:
        """Return the score on some of a subset's items, or None if it is undefined."""
        (score,) = self.weighted_scores(outcomes, subset, items, np.ones((1, len(items))))
        return None if math.isnan(score) else float(score)

    def weighted_scores(
        self, outcomes: Outcomes, subset: str, items: Items, weights: Numbers
    ) -> Numbers:
        """Return the score on some items under each row of weights, or NaN if it is undefined."""
        if np.isnan(outcomes[items]).all():
            return np.full(len(weights), np.nan)
        ratings = None if self._ratings is None else self._ratings[items]
        return KINDS[self.kind].metric(self.filled(outcomes, subset)[items], ratings, weights)

    def filled(self, outcomes: Outcomes, subset: str) -> Outcomes:
        """Return the outcomes with the kind's stand-in for items with an untrained word.

        It is one number for the whole subset. That leaks nothing, since no rating goes into it.
        """
        in_subset = outcomes[self.items(subset)]
        stand_in = KINDS[self.kind].stand_in(in_subset[~np.isnan(in_subset)])
        return np.where(np.isnan(outcomes), np.float32(stand_in), outcomes)

    @cached_property
    def _covered(self) -> NDArray[np.bool_]:
        return np.array(self.covered, bool)

    @cached_property
    def _halves(self) -> NDArray[np.int64]:
        return np.array(self.halves)

    @cached_property
    def _ratings(self) -> Numbers | None:
        return None if self.ratings is None else np.array(self.ratings, np.float64)


def unit_keys(benchmark: Benchmark) -> list[list[int]]:
    """Return each item's units as checksums, which are short to store and match across files."""
    return [[checksum(unit) for unit in item] for item in benchmark.units()]
