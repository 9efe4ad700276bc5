"""Keeps a study's trials within its budget."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import mean

from optuna import TrialPruned

from ctxopt.ingredients.ingredient import Ingredient
from ctxopt.progress import Progress, no_progress
from ctxopt.study.budget import LATE_TRAINING_SHARE, SEARCH_SHARE, TRAINING_SHARE, Budget
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.study.storage.stored_study import StoredStudy
from ctxopt.study.storage.trial_result import TrialResult

_RECENT_MODELS = 4  # whose times show how busy the machine is


class OutOfTime(TrialPruned):
    """A training does not fit in what is left of the budget. Its search goes on without it."""


def is_spent(budget: Budget, stored: StoredStudy, share: float = SEARCH_SHARE) -> bool:
    """Return whether a study must end. It goes on at least until it has one result."""
    return budget.left(share) <= 0 and bool(stored.snapshot().trials)


def watch_training(budget: Budget, untrained: Sequence[Ingredient], snapshot: Snapshot) -> Progress:
    """Refuse models that would end too late, or return a callback that stops them if they do.

    Until a study has its first result, any training may take as long as it needs.
    """
    if not (budget.is_limited and untrained and snapshot.trials):
        return no_progress
    if blends := snapshot.definition.space.blends:
        planned = blends.planned_seconds
        usual = mean(planned.values())
        seconds = sum(
            planned.get(model, usual) * _slowness(type(model), planned, snapshot.trainings)
            for model in untrained
        )
        if seconds > budget.left(TRAINING_SHARE):
            raise OutOfTime

    def stop_if_late(message: str, share: float) -> None:
        if budget.left(LATE_TRAINING_SHARE) < 0:
            raise OutOfTime

    return stop_if_late


def _slowness(
    kind: type[Ingredient], planned: Mapping[Ingredient, float], trainings: Iterable[TrialResult]
) -> float:
    """Return how many times longer than planned the latest models took.

    Those of one kind say little of another: counts gain on SGNS as a corpus grows. So others count
    only while none of this kind is done.
    """
    done = [
        trial
        for trial in trainings
        if trial.configuration.is_single and planned.get(trial.configuration.ingredient)
    ]
    alike = [trial for trial in done if isinstance(trial.configuration.ingredient, kind)]
    recent = sorted(alike or done, key=lambda trial: trial.ended)[-_RECENT_MODELS:]
    if not recent:
        return 1.0
    taken = sum(trial.measurement.seconds for trial in recent)
    return taken / sum(planned[trial.configuration.ingredients[0]] for trial in recent)
