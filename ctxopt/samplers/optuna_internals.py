"""The only uses of Optuna's private attributes. It has no public way to do these things."""

from typing import Any

from optuna import Study, Trial
from optuna.trial import FrozenTrial, TrialState


def trial_id(trial: Trial | FrozenTrial) -> int:
    """Return a trial's id in its storage, which unlike its number is unique across studies."""
    return trial._trial_id


def all_trials(study: Study) -> list[FrozenTrial]:
    """Return a study's trials by number. HyperbandPruner hands samplers a study that hides some."""
    return study._storage.get_all_trials(study._study_id, deepcopy=False)


def set_system_attr(study: Study, trial: Trial | FrozenTrial, key: str, value: Any) -> None:
    """Set a system attribute of a running trial, as Optuna's own samplers do."""
    study._storage.set_trial_system_attr(trial_id(trial), key, value)


def fail_trial(study: Study, trial: FrozenTrial) -> None:
    """Fail another worker's trial. `Study.tell` would run this worker's sampler on it."""
    study._storage.set_trial_state_values(trial_id(trial), TrialState.FAIL)
