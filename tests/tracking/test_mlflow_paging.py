"""Every search in MLflow is read to its last page."""

import pytest

import ctxopt
from ctxopt.tracking.mlflow_store import DEFAULT_TRACKING
from ctxopt.tracking.tracker import Tracker
from helpers import mlflow_runs, stored


@pytest.fixture
def short_pages(monkeypatch):
    """Return a function after which a search's first page is empty, and each other has one row."""
    from mlflow import MlflowClient
    from mlflow.store.entities import PagedList

    def shorten(name):
        def paged(*arguments, page_token=None, search=getattr(MlflowClient, name), **options):  # noqa: B008
            if page_token is None:
                return PagedList([], "start")
            token = None if page_token == "start" else page_token
            return search(*arguments, **options | {"max_results": 1, "page_token": token})

        monkeypatch.setattr(MlflowClient, name, paged)

    return shorten


def test_a_renamed_experiment_is_found_and_all_follow_a_move(odd, workspace, short_pages):
    client, parent, _ = mlflow_runs(odd.name)
    client.rename_experiment(parent.info.experiment_id, "renamed")
    short_pages("search_experiments")
    odd.sync()
    assert client.get_experiment_by_name(odd.name) is None
    for name in ("renamed", "windows"):
        assert mlflow_runs(name)[1].info.artifact_uri.startswith(workspace.as_uri())


def test_the_parent_run_is_found_and_a_users_run_keeps_its_experiment(odd, short_pages):
    client, parent, _ = mlflow_runs(odd.name)
    client.create_run(parent.info.experiment_id)
    short_pages("search_runs")
    assert parent.info.run_id in Tracker(stored(odd), DEFAULT_TRACKING).routes()[0]
    ctxopt.delete_study(odd.name)
    assert client.get_run(parent.info.run_id).info.lifecycle_stage == "deleted"
    assert client.get_experiment(parent.info.experiment_id).lifecycle_stage == "active"
