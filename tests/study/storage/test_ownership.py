"""A study survives what the dashboard and Optuna let users do, and touches nothing of theirs."""

import json
from dataclasses import replace
from urllib.request import Request, urlopen

import optuna
import pytest
from optuna.trial import TrialState
from playwright.sync_api import expect

import ctxopt
from ctxopt.api.printing import study_list_table
from ctxopt.ingredients import sgns
from ctxopt.study.storage.connection import DEFAULT_STORAGE, open_storage
from ctxopt.study.storage.ownership import DEFINITION
from ctxopt.tracking.dashboard_app import DashboardApp
from ctxopt.tracking.servers import dashboard_server
from helpers import (
    SMALL,
    assert_one_run_a_trial,
    finish,
    free_port,
    mlflow_runs,
    new_study,
    stored,
    summary,
)


class Dashboard:
    """The real dashboard's server, asked as its pages ask it."""

    def __init__(self, address, storage):
        self.address, self._storage = address, storage

    def rename(self, name, new_name):
        self._call("POST", f"studies/{self._id(name)}/rename", {"study_name": new_name})

    def delete(self, name):
        self._call("DELETE", f"studies/{self._id(name)}", {})

    def complete(self, trial, value):
        self._call(
            "POST", f"trials/{trial._trial_id}/tell", {"state": "Complete", "values": [value]}
        )

    def _id(self, name):
        return self._storage.get_study_id_from_name(name)

    def _call(self, method, path, body):
        data, headers = json.dumps(body).encode(), {"Content-Type": "application/json"}
        urlopen(Request(f"{self.address}/api/{path}", data, headers, method=method)).close()


@pytest.fixture
def dashboard():
    storage = open_storage(DEFAULT_STORAGE)._backend  # uncached, as `optuna-dashboard` opens it
    with dashboard_server(DashboardApp(lambda: storage), free_port()) as address:
        yield Dashboard(address, storage)


@pytest.fixture
def study(planted):
    return new_study(planted, SMALL | {"evaluation.reseeds": 1}, storage=None)


@pytest.fixture(scope="module")
def undisturbed(planted, tmp_path_factory):
    journal = str(tmp_path_factory.mktemp("undisturbed") / "journal.log")
    return finish(new_study(planted, SMALL | {"evaluation.reseeds": 1}, journal)).results


def optuna_names():
    return sorted(optuna.get_all_study_names(DEFAULT_STORAGE))


def test_a_study_renamed_in_the_browser_keeps_its_result_and_its_runs(study, dashboard, page):
    result = finish(study)
    study.sync()
    runs = {run.info.run_id for run in mlflow_runs("s")[2]}
    page.goto(dashboard.address)
    card = page.locator(".MuiCard-root").filter(has=page.get_by_text("1. s", exact=True))
    card.get_by_label("rename study").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("verbs")
    page.wait_for_timeout(3000)  # the dialog takes its text only after a pause in typing
    with page.expect_response("**/rename"):
        page.get_by_role("dialog").get_by_role("button", name="Rename").click()
    expect(page.get_by_text(". verbs")).to_be_visible()

    assert ctxopt.list_studies() == ["verbs"]
    renamed = ctxopt.load_study("verbs")
    assert renamed.result() == replace(result, name="verbs")
    renamed.sync()
    assert {run.info.run_id for run in mlflow_runs("verbs")[2]} == runs
    assert stored(renamed).studies["search"].metric_names == ["V"]
    ctxopt.delete_study("verbs")
    assert optuna_names() == []


def test_a_paused_study_resumes_after_each_of_its_parts_is_renamed(study, dashboard, undisturbed):
    finish(study, max_trials=8)
    for old, new in {"s": "a", "s-baselines": "b", "s-reseeds": "c"}.items():
        dashboard.rename(old, new)
    assert finish(ctxopt.load_study("a")).results == undisturbed
    assert optuna_names() == ["a", "b", "c"]


def test_the_old_name_of_a_renamed_study_is_free(study, dashboard, planted):
    result = finish(study)
    dashboard.rename("s", "first")
    finish(new_study(planted, SMALL, storage=None))
    ctxopt.delete_study("s")
    assert optuna_names() == ["first", "s-baselines", "s-reseeds"]
    assert summary(ctxopt.load_study("first")).result.trainings == result.trainings


@pytest.mark.parametrize("helper", ["s-baselines", "s-reseeds"])
def test_a_finished_studys_result_outlives_a_helper(study, dashboard, helper):
    result = finish(study)
    dashboard.delete(helper)
    assert study.run() == result
    assert "were deleted from Optuna" in " ".join(summary(study).remarks())
    assert study_list_table(None).rows[0][:2] == ["s", "finished"]
    study.report("report.html")
    ctxopt.delete_study("s")
    assert optuna_names() == []


def test_an_unfinished_study_trains_a_deleted_helpers_trials_again(study, dashboard, undisturbed):
    finish(study, max_trials=9)
    assert summary(study).snapshot.trials_in("baselines")
    dashboard.delete("s-baselines")
    assert not study.result().finished
    assert finish(study).results == undisturbed


