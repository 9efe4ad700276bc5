"""A target: the part of a benchmark whose score a search maximises."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import mean

import numpy as np

from ctxopt.evaluation.benchmark import Numbers, Outcomes
from ctxopt.evaluation.split import BenchmarkSplit, Fold

TrialOutcomes = Mapping[str, Sequence[Outcomes]]
"""By benchmark, the outcomes of one set of vectors: one array for all folds, or one for each."""
SubsetScores = dict[str, dict[str, float | None]]
"""By benchmark and subset, the score on all items but those of a test file."""


@dataclass(frozen=True)
class Target:
    """A subset of a benchmark, such as its verbs. A score of None is undefined."""

    name: str
    split: BenchmarkSplit
    subset: str

    @property
    def folds(self) -> list[Fold]:
        """The folds, each of which runs a search of its own."""
        return self.split.folds(self.subset)

    @property
    def search_names(self) -> list[str]:
        """The name of each fold's search, such as `V fold 1`."""
        return [f"{self.name} fold {fold + 1}" for fold in range(self.split.fold_count)]

    @property
    def holds_out(self) -> bool:
        """Whether any items are held out from the searches."""
        return self.split.method != "none"

    @property
    def scored_items(self) -> int:
        """The number of items whose words are in the corpus."""
        return len(self.split.items(self.subset))

    @property
    def total_items(self) -> int:
        """The number of items, scored or not."""
        return self.split.total(self.subset)

    def score(self, scores: SubsetScores) -> float | None:
        """Return the target's score among those of all subsets."""
        return scores[self.split.name][self.subset]

    def development_score(self, outcomes: TrialOutcomes, fold: int) -> float | None:
        """Return the score on the items that a fold chooses by."""
        items = self.folds[fold].development
        return self.split.score(self._in_fold(outcomes, fold), self.subset, items)

    def held_out_score(self, outcomes: TrialOutcomes, fold: int) -> float | None:
        """Return the score on the items that a fold never sees."""
        items = self.folds[fold].held_out
        return self.split.score(self._in_fold(outcomes, fold), self.subset, items)

    def resample(self, fold: int, count: int, random: np.random.Generator) -> Numbers:
        """Draw a fold's held-out items with replacement. Return a row of counts for each draw."""
        size = len(self.folds[fold].held_out)
        draws = random.integers(size, size=(count, size))
        return np.array([np.bincount(draw, minlength=size) for draw in draws], np.float64)

    def resampled_scores(self, outcomes: TrialOutcomes, fold: int, counts: Numbers) -> Numbers:
        """Return the held-out score under each draw of `resample`."""
        items = self.folds[fold].held_out
        return self.split.weighted_scores(self._in_fold(outcomes, fold), self.subset, items, counts)

    def _in_fold(self, outcomes: TrialOutcomes, fold: int) -> Outcomes:
        by_fold = outcomes[self.split.name]
        return by_fold[0] if len(by_fold) == 1 else by_fold[fold]


def mean_score(scores: Iterable[float | None]) -> float | None:
    """Return the mean of some scores, which is undefined if there are none or if one of them is."""
    listed = list(scores)
    defined = [score for score in listed if score is not None]
    return mean(defined) if defined and len(defined) == len(listed) else None
