"""A study in Optuna's storage: the search, and the sibling studies that follow it."""

import warnings
from collections.abc import Sequence
from contextlib import suppress

import optuna
from optuna.exceptions import DuplicatedStudyError, ExperimentalWarning
from optuna.storages import BaseStorage
from optuna.trial import TrialState

from ctxopt.errors import CtxoptError, unknown
from ctxopt.study.blueprint import Blueprint
from ctxopt.study.recipe import Run
from ctxopt.study.settings import SIBLINGS
from ctxopt.study.storage import local_file, open_storage, redact, storage_errors

BLUEPRINT = "ctxopt:blueprint"
SEARCH = "search"
STAGES = (SEARCH, *SIBLINGS)


def _study_name(name: str, stage: str) -> str:
    return name if stage == SEARCH else f"{name}-{stage}"


def _existing_storage(url: str) -> BaseStorage | None:
    """Looking for a study must not create an empty storage."""
    path = local_file(url)
    return None if path and not path.exists() else open_storage(url)


def study_names(url: str) -> list[str]:
    storage = _existing_storage(url)
    studies = storage.get_all_studies() if storage else []
    return [study.study_name for study in studies if BLUEPRINT in study.system_attrs]


def check_name_is_free(url: str, name: str) -> None:
    storage = _existing_storage(url)
    taken = optuna.get_all_study_names(storage) if storage else []
    for stage in STAGES:
        if _study_name(name, stage) in taken:
            raise _taken(url, _study_name(name, stage))


def _taken(url: str, name: str) -> CtxoptError:
    return CtxoptError(
        f"A study named {name!r} is already in {redact(url, url)}. Resume it with "
        "`ctxopt study run`, remove it with `ctxopt study delete`, or choose another name."
    )


def delete_studies(url: str, name: str) -> None:
    """Delete a study and its siblings, also if its creation was cut short, but no one else's."""
    storage = _existing_storage(url)
    if storage is None or name not in optuna.get_all_study_names(storage):
        raise unknown("study", name, study_names(url), redact(url, url))
    if name not in study_names(url) and optuna.load_study(study_name=name, storage=storage).trials:
        raise CtxoptError(f"The Optuna study {name!r} was not made by ctxopt, so it is left alone.")
    for stage in reversed(STAGES):
        with suppress(KeyError):
            optuna.delete_study(study_name=_study_name(name, stage), storage=storage)


class Record:
    def __init__(self, url: str, name: str) -> None:
        self.url, self.name = url, name
        storage, stored = _existing_storage(url), None
        if storage:
            with storage_errors(url), suppress(KeyError):
                self.study_id = storage.get_study_id_from_name(name)
                stored = storage.get_study_system_attrs(self.study_id)[BLUEPRINT]
        if storage is None or stored is None:
            raise unknown("study", name, study_names(url), redact(url, url))
        self.storage = storage
        self.blueprint = Blueprint.from_json(stored)
        self.studies = {
            stage: optuna.load_study(study_name=_study_name(name, stage), storage=storage)
            for stage in _stages_of(self.blueprint)
        }

    @classmethod
    def create(cls, url: str, blueprint: Blueprint) -> "Record":
        """The blueprint is written last: a study without one was not created whole."""
        storage, name = open_storage(url), blueprint.settings.name
        targets = list(blueprint.target_subsets)
        for stage in _stages_of(blueprint):
            try:
                study = optuna.create_study(
                    storage=storage,
                    study_name=_study_name(name, stage),
                    directions=["maximize"] * len(targets),
                )
            except DuplicatedStudyError:
                raise _taken(url, _study_name(name, stage)) from None
            with warnings.catch_warnings(action="ignore", category=ExperimentalWarning):
                study.set_metric_names(targets)
        study_id = storage.get_study_id_from_name(name)
        storage.set_study_system_attr(study_id, BLUEPRINT, blueprint.to_json())
        return cls(url, name)

    def runs(self, stages: Sequence[str] = STAGES) -> list[Run]:
        return [run for run in self._ended(stages) if run.trial.state == TrialState.COMPLETE]

    def failures(self) -> list[Run]:
        """Return the trials that failed by their own fault, not those that were interrupted."""
        return [run for run in self._ended(STAGES) if "error" in run.trial.user_attrs]

    def _ended(self, stages: Sequence[str]) -> list[Run]:
        states = TrialState.COMPLETE, TrialState.FAIL
        return [
            Run(stage, trial)
            for stage, study in self.studies.items()
            if stage in stages
            for trial in study.get_trials(deepcopy=False, states=states)
        ]


def _stages_of(blueprint: Blueprint) -> list[str]:
    wanted = True, blueprint.baselines, blueprint.settings.evaluation.reseeds
    return [stage for stage, is_wanted in zip(STAGES, wanted, strict=True) if is_wanted]
