"""The base of the samplers: it replays searches over the stored trials and hands out their needs.

All state is in the storage, so resuming and parallel work need nothing more. A trial claims a
configuration only when every running trial with a lower number has claimed its own. So
no two claim the same one, without a lock, on any storage.
"""

import copy
import math
import threading
import time
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Generic, NamedTuple

from optuna import Study, Trial, TrialPruned
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.samplers import BaseSampler, RandomSampler
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from ctxopt.samplers.fixed import search_with_fixed_values
from ctxopt.samplers.lease import (
    CLAIM,
    LAPSED,
    RELEASED,
    LeaseWatch,
    fail_dead_trial,
    hold_lease,
    let_lapse,
    process_seems_gone,
    record_process,
    worker_runs,
)
from ctxopt.samplers.optuna_internals import (
    all_trials,
    fixed_params,
    set_system_attr,
    share_storage,
    trial_id,
)
from ctxopt.samplers.proposals import WORST, Config, Search, SearchState, with_constraints
from ctxopt.samplers.values import as_suggested

MAX_FAILURES = 2
DEFAULT_SEARCH = "value"
Fitness = Callable[[FrozenTrial], float | None]
"""A complete trial's score. NaN scores worst, and with None its configuration is run again."""


class _Outcome(NamedTuple, Generic[Config]):
    """What a finished trial tells the searches."""

    config: Config | None
    scores: dict[str, float] | None  # by search; None for a trial that gave none
    failed: bool  # whether it counts against its configuration


class _OwnTrial(NamedTuple):
    """A running trial of this process."""

    study: Study
    thread: int
    ended: threading.Event  # setting it gives up the lease
    params: dict[str, Any]  # empty until it has claimed them


