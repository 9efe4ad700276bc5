"""Scores and compares procedures. A procedure is a way to choose: the search, or a baseline.

Each fold applies a procedure to its development half. The mean score of those choices on the
held-out halves estimates what the procedure is worth.
"""

from collections.abc import Callable, Iterable, Sequence

from ctxopt.evaluation.benchmark import Numbers
from ctxopt.evaluation.bootstrap import difference_interval, resampled_scores, score_interval
from ctxopt.evaluation.target import Target, mean_score
from ctxopt.ingredients.configuration import Configuration
from ctxopt.search_space.space import SearchSpace
from ctxopt.study.results import BELOW_BASELINE, GAIN_SHOWN, NO_GAIN_SHOWN, Comparison
from ctxopt.study.storage.trial_result import TrialResult

Choices = Sequence[Sequence[TrialResult]]
"""For each fold, what a procedure chose: one trial, or one for each fresh seed."""


class HeldOutScorer:
    """Scores choices on one target's held-out halves. Each is resampled at most once."""

    def __init__(self, target: Target, seed: int) -> None:
        self._target = target
        self._seed = seed
        self._resampled: dict[tuple[tuple[TrialResult, ...], ...], Numbers] = {}

    def score(self, choices: Choices) -> float | None:
        """Return the mean, over the folds, of the held-out score of what each chose."""
        by_fold = []
        for fold, trials in enumerate(choices):
            scores = [self._target.held_out_score(trial.outcomes, fold) for trial in trials]
            by_fold.append(mean_score(scores))
        return mean_score(by_fold)

    def interval(self, choices: Choices) -> tuple[float, float] | None:
        """Return the 95% interval of `score`, or None if that is undefined."""
        return None if self.score(choices) is None else score_interval(self._resample(choices))

    def compare(self, ours: Choices, theirs: Choices) -> Comparison | None:
        """Return our gain over them with its interval, or None if a score is undefined."""
        our_score, their_score = self.score(ours), self.score(theirs)
        if our_score is None or their_score is None:
            return None
        interval = difference_interval(self._resample(ours), self._resample(theirs))
        return Comparison(our_score, our_score - their_score, interval)

    def _resample(self, choices: Choices) -> Numbers:
        key = tuple(tuple(trials) for trials in choices)
        if key not in self._resampled:
            outcomes = [[trial.outcomes for trial in trials] for trials in choices]
            self._resampled[key] = resampled_scores(self._target, outcomes, self._seed)
        return self._resampled[key]


def one_each(trials: Iterable[TrialResult]) -> Choices:
    """Return the choices of folds that chose one trial each."""
    return [[trial] for trial in trials]


def best_trial(
    trials: Iterable[TrialResult], score_of: Callable[[TrialResult], float | None]
) -> TrialResult | None:
    """Return the trial with the best defined score. Of equal ones, the cheaper wins."""
    by_rank = {}
    for trial in trials:
        score = score_of(trial)
        if score is not None:
            by_rank[-score, trial.measurement.pairs, trial.configuration.text] = trial
    return by_rank[min(by_rank)] if by_rank else None


def penalty(
    space: SearchSpace, target: Target, configuration: Configuration, fold: int | None
) -> float:
    """Return what a search takes off a score, on a fold's development half or on all items."""
    if not (space.blends and target.holds_out):
        return 0.0
    return space.blends.penalty(configuration, choosing_items(target, fold))


def choosing_items(target: Target, fold: int | None) -> int:
    """Return the number of items in a fold's development half, or in all folds'."""
    folds = range(len(target.search_names)) if fold is None else [fold]
    return max(sum(len(part.fold(each).development) for part in target.parts for each in folds), 1)


def search_choice(
    space: SearchSpace, target: Target, trials: Iterable[TrialResult], fold: int | None = None
) -> TrialResult | None:
    """Return what a search makes of its trials, on a fold's development half or on all items."""

    def merit(trial: TrialResult) -> float | None:
        score = trial.choosing_score(target, fold)
        return None if score is None else score - penalty(space, target, trial.configuration, fold)

    return best_trial(trials, merit)


def verdict(intervals: Sequence[tuple[float, float]]) -> str:
    """Return what some intervals of a gain show, if they all agree."""
    if all(low > 0 for low, _ in intervals):
        return GAIN_SHOWN
    if all(high < 0 for _, high in intervals):
        return BELOW_BASELINE
    return NO_GAIN_SHOWN
