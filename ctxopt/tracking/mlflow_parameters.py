"""The parameters of a run. All of a study's runs have the same ones, so that they can be compared.

MLflow's plots draw a missing parameter at the top of its axis, and order an axis as text unless
every value is a number. So nothing is left out, and a number is 0 where it does not apply.
"""

import re
from statistics import fmean
from typing import Any

from ctxopt.ingredients.configuration import Configuration
from ctxopt.search_space.space import POOL_ALL
from ctxopt.study.definition import BASELINES, SEARCH, StudyDefinition
from ctxopt.study.storage.trial_result import EndedTrial, TrialResult


def run_parameters(definition: StudyDefinition, trial: EndedTrial) -> dict[str, str]:
    """Return the parameters of a trial's run."""
    space = definition.space
    own = trial.params if trial.stage == SEARCH else space.parameters_of(trial.configuration)
    params = _training_parameters(definition, trial.configuration)
    if isinstance(trial, TrialResult) and trial.measurement.dim:
        params["dim"] = trial.measurement.dim
    params |= space.logged_parameters(own)
    params |= study_parameters(definition) | {"source": _source(definition, trial)}
    return {re.sub(r"[^\w. -]", ".", key): _as_text(value) for key, value in params.items()}


def study_parameters(definition: StudyDefinition) -> dict[str, str]:
    """Return the parameters that are the same in every run."""
    return {"space": definition.settings.space, "sampler": definition.space.sampler_name}


def _source(definition: StudyDefinition, trial: EndedTrial) -> str:
    """Return the baseline that a trial trained, or else its stage."""
    if trial.stage != BASELINES:
        own = definition.searched_baselines
        return next((name for name in own if own[name] == trial.configuration), trial.stage)
    names = (name for name, each in definition.baselines.items() if trial.configuration in each)
    return next(names, POOL_ALL)


def _training_parameters(
    definition: StudyDefinition, configuration: Configuration
) -> dict[str, Any]:
    """Return a configuration's settings. A blend has its models' total `dim`, and their means."""
    settings = definition.settings
    models = [model.parameters(settings) for model in configuration.ingredients]
    usual = settings.training.model_dump() | {"unit": settings.reading.unit}
    params = {}
    for key, value in usual.items():
        values = [model[key] for model in models if key in model]
        params[key] = _shared_value(values or [0 if isinstance(value, int | float) else None])
    params["dim"] = configuration.width(settings) or 0
    params["models"] = len(models)
    whiten = configuration.post_processing.whiten
    params["whiten"] = -1 if whiten is None else whiten  # 0 centres the vectors
    return params


def _shared_value(values: list[Any]) -> Any:
    if len(set(values)) == 1:
        return values[0]
    if all(isinstance(value, int | float) for value in values):
        return float(f"{fmean(values):.3g}")
    return "mixed"


def _as_text(value: Any) -> str:
    return "none" if value is None else str(value)
