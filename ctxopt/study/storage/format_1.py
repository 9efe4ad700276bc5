"""Reads what ctxopt 0.1 and 0.2 stored. `study/opening.py` has the steps of the migration.

Optuna never changes a finished trial, so trials of format 1 are converted whenever they are read.
"""

from dataclasses import replace
from typing import Any

import optuna
from optuna.storages import BaseStorage
from optuna.trial import FrozenTrial

from ctxopt.ingredients.configuration import Configuration
from ctxopt.study.definition import SEARCH, StudyDefinition
from ctxopt.study.storage.attributes import write_attribute
from ctxopt.study.storage.measurement import (
    Measurement,
    development_scores,
    subset_scores,
    unpack_outcomes,
)
from ctxopt.study.storage.ownership import (
    BLUEPRINT,
    DEFINITION,
    FORMAT,
    Catalogue,
    set_owner,
)

DETAILS = "ctxopt:details"  # a trial's system attribute
_UNDEFINED = -1.0
_TRAINER_VERSIONS = {"0.1.0": 1, "0.2.0": 2}


def convert_definition(storage: BaseStorage, name: str) -> None:
    """Copy a study's definition to where format 2 has it, and mark the study and its helpers."""
    blueprint = _blueprint(storage, name)
    if blueprint is None:  # it was renamed after an interrupted migration had done this
        return
    main = optuna.load_study(study_name=name, storage=storage)
    write_attribute(main.set_user_attr, DEFINITION, _definition(blueprint))
    catalogue = Catalogue(storage)
    owner = catalogue.owner(name)
    for stage, helper in catalogue.helpers(name).items():
        study = optuna.load_study(study_name=helper, storage=storage)
        set_owner(study, replace(owner, stage=stage, format=FORMAT))
    set_owner(main, replace(owner, stage=SEARCH))


def turn_away_old_releases(storage: BaseStorage, name: str) -> None:
    """Make ctxopt 0.2 ask for an upgrade, before the study gets trials that it cannot read."""
    if _blueprint(storage, name):
        study_id = storage.get_study_id_from_name(name)
        storage.set_study_system_attr(study_id, BLUEPRINT, {"format": FORMAT})


def _blueprint(storage: BaseStorage, name: str) -> dict[str, Any] | None:
    attributes = storage.get_study_system_attrs(storage.get_study_id_from_name(name))
    blueprint: dict[str, Any] = attributes.get(BLUEPRINT, {})
    return blueprint if blueprint.get("format") == 1 else None


def _definition(blueprint: dict[str, Any]) -> dict[str, Any]:
    """Return the JSON of a StudyDefinition."""
    renamed = ("format", "bag_pairs", "baselines", "yardsticks")
    definition = {key: value for key, value in blueprint.items() if key not in renamed}
    definition["space_facts"] = {"bag_pairs": blueprint["bag_pairs"]}
    definition["splits"] = [
        {"method" if key == "split" else key: value for key, value in split.items()}
        for split in blueprint["yardsticks"]
    ]
    definition["target_subsets"] = {
        name: [subset] for name, subset in blueprint["target_subsets"].items()
    }
    reading = blueprint["settings"]["reading"] | {"lemmas": "corpus"}  # it used no dictionary
    reading |= {"tokenise": False, "version": 1}
    definition["settings"] = blueprint["settings"] | {"reading": reading}
    is_cbow = blueprint["settings"]["training"]["model"] == "cbow"
    definition["baseline_texts"] = {
        name: [_baseline_text(text, is_cbow) for text in texts]
        for name, texts in blueprint["baselines"].items()
    }
    return definition


def _baseline_text(contexts: str, is_cbow: bool) -> str:
    """Write out that a CBOW study trained its other baselines with skip-gram."""
    if is_cbow and not contexts.startswith(("window:", "bow:")):
        return f"{contexts} model=sgns"
    return contexts


def read_configuration(trial: FrozenTrial, definition: StudyDefinition) -> Configuration | None:
    """Return what a trial of format 1 trained, or None if it is no such trial."""
    if DETAILS not in trial.system_attrs and "error" not in trial.user_attrs:
        return None
    if "contexts" not in trial.user_attrs:
        return None
    contexts = definition.settings.configuration(trial.user_attrs["contexts"])
    return contexts.with_settings(trial.user_attrs.get("training", {}))


def read_measurement(trial: FrozenTrial, definition: StudyDefinition) -> Measurement:
    """Return the measurement of a complete trial of format 1."""
    attributes, details = trial.user_attrs, trial.system_attrs[DETAILS]
    packed = {benchmark: [text] for benchmark, text in details["outcomes"].items()}
    scores = attributes["scores"]
    development = {search: attributes[search] for search in definition.search_names}
    if any(_UNDEFINED in group.values() for group in (development, *scores.values())):
        # Only the outcomes tell an undefined score from a true -1.
        outcomes = unpack_outcomes(packed)
        scores = subset_scores(definition, outcomes)
        development = development_scores(definition, outcomes)
    return Measurement(
        scores=scores,
        development=development,
        packed_outcomes=packed,
        pairs=attributes["pairs"],
        seconds=attributes["seconds"],
        losses=details["losses"],
        updates=details["updates"],
        kernel=details["kernel"],
        trainer_version=_TRAINER_VERSIONS[details["versions"]["ctxopt"]],
        versions=details["versions"],
        copy_of=attributes.get("copy of"),
    )
