"""In MLflow, ctxopt touches only its own experiments and runs."""

from pathlib import Path
from urllib.parse import unquote

import pytest

import ctxopt
from ctxopt.tracking.mlflow_experiment import KEY_TAG, STUDY_TAG, study_runs
from ctxopt.tracking.mlflow_store import DEFAULT_TRACKING, open_client
from ctxopt.tracking.tracker import Tracker
from helpers import assert_one_run_a_trial, finish, mlflow_runs, new_study, stored

TINY = {"search.bags": "obj", "evaluation.baselines": [], "training.epochs": 1}


@pytest.fixture
def client():
    return open_client(DEFAULT_TRACKING)


@pytest.fixture
def study(planted):
    study = new_study(planted, TINY)
    finish(study)
    return study


def as_seen(client, experiment_id):
    experiment = client.get_experiment(experiment_id)
    runs = client.search_runs([experiment_id], run_view_type=3)  # the deleted ones too
    return vars(experiment), [run.to_dictionary() for run in runs]


@pytest.mark.parametrize("is_deleted", [False, True])
def test_someone_elses_experiment_of_the_same_name_is_left_as_it_is(client, study, is_deleted):
    theirs = client.create_experiment("s")
    client.create_run(theirs)
    if is_deleted:
        client.delete_experiment(theirs)
    before = as_seen(client, theirs)
    study.sync()
    _, parent, children = mlflow_runs("s (2)")
    assert len(children) == 1
    answer, _ = Tracker(stored(study), DEFAULT_TRACKING).routes()
    assert f"/{parent.info.experiment_id}/runs/{parent.info.run_id}" in answer
    ctxopt.delete_study("s", storage="journal.log")
    assert client.get_experiment(parent.info.experiment_id).lifecycle_stage == "deleted"
    assert as_seen(client, theirs) == before


def test_our_experiment_is_followed_when_renamed_and_not_restored_when_deleted(client, study):
    study.sync()
    ours = client.get_experiment_by_name("s").experiment_id
    client.rename_experiment(ours, "verbs")
    client.create_experiment("s")
    study.sync()
    assert len(mlflow_runs("verbs")[2]) == 1
    assert client.get_experiment_by_name("s (2)") is None

    client.delete_experiment(ours)
    before = as_seen(client, ours)
    assert Tracker(stored(study), DEFAULT_TRACKING).routes() is None
    study.sync()
    assert len(mlflow_runs("s (2)")[2]) == 1
    assert as_seen(client, ours) == before


def test_runs_that_0_2_put_into_a_users_experiment_are_kept_up_there(client, study):
    theirs = client.create_experiment("s")
    their_run = client.create_run(theirs).info.run_id
    client.create_run(theirs, tags={STUDY_TAG: stored(study).definition.uid, KEY_TAG: "study"})
    study.sync()
    assert len(client.search_runs([theirs])) == 3
    ctxopt.delete_study("s", storage="journal.log")
    assert [run.info.run_id for run in client.search_runs([theirs])] == [their_run]
    assert client.get_experiment(theirs).name == "s"


def test_artifacts_that_a_server_keeps_are_not_taken_for_moved_ones(client, study, caplog):
    tags = {STUDY_TAG: stored(study).definition.uid}
    made_by_server = client.create_experiment("s", "mlflow-artifacts:/7", tags)
    study.sync()
    assert client.get_experiment(made_by_server).artifact_location == "mlflow-artifacts:/7"
    assert mlflow_runs("s")[1].info.artifact_uri.startswith("mlflow-artifacts:/7/")
    assert_one_run_a_trial(study)
    assert "An MLflow server keeps this study's files" in caplog.text


def test_a_run_on_two_pages_is_not_its_own_duplicate(client, monkeypatch):
    experiment, search = client.create_experiment("paged"), client.search_runs

    def log(key):
        client.create_run(experiment, int(key), {STUDY_TAG: "uid", KEY_TAG: key})

    def search_while_another_host_logs(*arguments, page_token):
        page = search(*arguments, max_results=2, page_token=page_token)
        if page_token is None:
            log("4")  # the newest run comes first, so it pushes the others down
        return page

    for key in "123":
        log(key)
    monkeypatch.setattr(client, "search_runs", search_while_another_host_logs)
    assert sorted(study_runs(client, experiment, "uid")) == ["1", "2", "3"]
    assert len(search([experiment])) == 4


def test_postgres_takes_a_long_configuration_and_is_no_storage(planted, new_postgres_database):
    bags = {letter * 64: ["obj"] for letter in "abcd"}
    union = "+".join(bags)
    keys = {"contexts.bags": bags, "search.bags": "a" * 64, "evaluation.baselines": [union]}
    finish(new_study(planted, keys))
    ctxopt.load_study("s", storage="journal.log", tracking_uri=new_postgres_database).sync()
    children = mlflow_runs("s", new_postgres_database)[2]
    assert {run.data.tags["configuration"].split()[0] for run in children} == {"a" * 64, union}
    with pytest.raises(ctxopt.CtxoptError, match="not one of Optuna"):
        ctxopt.list_studies(storage=new_postgres_database)


def test_any_workspace_path_keeps_everything_inside_it(planted, workspace, monkeypatch):
    folder = workspace / "a%20b ?c {x} #é%"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for storage in (None, str(folder / "other%41?.db"), str(folder / "journal.log")):
        study = new_study(planted, TINY, storage)
        assert finish(study).finished
    study.sync()
    study.export("v.bin")
    artifacts = Path(unquote(mlflow_runs("s")[1].info.artifact_uri.removeprefix("file://")))
    assert artifacts.is_relative_to(folder / "mlruns")
    assert {path.name for path in artifacts.rglob("*.*")} >= {"report.html", "v.bin"}
    assert (folder / "other%41?.db").is_file()
    assert list(workspace.iterdir()) == [folder]
