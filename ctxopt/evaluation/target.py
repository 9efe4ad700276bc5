"""A target: the part of a benchmark, or of several, whose score a search maximises."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import NamedTuple

import numpy as np

from ctxopt.evaluation.benchmark import Fold, Outcomes
from ctxopt.evaluation.kinds import KINDS
from ctxopt.evaluation.split import BenchmarkSplit

TrialOutcomes = Mapping[str, Sequence[Outcomes]]
"""By benchmark, the outcomes of one set of vectors: one array for all folds, or one for each."""
SubsetScores = dict[str, dict[str, float | None]]
"""By benchmark and subset, the score on all items but those of a test file."""


class TargetPart(NamedTuple):
    """One subset of one benchmark."""

    split: BenchmarkSplit
    subset: str

    def fold(self, number: int) -> Fold:
        """Return the items of a fold."""
        return self.split.folds(self.subset)[number]

    def outcomes_in(self, outcomes: TrialOutcomes, fold: int) -> Outcomes:
        """Return this benchmark's outcomes, as a fold sees them."""
        by_fold = outcomes[self.split.name]
        return by_fold[0] if len(by_fold) == 1 else by_fold[fold]


@dataclass(frozen=True)
class Target:
    """A subset of a benchmark, such as its verbs, or several benchmarks pooled.

    A pooled score is the mean of its parts' scores, since their ratings have different scales.
    A score of None is undefined.
    """

    name: str
    parts: tuple[TargetPart, ...]

    @classmethod
    def of(cls, name: str, split: BenchmarkSplit, subset: str) -> "Target":
        """Return the target of one subset."""
        return cls(name, (TargetPart(split, subset),))

    @property
    def benchmark(self) -> str:
        """The name of the benchmark, or the names of those that are pooled."""
        return " + ".join(part.split.name for part in self.parts)

    @property
    def split_method(self) -> str:
        """Where the halves come from: see BenchmarkSplit. All parts have the same method."""
        split, subset = self.parts[0]
        return split.method_for(subset)

    @property
    def holds_out(self) -> bool:
        """Whether any items are held out from the searches."""
        return self.split_method != "none"

    @property
    def has_words(self) -> bool:
        """Whether it is known which items' words a corpus has. For a user's function it is not."""
        return all(KINDS[split.kind].has_words for split, _ in self.parts)

    @property
    def search_names(self) -> list[str]:
        """The name of each fold's search, such as `V fold 1`."""
        folds = 2 if self.split_method == "drawn" else 1
        return [f"{self.name} fold {fold + 1}" for fold in range(folds)]

    @property
    def scored_items(self) -> int:
        """The number of items that count: all in `auto`, and else those of the corpus's words."""
        return sum(len(split.items(subset)) for split, subset in self.parts)

    @property
    def total_items(self) -> int:
        """The number of items, scored or not."""
        return sum(split.total(subset) for split, subset in self.parts)

    def items_with_outcomes(self, outcomes: TrialOutcomes) -> int:
        """Return how many of the scored items needed no stand-in."""
        covered = 0
        for part in self.parts:
            scored = part.outcomes_in(outcomes, 0)[part.split.items(part.subset)]
            covered += int(np.count_nonzero(~np.isnan(scored)))
        return covered

    def score(self, scores: SubsetScores) -> float | None:
        """Return the target's score, given those of all subsets."""
        return mean_score(scores[split.name][subset] for split, subset in self.parts)

    def development_score(self, outcomes: TrialOutcomes, fold: int) -> float | None:
        """Return the score on the items that a fold chooses by."""
        return self._score_on_half(outcomes, fold, held_out=False)

    def held_out_score(self, outcomes: TrialOutcomes, fold: int) -> float | None:
        """Return the score on the items that a fold never sees."""
        return self._score_on_half(outcomes, fold, held_out=True)

    def _score_on_half(self, outcomes: TrialOutcomes, fold: int, held_out: bool) -> float | None:
        scores = []
        for part in self.parts:
            items = part.fold(fold).held_out if held_out else part.fold(fold).development
            scores.append(part.split.score(part.outcomes_in(outcomes, fold), part.subset, items))
        return mean_score(scores)


def mean_score(scores: Iterable[float | None]) -> float | None:
    """Return the mean of some scores, which is undefined if there are none or if one of them is."""
    listed = list(scores)
    defined = [score for score in listed if score is not None]
    return mean(defined) if defined and len(defined) == len(listed) else None
