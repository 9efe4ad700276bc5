from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import optuna
import pytest
from optuna_dashboard import get_note, save_note

import ctxopt
from ctxopt.reporting import live_summary
from ctxopt.reporting.figures import best_trial_text
from ctxopt.study import procedures
from ctxopt.study.storage.connection import open_storage
from ctxopt.tracking import pacing
from ctxopt.tracking.mlflow_store import DEFAULT_TRACKING, open_client
from helpers import SMALL, finish, new_study, stored, summary


def test_the_users_part_of_the_dashboards_note_is_kept(odd):
    study = stored(odd).studies["search"]
    save_note(study, get_note(study) + "Ask about prep.")
    odd.sync()
    assert get_note(study).endswith("Ask about prep.")
    assert get_note(study).count("use obj+prep") == 1


def test_a_failure_of_the_dashboard_does_not_stop_a_study(planted, monkeypatch, caplog):
    monkeypatch.setattr("optuna_dashboard.save_note", Mock(side_effect=RuntimeError))
    assert new_study(planted, SMALL).run(workers=1, defer_tracking=True).finished
    assert "figures were not updated (RuntimeError)" in caplog.text


def test_a_budget_study_deleted_with_the_bin_is_cleared_from_mlflow(planted):
    study = new_study(planted, {"budget": "1h", "search.models": 2})
    study.sync()
    new_study(planted, SMALL | {"name": "other"}, storage="other.log")
    client = open_client(DEFAULT_TRACKING)
    with pytest.raises(ctxopt.CtxoptError, match="Unknown study 's'"):
        ctxopt.delete_study("s", storage="other.log")  # where it never was
    assert client.get_experiment_by_name("s")

    optuna.delete_study(study_name="s", storage=open_storage("journal.log"))
    assert optuna.get_all_study_names(open_storage("journal.log")) == []
    ctxopt.delete_study("s", storage="journal.log")
    assert client.get_experiment_by_name("s") is None
    assert list(Path("mlruns").rglob("report.html"))  # the study might only have moved
    with pytest.raises(ctxopt.CtxoptError, match="Unknown study 's'"):
        ctxopt.delete_study("s", storage="journal.log")


def test_a_live_answer_is_the_full_analysiss_and_resamples_nothing_twice(planted, monkeypatch):
    study = new_study(planted, SMALL | {"training.epochs": 3})
    watched = stored(study)
    summaries = live_summary.LiveSummaries(watched.definition)
    with watched.running("a run"):
        for trials in (2, 6):
            expected = finish(study, trials).results[0].answer
            assert summaries.of(watched.snapshot()).result.results[0].answer == expected
        monkeypatch.setattr(procedures, "resampled_scores", Mock(side_effect=AssertionError))
        assert summaries.of(watched.snapshot()).status.is_running


def test_an_answer_below_the_best_trial_is_explained(odd):
    seen = summary(odd)
    (target,), (result,) = seen.definition.targets, seen.result.results
    best = stored(odd).studies["search"].best_value
    assert f"{best:.3f} on all items, and is the answer" in best_trial_text(seen, target)
    lower = replace(result.answer, configuration="obj", score=best - 0.01)
    seen.result = replace(seen.result, results=[replace(result, answer=lower)])
    expected = f"{best:.3f} on all items, and the answer {best - 0.01:.3f}. The highest of many"
    assert expected in best_trial_text(seen, target)


def test_a_pause_follows_processor_time_but_not_that_of_the_first_refresh(monkeypatch):
    clock = SimpleNamespace(wall=0.0, processor=0.0)
    clock.monotonic, clock.thread_time = lambda: clock.wall, lambda: clock.processor
    monkeypatch.setattr(pacing, "time", clock)
    pace = pacing.Pace(share=0.125, shortest=1, longest=5)

    def pause_after(processor_seconds):
        with pace.working():
            clock.processor += processor_seconds
            clock.wall += 100
        ended = clock.wall
        while not pace.is_due():
            clock.wall += 1
        return clock.wall - ended

    assert [pause_after(seconds) for seconds in (3, 0.25, 0, 3)] == [1, 2, 1, 5]
