"""Ends the trials that dead workers have left running, in every stage of a study.

Only a death that a run outlives counts against a configuration. If the run is gone as well, someone
has stopped or killed it.
"""

from optuna import Study
from optuna.trial import FrozenTrial, TrialState

from ctxopt.samplers.lease import CLAIM, fail_dead_trial, release_trial, worker_runs
from ctxopt.study.storage.stored_study import StoredStudy

RUNNER = "ctxopt:runner"  # on a trial: the run whose worker asked for it


def fail_dead_trials(stored: StoredStudy) -> None:
    """End the trials of workers that have died during this run."""
    for study, trial in _running(stored):
        if worker_runs(trial) is False:
            fail_dead_trial(study, trial)


def release_abandoned_trials(stored: StoredStudy) -> None:
    """End the trials of stopped workers, and a finished study's that nobody is seen to run."""
    is_finished = stored.has_result()
    for study, trial in _running(stored):
        runs = worker_runs(trial)
        if runs is False or (runs is None and is_finished):
            release_trial(study, trial)


def waits_for_a_lease(stored: StoredStudy, runner_id: str) -> bool:
    """Return whether all of a run's workers wait for others, which may be dead."""
    trials = [trial for _, trial in _running(stored)]
    own = [trial for trial in trials if trial.system_attrs.get(RUNNER) == runner_id]
    if not own or any(CLAIM in trial.system_attrs for trial in own):
        return False
    return any(not worker_runs(trial) for trial in trials if trial not in own)


def _running(stored: StoredStudy) -> list[tuple[Study, FrozenTrial]]:
    return [
        (study, trial)
        for study in stored.studies.values()
        for trial in study.get_trials(deepcopy=False, states=[TrialState.RUNNING])
    ]
