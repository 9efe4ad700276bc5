"""Compares two models on the items of a benchmark that both have vectors for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.vectors import Vectors
from ctxopt.evaluation.benchmark import Benchmark, Fold, Outcomes
from ctxopt.evaluation.bootstrap import difference_interval, resampled_scores
from ctxopt.evaluation.function import score_with
from ctxopt.evaluation.scoring import check_coverage, check_scorable
from ctxopt.evaluation.split import BenchmarkSplit
from ctxopt.evaluation.target import Target

MIN_INTERVAL_ITEMS = 10


@dataclass(frozen=True)
class SubsetComparison:
    """A against B on one subset. A figure is None where there are too few items for it."""

    benchmark: str
    subset: str
    scores: tuple[float | None, float | None]
    difference: float | None  # A − B
    interval: tuple[float, float] | None
    items: int  # that both have vectors for, and that the scores are on
    covered: tuple[int | None, int | None]  # by each alone, without a guess; None for a function
    total: int


def compare_models(
    name: str, benchmark: Benchmark, a: Embedder, b: Embedder
) -> list[SubsetComparison]:
    """Return the comparison on each subset. Only items that both have vectors for take part."""
    for side in (a, b):
        check_scorable(side, benchmark)
    alone = [benchmark.scorable(np.flatnonzero(benchmark.answered(side))) for side in (a, b)]
    both = np.intersect1d(alone[0], alone[1])
    folds = [Fold(both, held_out=both[:0])]
    of_a, of_b = (benchmark.outcomes_by_fold(side, folds)[0] for side in (a, b))
    covered = [
        np.isin(np.arange(len(benchmark.items)), items) & benchmark.covered(side.lookup)
        for items, side in zip(alone, (a, b), strict=True)
    ]
    return compare_outcomes(name, benchmark, of_a, of_b, covered=covered)


def compare_by_function(
    name: str, function: Callable[[Vectors], Any], a: Embedder, b: Embedder
) -> list[SubsetComparison]:
    """Return the comparison by a user's objective, which is called once on each side."""
    for side in (a, b):
        side.check_has_vectors()
    benchmark, of_a = score_with(name, function, a)
    found = compare_outcomes(name, benchmark, of_a, benchmark.outcomes(b))
    if not benchmark.can_be_halved():  # its numbers are not a sample of examples
        found = [replace(each, interval=None) for each in found]
    return [replace(each, covered=(None, None)) for each in found]


def compare_outcomes(
    name: str,
    benchmark: Benchmark,
    a: Outcomes,
    b: Outcomes,
    seed: int = 1,
    covered: Sequence[NDArray[np.bool_]] = (),
) -> list[SubsetComparison]:
    """Return the comparison on each subset. By default, each side has `covered` its outcomes."""
    covered = covered or [~np.isnan(a), ~np.isnan(b)]
    both = (~np.isnan(a) & ~np.isnan(b)).tolist()
    check_coverage(name, both, "has its words in both sets of vectors")
    split = BenchmarkSplit.whole(name, benchmark, both).all_held_out()
    return [_compare_subset(split, subset, a, b, covered, seed) for subset in split.subsets]


def _compare_subset(
    split: BenchmarkSplit,
    subset: str,
    a: Outcomes,
    b: Outcomes,
    covered: Sequence[NDArray[np.bool_]],
    seed: int,
) -> SubsetComparison:
    items, in_subset = split.items(subset), split.subsets[subset]
    score_a, score_b = (split.score(outcomes, subset, items) for outcomes in (a, b))
    covered_a, covered_b = (int(mask[in_subset].sum()) for mask in covered)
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
