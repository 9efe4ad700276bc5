"""The parameters of a run. All of a study's runs have the same ones, so that they can be compared.

MLflow's plots draw a missing parameter at the top of its axis, so none is left out. Only the
search's trials have values for what is searched. A baseline may have no such values, and a
baseline, a repeat or the parent run would count a trial's configuration again in a plot.
"""

import re
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from ctxopt.ingredients.configuration import Configuration
from ctxopt.search_space.blends import WHITEN
from ctxopt.search_space.space import POOL_ALL, SearchSpace
from ctxopt.study.definition import BASELINES, SEARCH, StudyDefinition
from ctxopt.study.storage.trial_result import EndedTrial, TrialResult

NOT_APPLICABLE, MIXED = "n/a", "mixed"


def run_parameters(definition: StudyDefinition, trial: EndedTrial) -> dict[str, str]:
    """Return the parameters of a trial's run."""
    params = _training_parameters(definition, trial.configuration)
    if isinstance(trial, TrialResult) and trial.measurement.dim:
        params["dim"] = trial.measurement.dim
    if trial.stage == SEARCH:
        params |= definition.space.logged_parameters(trial.params)
    else:
        params |= _outside_the_search(definition.space)
    params |= study_parameters(definition) | {"source": trial_source(definition, trial)}
    return _as_texts(params)


def parent_parameters(definition: StudyDefinition, answers: Sequence[EndedTrial]) -> dict[str, str]:
    """Return the parameters of a finished study's parent run: the settings of its answers."""
    each = [run_parameters(definition, trial) for trial in answers]
    shared = {key: _shared_value([params[key] for params in each]) for key in each[0]}
    return _as_texts(shared | _outside_the_search(definition.space) | {"source": "answer"})


def study_parameters(definition: StudyDefinition) -> dict[str, str]:
    """Return the parameters that are the same in every run."""
    return {"space": definition.settings.space, "sampler": definition.space.sampler_name}


def trial_source(definition: StudyDefinition, trial: EndedTrial) -> str:
    """Return the baseline that a trial trained, or else its stage."""
    if trial.stage != BASELINES:
        own = definition.searched_baselines
        return next((name for name in own if own[name] == trial.configuration), trial.stage)
    names = (name for name, each in definition.baselines.items() if trial.configuration in each)
    return next(names, POOL_ALL)


def _outside_the_search(space: SearchSpace) -> dict[str, Any]:
    names = [*space.logged_parameters(dict.fromkeys(space.choices))]
    return dict.fromkeys([*names, WHITEN] if space.blends else names, NOT_APPLICABLE)


def _training_parameters(
    definition: StudyDefinition, configuration: Configuration
) -> dict[str, Any]:
    """Return a configuration's settings. A blend has its models' total `dim`, and their means."""
    settings = definition.settings
    models = [model.parameters(settings) for model in configuration.ingredients]
    usual = settings.training.model_dump() | {"unit": settings.reading.unit}
    params = {}
    for key in usual:
        values = [model[key] for model in models if key in model]
        params[key] = _shared_value(values or [NOT_APPLICABLE])
    params["dim"] = configuration.width(settings) or 0
    params["models"] = len(models)
    whiten = configuration.post_processing.whiten
    params[WHITEN] = -1 if whiten is None else whiten  # 0 centres the vectors
    return params


def _shared_value(values: list[Any]) -> Any:
    if len(set(values)) == 1:
        return values[0]
    if all(isinstance(value, int | float) for value in values):
        return float(f"{fmean(values):.3g}")
    return MIXED


def _as_texts(params: dict[str, Any]) -> dict[str, str]:
    return {
        re.sub(r"[^\w. -]", ".", key): "none" if value is None else str(value)
        for key, value in params.items()
    }
