"""The paired bootstrap of a difference in held-out score."""

from collections.abc import Sequence

import numpy as np

from ctxopt.evaluation.target import Target, TrialOutcomes

BATCHES, BATCH_SIZE = 20, 100  # 2,000 resamples, in batches that bound the memory

OutcomesByFold = Sequence[Sequence[TrialOutcomes]]
"""For each fold, the outcomes of what it chose: of one training, or of one for each seed."""


def gain_interval(
    target: Target, ours: OutcomesByFold, theirs: OutcomesByFold, seed: int
) -> tuple[float, float]:
    """Return the 95% percentile interval of our held-out score less theirs, averaged over folds.

    Each fold's held-out items are drawn with replacement, and both sides are scored on the same
    draw. A draw on which a score is undefined is left out.
    """
    random = np.random.default_rng(seed)
    gains = np.zeros((len(ours), BATCHES, BATCH_SIZE))
    for fold in range(len(ours)):
        for batch in range(BATCHES):
            draws = target.resample(fold, BATCH_SIZE, random)
            our_scores = [target.resampled_scores(each, fold, draws) for each in ours[fold]]
            their_scores = [target.resampled_scores(each, fold, draws) for each in theirs[fold]]
            gains[fold, batch] = np.mean(our_scores, axis=0) - np.mean(their_scores, axis=0)
    low, high = np.nanpercentile(gains.mean(axis=0), [2.5, 97.5])
    return float(low), float(high)
