"""Finds, creates and deletes a study's experiment in MLflow, and lists the study's runs in it."""

from collections import defaultdict
from typing import TYPE_CHECKING

from ctxopt.tracking.mlflow_store import (
    artifact_folder,
    database_file,
    open_client,
    relocate_artifacts,
)

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Experiment, Run

STUDY_TAG = "ctxopt.study"  # the study's uid, on its runs and on an experiment that we made
KEY_TAG = "ctxopt.key"  # which trial a run is
_NAME_TAG = "ctxopt.name"  # the name that we last gave the experiment


def open_experiment(
    client: "MlflowClient", uri: str, name: str, uid: str, *, first_name: str, is_shared: bool
) -> str:
    """Return the id of a study's experiment, which is created if there is none.

    A renamed study takes its experiment along, unless a copy of it shares its uid (`is_shared`).
    """
    from mlflow import MlflowException

    database = database_file(uri)
    experiment = client.get_experiment_by_name(name)
    if experiment is None and not is_shared:
        experiment = _find_by_uid(client, uid)
        # One that the user has renamed in MLflow keeps that name.
        if experiment and experiment.name == experiment.tags.get(_NAME_TAG, first_name):
            client.rename_experiment(experiment.experiment_id, name)
            client.set_experiment_tag(experiment.experiment_id, _NAME_TAG, name)
    if experiment is None:
        location = artifact_folder(database, uid).as_uri() if database else None
        tags = {
            STUDY_TAG: uid,
            _NAME_TAG: name,
            "mlflow.experimentKind": "custom_model_development",
        }
        try:
            return str(client.create_experiment(name, location, tags))
        except MlflowException:  # another host may have been quicker
            experiment = client.get_experiment_by_name(name)
            if experiment is None:
                raise
    if experiment.lifecycle_stage == "deleted":
        client.restore_experiment(experiment.experiment_id)
    if database and STUDY_TAG in experiment.tags:  # the workspace may have moved
        old = experiment.artifact_location
        new = artifact_folder(database, experiment.tags[STUDY_TAG]).as_uri()
        if old != new:
            relocate_artifacts(database, experiment.experiment_id, old, new)
    return str(experiment.experiment_id)


def _find_by_uid(client: "MlflowClient", uid: str) -> "Experiment | None":
    found = client.search_experiments(filter_string=_of_study(uid))
    return found[0] if found else None


def _of_study(uid: str) -> str:
    return f"tags.`{STUDY_TAG}` = '{uid}'"


def study_runs(client: "MlflowClient", experiment_id: str, uid: str) -> dict[str, "Run"]:
    """Return a study's runs by key. If two hosts logged one trial at once, delete the later run."""
    by_key: dict[str, dict[str, Run]] = defaultdict(dict)
    token = None
    while True:
        page = client.search_runs([experiment_id], _of_study(uid), page_token=token)
        for run in page:  # by id, since a row can stand on two pages while another host writes
            by_key[run.data.tags[KEY_TAG]][run.info.run_id] = run
        token = page.token
        if not token:
            break
    earliest = {}
    for key, runs in by_key.items():
        in_order = sorted(runs.values(), key=lambda run: (run.info.start_time, run.info.run_id))
        earliest[key] = in_order[0]
        for duplicate in in_order[1:]:
            client.delete_run(duplicate.info.run_id)
    return earliest


def delete_runs(uri: str, name: str, uid: str, *, is_shared: bool) -> None:
    """Mark a study's runs as deleted, and its experiment too if we made it and it is then empty."""
    database = database_file(uri)
    if database and not database.exists():
        return
    client = open_client(uri)
    experiment = client.get_experiment_by_name(name)
    if experiment is None and not is_shared:
        experiment = _find_by_uid(client, uid)
    if experiment is None or experiment.lifecycle_stage == "deleted":
        return
    experiment_id = experiment.experiment_id
    for run in study_runs(client, experiment_id, uid).values():
        client.delete_run(run.info.run_id)
    if STUDY_TAG in experiment.tags and not client.search_runs([experiment_id], max_results=1):
        # A deleted experiment keeps its name taken.
        client.rename_experiment(experiment_id, f"{name} (deleted {experiment_id})")
        client.delete_experiment(experiment_id)
