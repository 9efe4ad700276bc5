"""Writes what a trial trained and measured into its attributes, and reads it back.

The system attributes are the record. The user attributes repeat its short parts for the dashboard
and the samplers. A trial that was added or completed from outside has no record, and is ignored.
"""

import math
import uuid
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial
from typing import Any

from optuna import Trial
from optuna.trial import FrozenTrial, TrialState

from ctxopt.evaluation.target import Target, TrialOutcomes
from ctxopt.ingredients.configuration import Configuration
from ctxopt.samplers.lease import DIED, RELEASED
from ctxopt.samplers.optuna_internals import set_system_attr
from ctxopt.study.definition import StudyDefinition
from ctxopt.study.storage import format_1
from ctxopt.study.storage.attributes import (
    fits,
    from_json,
    read_attribute,
    to_json,
    write_attribute,
)
from ctxopt.study.storage.measurement import Measurement, unpack_outcomes

_START, _MEASUREMENT = "ctxopt:start", "ctxopt:measurement"
_KILLS_WORKERS = "More than one worker died while it ran this, perhaps for lack of memory."


@dataclass(frozen=True, eq=False)
class EndedTrial:
    """A trial that ctxopt ran to its end."""

    key: str  # identifies it in MLflow
    runner_id: str | None  # of the `study run` whose worker ran it
    stage: str
    number: int  # within its stage's Optuna study
    params: dict[str, Any]
    configuration: Configuration
    ended: datetime


@dataclass(frozen=True, eq=False)
class TrialFailure(EndedTrial):
    """A trial whose configuration gave no usable vectors."""

    error: str


@dataclass(frozen=True, eq=False)
class TrialResult(EndedTrial):
    """A trial that was trained and scored."""

    measurement: Measurement

    @cached_property
    def outcomes(self) -> TrialOutcomes:
        """The outcome of each item of each benchmark."""
        return unpack_outcomes(self.measurement.packed_outcomes)

    def score(self, target: Target) -> float | None:
        """Return the score on all of a target's items but those of a test file."""
        return target.score(self.measurement.scores)

    def covered_items(self, target: Target) -> int:
        """Return for how many of a target's scored items the model has vectors of its own."""
        covered = self.measurement.covered
        return covered[target.name] if covered else target.items_with_outcomes(self.outcomes)

    def development_score(self, search: str) -> float | None:
        """Return the score that a search sees."""
        return self.measurement.development[search]

    def choosing_score(self, target: Target, fold: int | None) -> float | None:
        """Return the score by which a fold chooses, or without one that on all items."""
        return (
            self.score(target)
            if fold is None
            else self.development_score(target.search_names[fold])
        )


def write_start(trial: Trial, configuration: Configuration, runner_id: str) -> None:
    """Record what a trial is about to train."""
    start = {"key": uuid.uuid4().hex, "runner_id": runner_id, "configuration": configuration.text}
    set_system_attr(trial.study, trial, _START, start)
    trial.set_user_attr("contexts", configuration.contexts_text)
    if configuration.own_settings:
        trial.set_user_attr("training", configuration.own_settings)


def write_error(trial: Trial, message: str) -> None:
    """Record why a trial's configuration gave no vectors."""
    trial.set_user_attr("error", message)


def write_measurement(trial: Trial, measurement: Measurement) -> None:
    """Record a trial's measurement. The system attribute comes last, and vouches for the rest."""
    shown: dict[str, Any] = {"pairs": measurement.pairs, "seconds": measurement.seconds}
    shown |= measurement.development
    if fits(measurement.scores):
        shown["scores"] = measurement.scores
    if measurement.copy_of:
        shown["copy of"] = measurement.copy_of
    for key, value in shown.items():
        trial.set_user_attr(key, value)
    set_attribute = partial(set_system_attr, trial.study, trial)
    write_attribute(set_attribute, _MEASUREMENT, to_json(measurement))


def optuna_values(measurement: Measurement, definition: StudyDefinition) -> list[float]:
    """Return a trial's value for each target.

    Optuna has no missing value for a complete trial. It takes minus infinity as the worst, and
    leaves that out of its plots.
    """
    scores = [target.score(measurement.scores) for target in definition.targets]
    return [-math.inf if score is None else score for score in scores]


def has_measurement(trial: FrozenTrial) -> bool:
    """Return whether a trial is complete, and ctxopt has recorded its scores."""
    is_recorded = _MEASUREMENT in trial.system_attrs or format_1.DETAILS in trial.system_attrs
    return trial.state == TrialState.COMPLETE and is_recorded


def search_fitness(search: str, trial: FrozenTrial) -> float | None:
    """Return a trial's score for the sampler: NaN if it is undefined, None if it has none.

    A trial of format 1 gives the -1 that it stored, so that its search goes on as it began.
    """
    if not has_measurement(trial):
        return None
    score = trial.user_attrs[search]
    return math.nan if score is None else float(score)


def read_trial(stage: str, trial: FrozenTrial, definition: StudyDefinition) -> EndedTrial | None:
    """Return what a finished trial holds, or None if it was interrupted or is not ours."""
    start = trial.system_attrs.get(_START)
    configuration: Configuration | None
    if start:
        key, runner_id = start["key"], start["runner_id"]
        configuration = definition.settings.configuration(start["configuration"])
    else:
        key, runner_id = f"{stage}/{trial.number}", None
        configuration = format_1.read_configuration(trial, definition)
    if configuration is None or trial.datetime_complete is None:
        return None
    common: dict[str, Any] = {
        "key": key,
        "runner_id": runner_id,
        "stage": stage,
        "number": trial.number,
        "params": trial.params,
        "configuration": configuration,
        "ended": trial.datetime_complete,
    }
    if "error" in trial.user_attrs:
        return TrialFailure(**common, error=trial.user_attrs["error"])
    if DIED in trial.system_attrs and RELEASED not in trial.system_attrs:
        return TrialFailure(**common, error=_KILLS_WORKERS)
    if not has_measurement(trial):
        return None
    if start:
        measurement = from_json(Measurement, read_attribute(trial.system_attrs, _MEASUREMENT))
    else:
        measurement = format_1.read_measurement(trial, definition)
    return TrialResult(**common, measurement=measurement)