class ClaimingSampler(BaseSampler, Generic[Config]):
    """A sampler that runs each needed configuration once. That is a value for each of `axes`.

    `searches` maps a name to a function of a finished trial, higher being better. The default is
    one search on the trial's value, in the study's direction. A configuration scores worst once
    it is pruned, has failed twice, or three workers have died over it (up to ten, if others have
    died by chance). `lease` is how many seconds a trial's worker may be silent before it is taken
    for dead, unless its process is seen to have ended sooner. Code that holds the GIL for that long
    is taken for dead too.
    """

    # Whether a silent worker's trial is failed even if its process may live. The worker must then
    # tell with `skip_if_finished`, which `study.optimize` does not.
    fails_silent_trials = False

    def __init__(
        self,
        axes: Mapping[str, Sequence[Any]],
        searches: Mapping[str, Fitness] | None,
        fallback: BaseSampler | None,
        lease: float,
    ) -> None:
        if not axes or searches == {} or lease <= 0:
            raise ValueError("A sampler needs a parameter, a search and a lease above 0.")
        self._space = {name: CategoricalDistribution(values) for name, values in axes.items()}
        self._fitness = dict(searches) if searches else None
        self._search_names = list(searches or [DEFAULT_SEARCH])
        self._fallback = fallback or RandomSampler()
        self._lease = lease
        self._reset_process_state()

    @abstractmethod
    def _new_search(self, sign: int) -> Search[Config]:
        """Return a search. `sign` is -1 if its scores are a minimising study's negated values."""

    @abstractmethod
    def params_of(self, config: Config) -> dict[str, Any]:
        """Return the Optuna parameters of a configuration."""

    @abstractmethod
    def _to_config(self, params: Mapping[str, Any]) -> Config:
        """Return the configuration that some Optuna parameters stand for."""

    def _in_order(self, states: Sequence[SearchState[Config]]) -> list[Config]:
        """Return what the searches need, in the order in which it is handed out."""
        return [config for state in states for config in state.needed]

    def _reset_process_state(self) -> None:
        """Reset what belongs to this process."""
        self._lock = threading.RLock()
        self._watch = LeaseWatch(self._lease)
        self._searches: dict[tuple[str, int], Search[Config]] = {}
        self._outcomes: dict[object, _Outcome[Config]] = {}
        self._last: tuple[object, dict[str, SearchState[Config]]] | None = None
        self._own: dict[int, _OwnTrial] = {}

    def __getstate__(self) -> dict[str, Any]:
        local = ("_lock", "_watch", "_searches", "_outcomes", "_own", "_last")
        return {name: value for name, value in vars(self).items() if name not in local}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._reset_process_state()

    def search_states(self, study: Study) -> dict[str, SearchState[Config]]:
        """Return where each search stands."""
        return self._replay(study, all_trials(study))

    def is_finished(self, study: Study) -> bool:
        """Return whether every search has ended in this study."""
        return not any(state.needed for state in self.search_states(study).values())

    def release(self, trial: Trial) -> None:
        """Say that a running trial is about to fail through no fault of its configuration."""
        set_system_attr(trial.study, trial, RELEASED, True)

    def claim(self, trial: Trial) -> dict[str, Any]:
        """Return the parameters that a new trial is to run, as its first `suggest` call would.

        This waits while other workers hold all that is needed, and raises TrialPruned if nothing
        is.
        """
        return self._own_params(trial.study, trial)

    def end_lease(self, trial: Trial | FrozenTrial) -> None:
        """Stop renewing a trial's lease, so that others take it over if it is still running."""
        if own := self._own.pop(trial_id(trial), None):
            own.ended.set()

    def config_of(self, trial: FrozenTrial) -> Config | None:
        """Return what a trial has run or claimed, or None if it has neither."""
        attrs = trial.system_attrs
        params = attrs.get(CLAIM, {}) | attrs.get("fixed_params", {}) | trial.params
        return self._to_config(params) if params.keys() >= self._space.keys() else None

    def _outcome(self, study: Study, trial: FrozenTrial) -> _Outcome[Config]:
        config = self.config_of(trial)
        if trial.state == TrialState.PRUNED:
            return _Outcome(config, dict.fromkeys(self._search_names, WORST), failed=False)
        if trial.state == TrialState.FAIL or config is None:
            return _Outcome(config, None, failed=RELEASED not in trial.system_attrs)
        scores = {}
        for name in self._search_names:
            score = self._fitness[name](trial) if self._fitness else trial.values[0]
            if score is None:
                return _Outcome(config, None, failed=False)
            score = WORST if math.isnan(score) else self._sign(study) * float(score)
            scores[name] = with_constraints(score, trial.constraints.values())
        return _Outcome(config, scores, failed=False)

    def _sign(self, study: Study) -> int:
        return -1 if not self._fitness and study.directions[0] == StudyDirection.MINIMIZE else 1

    def _replay(
        self, study: Study, trials: Sequence[FrozenTrial]
    ) -> dict[str, SearchState[Config]]:
        """Run each search on the scores of the finished trials."""
        with self._lock:
            known, sign = self._known_scores(study, trials), self._sign(study)
            fixed = fixed_params(study)
            if self._last and self._last[0] == (sign, fixed, known):
                return self._last[1]
            states = {}
            for name in self._search_names:
                if (name, sign) not in self._searches:
                    self._searches[name, sign] = self._new_search(sign)
                own_scores = {config: scores[name] for config, scores in known.items()}
                states[name] = self._run_search(self._searches[name, sign], own_scores, fixed)
            self._last = (sign, fixed, known), states
            return states

    def _run_search(
        self, search: Search[Config], scores: Mapping[Config, float], fixed: dict[str, Any]
    ) -> SearchState[Config]:
        if fixed.keys().isdisjoint(self._space):
            return search(scores)
        return search_with_fixed_values(
            search, lambda config: self._to_config(self.params_of(config) | fixed), scores
        )

    def _scores_of(self, study: Study, search: str) -> dict[Config, float]:
        with self._lock:
            known = self._known_scores(study, all_trials(study))
        return {config: scores[search] for config, scores in known.items()}

    def _known_scores(
        self, study: Study, trials: Sequence[FrozenTrial]
    ) -> dict[Config, dict[str, float]]:
        """Return, by configuration and search, the score of the first trial that settled it."""
        known: dict[Config, dict[str, float]] = {}
        failures: Counter[Config] = Counter()
        for trial in trials:
            if not trial.state.is_finished():
                continue
            # The times tell apart the trials of two studies that share this sampler.
            key = trial.number, trial.datetime_start, trial.datetime_complete
            if key not in self._outcomes:
                self._outcomes[key] = self._outcome(study, trial)
            config, scores, failed = self._outcomes[key]
            if config is None or config in known:
                continue
            if failed:
                failures[config] += 1
                if failures[config] >= MAX_FAILURES:
                    scores = dict.fromkeys(self._search_names, WORST)
            if scores is not None:
                known[config] = scores
        return known

    def before_trial(self, study: Study, trial: FrozenTrial) -> None:
        ended = hold_lease(study, trial, self._lease)
        self._own[trial_id(trial)] = _OwnTrial(study, threading.get_ident(), ended, {})
        record_process(study, trial)
        self._fallback.before_trial(study, trial)

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        if self._fitness is None and len(study.directions) > 1:
            raise ValueError("A study with several objectives needs `searches`.")
        # Optuna would refuse an objective whose distributions are not exactly those declared here.
        return {}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        """Claim a configuration, whose values `sample_independent` then hands out."""
        self._own_params(study, trial)
        return {}

    def _own_params(self, study: Study, trial: Trial | FrozenTrial) -> dict[str, Any]:
        own = self._own_trial(study, trial)
        if own is None:  # another process asked for it
            return self._claim_params(study, trial)
        if not own.params:
            own.params.update(self._claim_params(study, trial))
        return own.params

    def _claim_params(self, study: Study, trial: Trial | FrozenTrial) -> dict[str, Any]:
        """Claim a needed configuration, waiting while all of them are being run by others."""
        pause = 0.01
        while True:
            trials = all_trials(study)
            running = [other for other in trials if other.state == TrialState.RUNNING]
            if trials[trial.number].state.is_finished():
                raise TrialPruned("This trial's worker was taken for dead.")
            if (own := self.config_of(trials[trial.number])) is not None:
                return self.params_of(own)
            if LAPSED in trials[trial.number].system_attrs:
                raise TrialPruned("This trial's worker was taken for dead.")
            for other in running:
                if self._own_trial(study, other) is None:
                    self._take_over_if_dead(study, other)
            running = [other for other in running if LAPSED not in other.system_attrs]
            claims = [self.config_of(other) for other in running]
            first_in_line = running[claims.index(None)]
            # Under ask and tell, this thread may hold an earlier trial that has yet to sample.
            if first_in_line.number == trial.number or self._is_this_threads(study, first_in_line):
                free = self._free_config(study, trials, dict(zip(claims, running, strict=True)))
                if free is not None:
                    set_system_attr(study, first_in_line, CLAIM, self.params_of(free))
                    if first_in_line.number == trial.number:
                        return self.params_of(free)
                    continue
            time.sleep(pause)
            pause = min(2 * pause, self._lease / 12, 0.5)

    def _take_over_if_dead(self, study: Study, trial: FrozenTrial) -> None:
        """Free the configuration of a worker that is gone, or has been silent for a lease."""
        if worker_runs(trial) is False:
            fail_dead_trial(study, trial)
        elif self._watch.is_silent(trial):
            if self.fails_silent_trials or process_seems_gone(trial):
                fail_dead_trial(study, trial)
            else:
                let_lapse(study, trial)

    def _own_trial(self, study: Study, trial: Trial | FrozenTrial) -> _OwnTrial | None:
        """Return this process's hold on a trial. A copy in another storage can have the same id."""
        own = self._own.get(trial_id(trial))
        return own if own and share_storage(study, own.study) else None

    def _is_this_threads(self, study: Study, trial: FrozenTrial) -> bool:
        own = self._own_trial(study, trial)
        return own is not None and own.thread == threading.get_ident()

    def _free_config(
        self, study: Study, trials: Sequence[FrozenTrial], holders: Mapping[Any, FrozenTrial]
    ) -> Config | None:
        """Return a needed configuration that no running trial holds, or None if all are held."""
        needed = self._in_order(list(self._replay(study, trials).values()))
        if not needed:
            _stop(study)
            raise TrialPruned("The search has ended.")
        free = next((config for config in needed if config not in holders), None)
        if free is None and any(self._is_this_threads(study, holders[each]) for each in needed):
            raise TrialPruned("The search needs the results of trials that were asked for earlier.")
        return free

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        if param_name in self._space:
            value = self._own_params(study, trial)[param_name]
            return as_suggested(param_name, value, param_distribution)
        return self._fallback.sample_independent(study, trial, param_name, param_distribution)

    def after_trial(
        self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        self.end_lease(trial)
        self._fallback.after_trial(study, trial, state, values)
        # Stopping now spares an empty trial. The storage does not hold this one's result yet.
        trials = list(all_trials(study))
        ended = trials[trial.number] = copy.copy(trials[trial.number])
        ended.state, ended.values = state, values
        queued = any(other.state == TrialState.WAITING for other in trials)
        if not queued and not any(state.needed for state in self._replay(study, trials).values()):
            _stop(study)

    def reseed_rng(self) -> None:
        self._fallback.reseed_rng()


def _stop(study: Study) -> None:
    with suppress(RuntimeError):  # there is no loop to stop under ask and tell
        study.stop()
