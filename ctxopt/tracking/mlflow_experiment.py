"""Finds, creates and deletes a study's experiment in MLflow, and lists the study's runs in it.

An experiment or a run is a study's if it has the study's uid as a tag. Names prove nothing, and
what someone has deleted in MLflow stays deleted.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ctxopt.tracking.mlflow_store import (
    artifact_folder,
    database_file,
    is_server,
    open_client,
    relocate_artifacts,
)

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Experiment, Run
    from mlflow.store.entities import PagedList

STUDY_TAG = "ctxopt.study"  # the study's uid, on its runs and on an experiment that we made
KEY_TAG = "ctxopt.key"  # which trial a run is
_NAME_TAG = "ctxopt.name"  # the study's name when we last named the experiment
PARENT_KEY = "study"  # the KEY_TAG of the run that stands for the whole study
_OWN_FILES = ("study.toml", "summary.json", "report.html", "vectors")  # of that run

_log = logging.getLogger("ctxopt")
T = TypeVar("T")


class StudyIdentity(NamedTuple):
    """What a study's experiment is found by."""

    name: str
    uid: str
    has_copy: bool  # a copy shares the uid, and has an experiment of its own


def all_pages(
    search: "Callable[..., PagedList[T]]", *arguments: Any, **options: Any
) -> Iterator[T]:
    """Yield all that a search finds. A page can be short, or empty, and still not be the last."""
    token = None
    while True:
        page = search(*arguments, **options, page_token=token)
        yield from page
        token = page.token
        if not token:
            return


def find_experiment(client: "MlflowClient", study: StudyIdentity) -> "Experiment | None":
    """Return a study's experiment, or None if it has none."""
    tagged = list(all_pages(client.search_experiments, filter_string=_of_study(study.uid)))
    for experiment in tagged:
        if study.name in (experiment.name, experiment.tags.get(_NAME_TAG)):
            return experiment
    # Up to 0.2, a study logged its runs into any experiment of its name.
    named = client.get_experiment_by_name(study.name)
    is_active = named is not None and named.lifecycle_stage == "active"
    if named and is_active and _has_runs(client, named.experiment_id, _of_study(study.uid)):
        return named
    return tagged[0] if tagged and not study.has_copy else None


def open_experiment(client: "MlflowClient", uri: str, study: StudyIdentity, first_name: str) -> str:
    """Return the id of a study's experiment, which is created if there is none.

    A renamed study takes its experiment along, unless the user has renamed that too.
    """
    from mlflow import MlflowException

    follow_moved_workspace(client, uri)
    free_name = _free_name(client, study.name)  # first, so that two hosts at once choose the same
    experiment = find_experiment(client, study)
    if experiment is None:
        try:
            return _create_experiment(client, uri, free_name, study)
        except MlflowException:  # another host may have been quicker
            experiment = find_experiment(client, study)
            if experiment is None:
                raise
    last_name = experiment.tags.get(_NAME_TAG, first_name)
    has_our_name = re.fullmatch(rf"{re.escape(last_name)}( \(\d+\))?", experiment.name)
    if experiment.tags.get(STUDY_TAG) == study.uid and last_name != study.name and has_our_name:
        client.rename_experiment(experiment.experiment_id, free_name)
        client.set_experiment_tag(experiment.experiment_id, _NAME_TAG, study.name)
    return str(experiment.experiment_id)


def _free_name(client: "MlflowClient", name: str) -> str:
    """Return the name, with a number if an experiment has it. A deleted one keeps its name."""
    names = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(name for name in names if client.get_experiment_by_name(name) is None)


def _create_experiment(client: "MlflowClient", uri: str, name: str, study: StudyIdentity) -> str:
    database = database_file(uri)
    location = artifact_folder(database, study.uid).as_uri() if database else None
    tags = {
        STUDY_TAG: study.uid,
        _NAME_TAG: study.name,
        "mlflow.experimentKind": "custom_model_development",
    }
    return str(client.create_experiment(name, location, tags))


def follow_moved_workspace(client: "MlflowClient", uri: str) -> None:
    """Point every experiment at the artifacts beside its database, if we put them there.

    One that was made through a server has its artifacts where that server keeps them.
    """
    database = database_file(uri)
    if database is None:
        return
    is_ours = f"tags.`{STUDY_TAG}` LIKE '%'"
    for experiment in all_pages(client.search_experiments, filter_string=is_ours):
        uid = experiment.tags[STUDY_TAG]
        old, new = experiment.artifact_location, artifact_folder(database, uid).as_uri()
        if old != new and old.startswith("file:") and old.endswith(f"/artifacts/{uid}"):
            relocate_artifacts(database, experiment.experiment_id, old, new)


def _has_runs(client: "MlflowClient", experiment_id: str, condition: str = "") -> bool:
    return any(all_pages(client.search_runs, [experiment_id], condition, max_results=1))


def _of_study(uid: str) -> str:
    return f"tags.`{STUDY_TAG}` = '{uid}'"


def study_runs(client: "MlflowClient", experiment_id: str, uid: str) -> dict[str, "Run"]:
    """Return a study's runs by key. If two hosts logged one trial at once, delete the later run."""
    by_key: dict[str, dict[str, Run]] = defaultdict(dict)
    for run in all_pages(client.search_runs, [experiment_id], _of_study(uid)):
        # By id, since a row can stand on two pages while another host writes.
        if KEY_TAG in run.data.tags:
            by_key[run.data.tags[KEY_TAG]][run.info.run_id] = run
    earliest = {}
    for key, runs in by_key.items():
        in_order = sorted(runs.values(), key=lambda run: (run.info.start_time, run.info.run_id))
        earliest[key] = in_order[0]
        for duplicate in in_order[1:]:
            client.delete_run(duplicate.info.run_id)
    return earliest


def delete_runs(
    uri: str, name: str, uid: str, *, is_shared: bool, keeps_files: bool = False
) -> None:
    """Delete a study's files and runs, and its experiment too if we made it and it is then empty.

    MLflow only marks runs and experiments as deleted, and would still serve their files.
    """
    database = database_file(uri)
    if database and not database.exists():
        return
    client = open_client(uri)
    follow_moved_workspace(client, uri)  # or a copied workspace would delete the original's files
    experiment = find_experiment(client, StudyIdentity(name, uid, is_shared))
    if experiment is None:
        return
    experiment_id = experiment.experiment_id
    runs = study_runs(client, experiment_id, uid)
    for run in runs.values():
        client.delete_run(run.info.run_id)
    if experiment.tags.get(STUDY_TAG) == uid and not _has_runs(client, experiment_id):
        # A deleted experiment keeps its name taken.
        client.rename_experiment(experiment_id, f"{name} (deleted {experiment_id})")
        client.delete_experiment(experiment_id)
    if PARENT_KEY in runs and not keeps_files:
        _delete_own_files(uri, runs[PARENT_KEY])


def _delete_own_files(uri: str, parent: "Run") -> None:
    """Delete the files that we added to a parent run. A user's own are left to `mlflow gc`."""
    from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

    location = parent.info.artifact_uri
    if location.startswith("mlflow-artifacts:") and not is_server(uri):
        _log.warning("An MLflow server keeps this study's files. `mlflow gc` there removes them.")
        return
    files = get_artifact_repository(location, tracking_uri=uri)
    for file in files.list_artifacts(""):
        if file.path in _OWN_FILES:
            files.delete_artifacts(file.path)
