"""The paired bootstrap of a difference in held-out score."""

from collections.abc import Sequence

import numpy as np

from ctxopt.evaluation.benchmark import Outcomes
from ctxopt.evaluation.yardstick import Yardstick

RESAMPLES = 2000
Runs = Sequence[Outcomes]


def gain_interval(
    yardstick: Yardstick, subset: str, rivals: Sequence[tuple[Runs, Runs]], seed: int
) -> tuple[float, float]:
    """Return the 95% percentile interval of the mean, over folds, of winner less baseline.

    `rivals` holds, for each fold, the runs of its winner and those of its baseline. Each fold's
    held-out items are drawn again with replacement, and both rivals are scored on that draw.
    """
    random = np.random.default_rng(seed)
    gains = np.zeros(RESAMPLES)
    for fold, (winner, baseline) in zip(yardstick.folds(subset), rivals, strict=True):
        for some in np.array_split(np.arange(RESAMPLES), 20):
            items = random.choice(fold.held_out, (len(some), len(fold.held_out)))
            for sign, runs in ((1, winner), (-1, baseline)):
                scores = [yardstick.scores(run, subset, items) for run in runs]
                gains[some] += sign * np.mean(scores, axis=0) / len(rivals)
    low, high = np.percentile(gains, [2.5, 97.5])
    return float(low), float(high)
