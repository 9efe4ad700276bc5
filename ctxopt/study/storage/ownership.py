"""Says which Optuna studies in a storage are ctxopt's, and creates and deletes only those.

Each of ours has an owner attribute with its study's uid. It is a user attribute, since the
dashboard's Rename copies those and drops the system attributes. Names prove nothing: a study and
its helpers can be renamed apart, and someone else's study can have any name.
"""

import logging
import time
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import count
from typing import Any

import optuna
from optuna.exceptions import DuplicatedStudyError, ExperimentalWarning
from optuna.storages import BaseStorage
from optuna.study import StudyDirection
from optuna.trial import TrialState

from ctxopt.errors import CtxoptError
from ctxopt.study.definition import HELPER_STAGES, SEARCH
from ctxopt.study.storage.attributes import read_attribute

FORMAT = 3  # of all that a study stores
OWNER = "ctxopt:owner"
BLUEPRINT = "ctxopt:blueprint"  # the system attribute in which format 1 had its definition
DEFINITION = "ctxopt:definition"
_MARKING_SECONDS = 1.0  # for another process to mark an Optuna study that it has just created
_METRIC_NAMES = "study:metric_names"  # Optuna's own

_log = logging.getLogger("ctxopt")


@dataclass(frozen=True)
class Owner:
    """The ctxopt study that an Optuna study is a part of."""

    uid: str
    stage: str
    study: str  # its name when this part was made
    format: int = FORMAT


class Catalogue:
    """The Optuna studies of a storage at one moment. A storage of None has none."""

    def __init__(self, storage: BaseStorage | None) -> None:
        studies = storage.get_all_studies() if storage else []
        self._studies = {study.study_name: study for study in studies}
        self.owners: dict[str, Owner] = {}
        for name, study in self._studies.items():
            owner = _read_owner(name, study.user_attrs, study.system_attrs)
            if owner:
                self.owners[name] = owner

    def names(self) -> list[str]:
        """Return the names of ctxopt's studies, without their helper studies."""
        return [name for name, owner in self.owners.items() if owner.stage == SEARCH]

    def owner(self, name: str) -> Owner:
        """Return the owner attribute of one of our Optuna studies."""
        return self.owners[name]

    def user_attributes(self, name: str) -> Mapping[str, Any]:
        """Return the user attributes of an Optuna study."""
        return self._studies[name].user_attrs

    def main_study(self, name: str) -> str | None:
        """Return the study that an Optuna study is or belongs to, or None if it is none of ours."""
        if name in self.names():
            return name
        return next((main for main in self.names() if name in self.helpers(main).values()), None)

    def has_copy(self, name: str) -> bool:
        """Return whether `optuna.copy_study` has made another study with this one's uid."""
        uid = self.owners[name].uid
        return any(self.owners[other].uid == uid for other in self.names() if other != name)

    def tracking_uri(self, name: str) -> str | None:
        """Return the MLflow store that a study was created with, if that can still be read."""
        try:
            study = self._studies[name]
            if DEFINITION in study.user_attrs:
                definition = read_attribute(study.user_attrs, DEFINITION)
            else:
                definition = study.system_attrs[BLUEPRINT]
            uri: str | None = definition["tracking_uri"]
        except (KeyError, TypeError):
            return None
        return uri

    def helpers(self, name: str) -> dict[str, str]:
        """Return the names of a study's helper studies that exist, by stage."""
        found = self._unmarked_helpers(name) if self.owners[name].format == 1 else {}
        for other, owner in self.owners.items():
            if owner.uid == self.owners[name].uid and owner.stage != SEARCH:
                found.setdefault(owner.stage, other)
        return {stage: found[stage] for stage in HELPER_STAGES if stage in found}

    def orphans(self, name: str) -> list[str]:
        """Return the helper studies that a deleted study of this name has left behind."""
        living = {self.owners[study].uid for study in self.names()}
        return [
            helper
            for helper, owner in self.owners.items()
            if owner.uid not in living and name in (owner.study, helper)
        ]

    def parts_to_delete(self, name: str) -> list[str]:
        """Return the Optuna studies that deleting a study removes, its main study last."""
        if name in self.names():
            shared = self.has_copy(name)
            return [name] if shared else [*self.helpers(name).values(), name]
        if name in self._studies and name not in self.orphans(name):
            raise CtxoptError(f"{self._describe(name)}, so it is left alone.")
        return self.orphans(name)

    def check_name_is_free(self, name: str) -> None:
        """Refuse a name that an Optuna study has."""
        if name in self.names():
            raise CtxoptError(
                f"A study named {name!r} is already in this storage. Resume it with "
                "`ctxopt study run`, remove it with `ctxopt study delete`, or choose another name."
            )
        if name in self._studies and name not in self.orphans(name):
            raise CtxoptError(f"{self._describe(name)}. Choose another name.")

    def _describe(self, name: str) -> str:
        if name not in self.owners:
            return f"The Optuna study {name!r} was not made by ctxopt"
        owner = self.owners[name]
        main = next(study for study in self.names() if self.owners[study].uid == owner.uid)
        return f"The Optuna study {name!r} holds the {owner.stage} of the study {main!r}"

    def _unmarked_helpers(self, name: str) -> dict[str, str]:
        """Return the helpers of format 1, which are known by their names and their targets."""
        targets = self._studies[name].system_attrs.get(_METRIC_NAMES)
        found = {}
        for stage in HELPER_STAGES:
            helper = self._studies.get(f"{name}-{stage}")
            if helper is None or helper.study_name in self.owners:
                continue
            if targets and helper.system_attrs.get(_METRIC_NAMES) == targets:
                found[stage] = helper.study_name
        return found


