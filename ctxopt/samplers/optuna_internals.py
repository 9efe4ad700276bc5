"""The only uses of Optuna's private attributes. It has no public way to do these things."""

from typing import Any

from optuna import Study, Trial
from optuna.distributions import BaseDistribution
from optuna.samplers import PartialFixedSampler
from optuna.trial import FrozenTrial, TrialState, create_trial


def trial_id(trial: Trial | FrozenTrial) -> int:
    """Return a trial's id in its storage, which unlike its number is unique across studies."""
    return trial._trial_id


def share_storage(study: Study, other: Study) -> bool:
    """Return whether two studies use one storage, so that their trials' ids can be compared."""
    return study._storage is other._storage


def all_trials(study: Study) -> list[FrozenTrial]:
    """Return a study's trials by number. HyperbandPruner hands samplers a study that hides some."""
    return study._storage.get_all_trials(study._study_id, deepcopy=False)


def contains(distribution: BaseDistribution, internal: float) -> bool:
    """Return whether a distribution has a value, which is given in its internal form."""
    return distribution._contains(internal)


def fixed_params(study: Study) -> dict[str, Any]:
    """Return what any `PartialFixedSampler` around a study's sampler fixes."""
    fixed: dict[str, Any] = {}
    sampler = study.sampler
    while isinstance(sampler, PartialFixedSampler):
        fixed = sampler._fixed_params | fixed
        sampler = sampler._base_sampler
    return fixed


def set_system_attr(study: Study, trial: Trial | FrozenTrial, key: str, value: Any) -> None:
    """Set a system attribute of a running trial, as Optuna's own samplers do."""
    study._storage.set_trial_system_attr(trial_id(trial), key, value)


def ask_with_attrs(study: Study, system_attrs: dict[str, Any]) -> Trial:
    """Do what `Study.ask` does, but store a new trial and these attributes in one write."""
    study._thread_local.cached_all_trials = None
    new_id = study._pop_waiting_trial_id()
    if new_id is None:
        template = create_trial(state=TrialState.RUNNING, system_attrs=system_attrs)
        new_id = study._storage.create_new_trial(study._study_id, template)
    else:
        for key, value in system_attrs.items():
            study._storage.set_trial_system_attr(new_id, key, value)
    return Trial(study, new_id)


def fail_trial(study: Study, trial: FrozenTrial) -> None:
    """Fail another worker's trial. `Study.tell` would run this worker's sampler on it."""
    study._storage.set_trial_state_values(trial_id(trial), TrialState.FAIL)
