"""Compares two sets of vectors on the items of a benchmark that both cover."""

from dataclasses import dataclass, replace

import numpy as np

from ctxopt.evaluation.benchmark import Benchmark, Outcomes
from ctxopt.evaluation.bootstrap import difference_interval, resampled_scores
from ctxopt.evaluation.scoring import check_coverage
from ctxopt.evaluation.split import BenchmarkSplit
from ctxopt.evaluation.target import Target

MIN_INTERVAL_ITEMS = 10


@dataclass(frozen=True)
class SubsetComparison:
    """A against B on one subset. A figure is None where there are too few items for it."""

    benchmark: str
    subset: str
    scores: tuple[float | None, float | None]
    difference: float | None  # A less B
    interval: tuple[float, float] | None
    items: int  # that both cover, and that the scores are on
    covered: tuple[int, int]  # by each alone
    total: int


def compare_outcomes(
    name: str, benchmark: Benchmark, a: Outcomes, b: Outcomes, seed: int = 1
) -> list[SubsetComparison]:
    """Return the comparison on each subset of a benchmark."""
    both = (~np.isnan(a) & ~np.isnan(b)).tolist()
    check_coverage(name, both, "has its words in both sets of vectors")
    # Nothing is chosen here, so every item is a test item.
    whole = BenchmarkSplit.whole(name, benchmark, both)
    split = replace(whole, halves=[1] * len(both), method="given")
    return [_compare_subset(split, subset, a, b, seed) for subset in split.subsets]


def _compare_subset(
    split: BenchmarkSplit, subset: str, a: Outcomes, b: Outcomes, seed: int
) -> SubsetComparison:
    items, in_subset = split.items(subset), split.subsets[subset]
    score_a, score_b = (split.score(outcomes, subset, items) for outcomes in (a, b))
    covered_a, covered_b = (int((~np.isnan(outcomes[in_subset])).sum()) for outcomes in (a, b))
    difference = interval = None
    if score_a is not None and score_b is not None:
        difference = score_a - score_b
    if difference is not None and len(items) >= MIN_INTERVAL_ITEMS:
        target = Target.of(subset, split, subset)
        resampled = [resampled_scores(target, [[{split.name: [each]}]], seed) for each in (a, b)]
        interval = difference_interval(*resampled)
    return SubsetComparison(
        benchmark=split.name,
        subset=subset,
        scores=(score_a, score_b),
        difference=difference,
        interval=interval,
        items=len(items),
        covered=(covered_a, covered_b),
        total=split.total(subset),
    )
