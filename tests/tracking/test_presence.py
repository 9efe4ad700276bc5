"""Whether a study is running, as its storage and MLflow tell it."""

import subprocess
import sys
from types import SimpleNamespace

import optuna
import pytest

import ctxopt
from ctxopt.reporting.summary import Summary
from ctxopt.samplers.process import Process
from ctxopt.study.storage import presence
from ctxopt.study.storage.connection import open_storage
from ctxopt.study.storage.presence import RUN_PREFIX, RunWatch
from ctxopt.tracking.mlflow_store import DEFAULT_TRACKING
from ctxopt.tracking.parent_watch import ParentWatch
from ctxopt.tracking.tracker import Tracker
from helpers import SMALL, finish, mlflow_runs, new_study, snapshot, stored, summary, wait_until

ELSEWHERE = ["another host", 1, "another boot", "1"]


def run_at(time, process=ELSEWHERE, study="s"):
    return {f"{RUN_PREFIX}a": {"study": study, "process": list(process), "time": time}}


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=1000.0)
    clock.time = clock.monotonic = lambda: clock.now
    monkeypatch.setattr(presence, "time", clock)
    return clock


@pytest.mark.parametrize("storage", ["journal.log", "optuna.db", "PostgreSQL"])
def test_a_study_runs_until_its_last_run_has_ended(planted, request, storage):
    if storage == "PostgreSQL":
        storage = request.getfixturevalue("new_postgres_database")
    study = new_study(planted, SMALL, storage)
    assert snapshot(study).run_state == "not started"
    with stored(study).running("first"):
        with stored(study).running("second"):
            assert snapshot(study).run_state == "running"
        assert snapshot(study).run_state == "running"
    assert snapshot(study).run_state == "paused"


def test_a_run_keeps_renewing_its_record(monkeypatch):
    monkeypatch.setattr(presence, "BEAT_SECONDS", 0.01)
    written = []
    with presence.announced(lambda _, value: written.append(value), "s", "a"):
        wait_until(lambda: len(written) > 2)
    assert written[2]["time"] > written[0]["time"]
    assert written[-1] is None


def test_trials_without_a_record_of_their_run_make_a_paused_study(planted):
    study = new_study(planted, SMALL)
    finish(study, max_trials=1)
    stored(study).studies["search"].ask()
    text = summary(study).status.text(["--storage", "journal.log"])
    assert text.startswith("This study is paused")
    assert text.endswith("To resume it: ctxopt study run s --storage journal.log")


def test_a_run_on_another_host_is_dead_after_a_silence(clock):
    watch = RunWatch("s")
    assert watch.state(run_at(999)) == "running"
    clock.now += 5
    assert watch.state(run_at(999)) == "running"
    clock.now += 2
    assert watch.state(run_at(999)) == RunWatch("s").state(run_at(999)) == "paused"


@pytest.mark.parametrize("skew", [-3600, 3600])
def test_another_hosts_clock_does_not_matter_once_it_is_seen_to_move(clock, skew):
    watch = RunWatch("s")
    watch.state(run_at(clock.now + skew))
    clock.now += 2
    last = run_at(clock.now + skew)
    assert watch.state(last) == "running"
    clock.now += 8
    assert watch.state(last) == "paused"


def test_a_run_that_died_between_two_distant_looks_is_dead(clock):
    watch = RunWatch("s")
    watch.state(run_at(1000))
    clock.now += 600
    assert watch.state(run_at(1100)) == "paused"


def test_a_run_on_this_machine_is_judged_by_its_process(clock):
    here = Process.current()
    assert RunWatch("s").state(run_at(clock.now - 20, here)) == "running"
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    assert RunWatch("s").state(run_at(clock.now, here._replace(pid=ended.pid))) == "paused"


def test_a_renamed_study_does_not_take_the_run_along(clock):
    assert RunWatch("new").state(run_at(clock.now, study="old")) == "paused"


def test_mlflow_is_corrected_if_the_run_that_finished_a_study_never_logs_it(planted, monkeypatch):
    study = new_study(planted, SMALL | {"training.epochs": 1})
    study.sync()
    watch = ParentWatch("journal.log", DEFAULT_TRACKING)
    with stored(study).running("a run with --defer-tracking"):
        watch.look()
        finish(study)
    watch.look()
    assert mlflow_runs("s")[1].info.status == "RUNNING"
    monkeypatch.setattr("ctxopt.tracking.parent_watch.LOGGING_SECONDS", 0)
    watch.look()
    assert mlflow_runs("s")[1].info.status == "FINISHED"


def test_mlflow_is_corrected_after_a_kill_and_after_a_rename(planted, clock):
    study = new_study(planted, SMALL)
    finish(study, max_trials=1)
    opened, watch = stored(study), ParentWatch("journal.log", DEFAULT_TRACKING)
    opened.studies["search"].set_user_attr(*run_at(clock.now).popitem())
    Tracker(opened, DEFAULT_TRACKING).log_status(Summary(opened.snapshot()))
    watch.look()
    assert mlflow_runs("s")[1].info.status == "RUNNING"
    clock.now += 10
    watch.look()
    parent = mlflow_runs("s")[1].info
    assert parent.status == "SCHEDULED"
    assert parent.run_name.startswith("s (paused")

    storage = open_storage("journal.log")
    optuna.copy_study(
        from_study_name="s", to_study_name="new", from_storage=storage, to_storage=storage
    )
    optuna.delete_study(study_name="s", storage=storage)
    ParentWatch("journal.log", DEFAULT_TRACKING).look()  # which never saw the old name
    assert ctxopt.list_studies(storage="journal.log") == ["new"]
    assert "ctxopt study export new" in mlflow_runs("new")[1].data.tags["mlflow.note.content"]
