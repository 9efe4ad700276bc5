"""Saved views of a study's runs, and the addresses of MLflow's pages, relative to its server.

MLflow's own table of runs starts with the trials folded away, and with no column of scores.
"""

import json
from typing import TYPE_CHECKING

from ctxopt.study.definition import SEARCH, StudyDefinition
from ctxopt.tracking.mlflow_entries import score_key
from ctxopt.tracking.mlflow_experiment import STUDY_TAG

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Experiment

ALL_TRIALS, SEARCH_TRIALS = "ctxopt-trials", "ctxopt-search"
_FILTERS = {ALL_TRIALS: "tags.stage LIKE '%'", SEARCH_TRIALS: f"tags.stage = '{SEARCH}'"}
_VIEW_TAG = "mlflow.sharedViewState.{}"
_NAME_COLUMN = "attributes.`Run Name`"
_MAX_SCORE_COLUMNS = 10


def save_views(client: "MlflowClient", experiment_id: str, definition: StudyDefinition) -> bool:
    """Give an experiment the views that it lacks, if we made it. Return whether we did."""
    tags = client.get_experiment(experiment_id).tags
    if tags.get(STUDY_TAG) != definition.uid:
        return False
    targets = definition.targets[:_MAX_SCORE_COLUMNS]
    scores = [f"metrics.`{score_key(target)}`" for target in targets]
    best_first = {
        "selectedColumns": [*scores, "tags.`answer`"],
        "columnWidths": {_NAME_COLUMN: 260} | dict.fromkeys(scores, 170),
        "orderByKey": scores[0],
        "orderByAsc": False,
    }
    for view, condition in _FILTERS.items():
        if (tag := _VIEW_TAG.format(view)) not in tags:
            state = json.dumps(best_first | {"searchFilter": condition})
            client.set_experiment_tag(experiment_id, tag, state)
    return True


def trials_route(experiment: "Experiment") -> str:
    """Return the address of the view of all trials, or without one that of the plain table."""
    has_view = _VIEW_TAG.format(ALL_TRIALS) in experiment.tags
    return runs_route(experiment.experiment_id, ALL_TRIALS if has_view else None)


def runs_route(experiment_id: str, view: str | None = None) -> str:
    """Return the address of an experiment's table of runs."""
    table = f"#/experiments/{experiment_id}/runs?workflowType=machine_learning"
    return f"{table}&viewStateShareKey={view}" if view else table


def run_route(experiment_id: str, run_id: str, tab: str = "") -> str:
    """Return the address of a run's page."""
    return f"#/experiments/{experiment_id}/runs/{run_id}{tab}?workflowType=machine_learning"
