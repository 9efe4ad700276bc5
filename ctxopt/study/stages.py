"""Decides what a study trains next.

The fixed baselines come first, so that a study has a safe answer early. Then come the search, the
baselines that depend on it, and the fresh seeds. Each step follows from the stored results of those
before it, so every worker finds the same one.

This is the only module that runs the samplers. It stores what they decide, for all others to read.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from optuna import Study, Trial
from optuna.trial import FrozenTrial

from ctxopt.evaluation.target import Target
from ctxopt.ingredients.configuration import Configuration
from ctxopt.samplers import GridSampler
from ctxopt.samplers.claiming import ClaimingSampler
from ctxopt.search_space.sampling import make_sampler
from ctxopt.study.analysis import analyse
from ctxopt.study.baselines import baselines_to_train, reseeds_to_train, separate_baselines
from ctxopt.study.definition import BASELINES, RESEEDS, SEARCH
from ctxopt.study.procedures import penalty
from ctxopt.study.storage.search_record import SearchRecord, as_ranges
from ctxopt.study.storage.stored_study import StoredStudy
from ctxopt.study.storage.trial_result import has_measurement, search_fitness

_LIST_PARAMETER = "configuration"
_ENDED_EARLY = "The budget ran out before the last trials, so the study chose among the others."


@dataclass(frozen=True)
class Stage:
    """An Optuna study with work left, and the sampler that hands that work out."""

    name: str
    study: Study
    sampler: ClaimingSampler[Any]
    # Returns the configuration of a trial that was asked for, or None if it has nothing to train.
    suggest: Callable[[Trial], Configuration | None]


class Stages:
    """The stages of one study, as one process sees them."""

    def __init__(self, stored: StoredStudy) -> None:
        self._stored = stored
        self._last_written: dict[str, SearchRecord] | None = None

    def advance(self) -> Stage | None:
        """Store what has been decided, and return the first stage with work left.

        If there is none, the study has finished: store its result, and return None.
        """
        if self._stored.has_result():
            return None
        stage = self._first_stage_with_work()
        if stage is None:
            self._stored.write_result(analyse(self._stored.snapshot(), finished=True))
        else:
            stage.study.sampler = stage.sampler
            stage.sampler.fails_silent_trials = True  # TrialRunner survives that
        return stage

    def end_early(self) -> None:
        """Finish the study with the trials that it has, since its budget is spent."""
        if not self._stored.searches_have_ended():
            self._replay_and_store_searches(must_end=True)
        result = analyse(self._stored.snapshot(), finished=True)
        self._stored.write_result(replace(result, notes=[*result.notes, _ENDED_EARLY]))

    def _first_stage_with_work(self) -> Stage | None:
        definition = self._stored.definition
        if not self._stored.searches_have_ended():
            have_ended = self._replay_and_store_searches()
            if not have_ended:
                return self._list_stage(BASELINES, separate_baselines(definition)) or self._search
        stage = self._list_stage(BASELINES, baselines_to_train(self._stored.snapshot()))
        # The snapshot is read again, to hold every baseline that was just seen to be done.
        return stage or self._list_stage(RESEEDS, reseeds_to_train(self._stored.snapshot()))

    @cached_property
    def _search(self) -> Stage:
        """The search stage. Each search sees its own development half's score, and no other."""
        definition = self._stored.definition
        searches = {
            name: partial(self._fitness, target, fold)
            for target in definition.targets
            for fold, name in enumerate(target.search_names)
        }
        sampler = make_sampler(definition.space, searches)
        return Stage(SEARCH, self._stored.studies[SEARCH], sampler, definition.space.suggest)

    def _fitness(self, target: Target, fold: int, trial: FrozenTrial) -> float | None:
        """Return the score by which one fold's search ranks a trial."""
        score = search_fitness(target.search_names[fold], trial)
        space = self._stored.definition.space
        if score is None or not space.blends:
            return score
        return score - penalty(space, target, space.configuration(trial.params), fold)

    def _replay_and_store_searches(self, *, must_end: bool = False) -> bool:
        """Run the searches on the trials so far, and store them. Return whether all have ended."""
        study, sampler = self._search.study, self._search.sampler
        states = sampler.search_states(study)
        trials = [trial for trial in study.get_trials(deepcopy=False) if has_measurement(trial)]
        number_of = {sampler.config_of(trial): trial.number for trial in reversed(trials)}

        def numbers(configs: Sequence[Any]) -> list[tuple[int, int]]:
            return as_ranges(number_of[config] for config in configs if config in number_of)

        records = {}
        for name, state in states.items():
            pool = None
            if state.kept:
                pool = self._stored.definition.space.configuration(sampler.params_of(state.kept[0]))
            records[name] = SearchRecord(
                proposed=numbers(state.asked),
                kept=numbers(state.kept),
                pool=pool.text if pool else None,
                winner=None if state.best is None else number_of[state.best],
                waiting_for=0 if must_end else len(state.needed),
            )
        if records != self._last_written:
            self._stored.write_searches(records)
            self._last_written = records
        return not any(record.waiting_for for record in records.values())

    def _list_stage(self, name: str, configurations: Sequence[Configuration]) -> Stage | None:
        """Return a stage that trains each of some configurations once, or None if it has."""
        if not configurations:
            return None
        by_text = {configuration.text: configuration for configuration in configurations}
        sampler = GridSampler(
            {_LIST_PARAMETER: list(by_text)},
            searches={"list": _zero_if_measured},
            lease=self._stored.definition.settings.search.lease,
        )

        def suggest(trial: Trial) -> Configuration | None:
            # Not through suggest_categorical, whose choices could never change within a study.
            return by_text.get(sampler.claim(trial)[_LIST_PARAMETER])

        study = self._stored.studies[name]
        return None if sampler.is_finished(study) else Stage(name, study, sampler, suggest)


def _zero_if_measured(trial: FrozenTrial) -> float | None:
    """Return a dummy score that marks a trial's configuration as done, or None if it is not."""
    return 0.0 if has_measurement(trial) else None
