"""The paired bootstrap of a difference in held-out score.

What is drawn with replacement is units, not items: see `Benchmark.units`. So a pair that stands in
two pooled benchmarks is drawn once for both. An analogy question counts as often as the product of
its two pairs' counts, as in the pigeonhole bootstrap (Owen 2007).

Outcomes that go together in twos have up to twice the variance of independent ones. So a unit with
an item that is linked to another unit is drawn half as often, and counts double.
"""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from ctxopt.evaluation.benchmark import Numbers
from ctxopt.evaluation.target import Target, TrialOutcomes

BATCHES, BATCH_SIZE = 20, 100  # 2,000 resamples, in batches that bound the memory

OutcomesByFold = Sequence[Sequence[TrialOutcomes]]
"""For each fold, the outcomes of what it chose: of one training, or of one for each seed."""


def resampled_scores(target: Target, chosen: OutcomesByFold, seed: int) -> Numbers:
    """Return the mean held-out score over the folds, on each of 2,000 resamples.

    The resamples depend on the target and the seed alone, so two results can be subtracted.
    """
    random = np.random.default_rng(seed)
    scores = np.zeros((len(chosen), BATCHES, BATCH_SIZE))
    for fold, trainings in enumerate(chosen):
        unit_count, units_by_part = _numbered_units(target, fold)
        linked = _linked_units(target, fold, units_by_part)
        for batch in range(BATCHES):
            counts = _draw_counts(unit_count, random)
            counts[:, linked] = 2 * random.binomial(counts[:, linked].astype(np.int64), 0.5)
            found = []
            for part, units in zip(target.parts, units_by_part, strict=True):
                weights = counts[:, units].prod(axis=2)
                items = part.fold(fold).held_out
                for outcomes in trainings:
                    in_fold = part.outcomes_in(outcomes, fold)
                    found.append(part.split.weighted_scores(in_fold, part.subset, items, weights))
            scores[fold, batch] = np.mean(found, axis=0)
    return np.asarray(scores.mean(axis=0).ravel())


def difference_interval(ours: Numbers, theirs: Numbers) -> tuple[float, float]:
    """Return the 95% percentile interval of one set of resampled scores less another."""
    return score_interval(ours - theirs)


def score_interval(resampled: Numbers) -> tuple[float, float]:
    """Return the 95% percentile interval of resampled scores, without the undefined ones."""
    low, high = np.nanpercentile(resampled, [2.5, 97.5])
    return float(low), float(high)


def _draw_counts(unit_count: int, random: np.random.Generator) -> Numbers:
    """Return how often each unit is drawn in each resample of a batch, then a column of ones."""
    counts = np.ones((BATCH_SIZE, unit_count + 1))
    for row, draw in enumerate(random.integers(unit_count, size=(BATCH_SIZE, unit_count))):
        counts[row, :-1] = np.bincount(draw, minlength=unit_count)
    return counts


def _linked_units(
    target: Target, fold: int, units_by_part: list[NDArray[np.int64]]
) -> NDArray[np.int64]:
    """Return the numbers of the units that hold a fold's linked items."""
    first_units = [
        units[np.isin(part.fold(fold).held_out, part.split.linked), 0]
        for part, units in zip(target.parts, units_by_part, strict=True)
    ]
    return np.unique(np.concatenate(first_units))


def _numbered_units(target: Target, fold: int) -> tuple[int, list[NDArray[np.int64]]]:
    """Number the units of a fold's held-out items.

    Returns their count, and for each part a row of unit numbers for each item. Rows are filled up
    with -1, which is the column of ones in `_draw_counts`.
    """
    by_part = [part.split.units_of(part.fold(fold).held_out) for part in target.parts]
    uses = Counter(unit for items in by_part for units in items for unit in units)
    numbers: dict[Hashable, int] = {}
    tables = []
    for items in by_part:
        table = np.full((len(items), max(map(len, items))), -1)
        for row, units in enumerate(items):
            # Units that no other item has say nothing more than the item does.
            shared = [unit for unit in units if uses[unit] > 1] or units[:1]
            table[row, : len(shared)] = [numbers.setdefault(unit, len(numbers)) for unit in shared]
        tables.append(table)
    return len(numbers), tables