def _read_owner(
    name: str, user_attrs: Mapping[str, Any], system_attrs: Mapping[str, Any]
) -> Owner | None:
    if OWNER in user_attrs:
        stored = user_attrs[OWNER]
        return Owner(stored["uid"], stored["stage"], stored["study"], stored["format"])
    if BLUEPRINT in system_attrs:
        blueprint = system_attrs[BLUEPRINT]
        return Owner(blueprint.get("uid", ""), SEARCH, name, blueprint.get("format", 1))
    return None


def warn_if_running(storage: BaseStorage, name: str, parts: Sequence[str]) -> None:
    """Say so if the Optuna studies that are about to be deleted have running trials."""
    ids = map(storage.get_study_id_from_name, parts)
    if running := sum(storage.get_n_trials(each, TrialState.RUNNING) for each in ids):
        _log.warning(
            "The study %r is running, unless its workers were killed: %d of its trials had not "
            "ended. Each worker stops after its present trial, and stores nothing.",
            name,
            running,
        )


def set_owner(study: optuna.Study, owner: Owner) -> None:
    """Mark an Optuna study as a part of one of ours."""
    study.set_user_attr(OWNER, asdict(owner))


def create_part(
    storage: BaseStorage, name: str, owner: Owner, targets: Sequence[str]
) -> optuna.Study:
    """Create an Optuna study of ours. Raises DuplicatedStudyError if the name is taken."""
    directions = [StudyDirection.MAXIMIZE] * len(targets)
    study = optuna.create_study(storage=storage, study_name=name, directions=directions)
    try:
        set_owner(study, owner)
    except BaseException:  # without the mark, we could never delete it
        optuna.delete_study(study_name=name, storage=storage)
        raise
    name_values(study, targets)
    return study


def create_helper(storage: BaseStorage, owner: Owner, targets: Sequence[str]) -> None:
    """Create a helper study as `NAME-STAGE`, with a number if another study has that name."""
    for number in count(1):
        name = f"{owner.study}-{owner.stage}" + (f"-{number}" if number > 1 else "")
        try:
            create_part(storage, name, owner, targets)
            return
        except DuplicatedStudyError:
            time.sleep(_MARKING_SECONDS)
            if owner.stage in Catalogue(storage).helpers(owner.study):
                return  # another host has just made it


def name_values(study: optuna.Study, targets: Sequence[str]) -> None:
    """Name a study's objective values after the targets, for the dashboard."""
    with warnings.catch_warnings(action="ignore", category=ExperimentalWarning):
        study.set_metric_names(list(targets))