@pytest.mark.parametrize("then", ["create", "delete"])
def test_what_a_deleted_main_study_leaves_behind_is_cleared(study, dashboard, planted, then):
    finish(study)
    dashboard.delete("s")
    assert ctxopt.list_studies() == []
    with pytest.raises(ctxopt.CtxoptError, match="Unknown study 's'"):
        study.result()
    if then == "create":
        assert new_study(planted, SMALL, storage=None).result().trainings == 0
        assert optuna_names() == ["s", "s-baselines"]
    else:
        ctxopt.delete_study("s")
        assert optuna_names() == []


@pytest.mark.parametrize("part", ["s", "s-baselines"])
def test_a_run_stops_with_a_message_when_a_part_is_deleted(study, dashboard, monkeypatch, part):
    train = sgns.train

    def delete_and_train(*arguments):
        dashboard.delete(part)
        return train(*arguments)

    monkeypatch.setattr(sgns, "train", delete_and_train)
    with pytest.raises(ctxopt.CtxoptError, match=f"'{part}' was deleted or renamed during the run"):
        finish(study)


@pytest.mark.parametrize("trials_before", [0, 3])
def test_a_deleted_studys_run_writes_nothing_into_its_successor(
    study, planted, monkeypatch, caplog, trials_before
):
    finish(study, max_trials=trials_before)
    train, seen = sgns.train, []

    def successor_as_stored():
        parts = stored(ctxopt.load_study("s")).studies.values()
        return [(part.user_attrs, part.trials) for part in parts]

    def replace_the_study_and_train(*arguments):
        monkeypatch.setattr(sgns, "train", train)
        ctxopt.delete_study("s")
        successor = new_study(planted, SMALL | {"training.dim": 8}, storage=None)
        finish(successor, max_trials=trials_before)
        for part in stored(successor).studies.values():  # SQLite gives these the old trials' ids
            part.ask()
        seen.extend(successor_as_stored())
        return train(*arguments)

    monkeypatch.setattr(sgns, "train", replace_the_study_and_train)
    with pytest.raises(ctxopt.CtxoptError, match="was deleted or renamed during the run"):
        finish(study)
    assert successor_as_stored() == seen
    assert "The study 's' is running" in caplog.text
    with pytest.raises(ctxopt.CtxoptError, match="was deleted, and another has its name"):
        study.run()


@pytest.mark.parametrize("stage", ["search", "baselines"])
def test_a_trial_completed_from_outside_is_run_again(
    study, dashboard, undisturbed, monkeypatch, stage
):
    train, watched, completed = sgns.train, stored(study).studies[stage], []

    def complete_and_train(*arguments):
        running = watched.get_trials(states=[TrialState.RUNNING])
        if running and not completed:
            dashboard.complete(running[0], 0.99)
            completed.append(running[0])
        return train(*arguments)

    monkeypatch.setattr(sgns, "train", complete_and_train)
    assert finish(study).results == undisturbed
    assert completed
    study.sync()
    assert_one_run_a_trial(study)


def test_added_and_enqueued_trials_do_not_change_the_result(study, undisturbed):
    main = stored(study).studies["search"]
    choices = stored(study).definition.space.distributions
    params = dict.fromkeys(choices, True)
    main.add_trial(optuna.trial.create_trial(params=params, distributions=choices, value=0.99))
    main.add_trial(optuna.trial.create_trial(value=1.0))
    main.enqueue_trial(dict.fromkeys(choices, False))
    main.enqueue_trial(params | {"obj": "yes"})
    assert finish(study).results == undisturbed


def test_deleting_a_copy_leaves_the_original_whole(study):
    result = finish(study)
    same = {"from_storage": DEFAULT_STORAGE, "to_storage": DEFAULT_STORAGE}
    optuna.copy_study(from_study_name="s", to_study_name="copy", **same)
    assert ctxopt.load_study("copy").result() == replace(result, name="copy")
    ctxopt.delete_study("copy")
    assert optuna_names() == ["s", "s-baselines", "s-reseeds"]


def test_other_peoples_studies_are_left_alone(planted):
    for name in ("xgb", "xgb-baselines", "s-baselines"):
        optuna.create_study(study_name=name, storage=open_storage(DEFAULT_STORAGE))
    with pytest.raises(ctxopt.CtxoptError, match="'xgb' was not made by ctxopt"):
        ctxopt.delete_study("xgb")
    with pytest.raises(ctxopt.CtxoptError, match="'xgb' was not made by ctxopt"):
        new_study(planted, {"name": "xgb"}, storage=None)
    assert finish(new_study(planted, SMALL, storage=None)).finished
    with pytest.raises(ctxopt.CtxoptError, match="holds the baselines of the study 's'"):
        ctxopt.delete_study("s-baselines-2")
    ctxopt.delete_study("s")
    assert optuna_names() == ["s-baselines", "xgb", "xgb-baselines"]
    assert optuna.load_study(study_name="s-baselines", storage=DEFAULT_STORAGE).trials == []


def test_a_study_with_damaged_settings_is_listed_and_can_be_deleted(study):
    stored(study).studies["search"].set_user_attr(DEFINITION, "gone")
    assert study_list_table(None).rows[0][:2] == ["s", "unreadable"]
    ctxopt.delete_study("s")
    assert optuna_names() == []
