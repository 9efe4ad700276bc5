"""A new space or kind of context is one file and one table entry."""

import re
from pathlib import Path

import pytest

from ctxopt.contexts.kinds import KINDS
from ctxopt.search_space.spaces import SPACES
from helpers import ROOT, assert_one_run_a_trial, finish, mlflow_runs, new_study
from search_space.toy_context import parse_ahead
from search_space.toy_space import DistanceSpace


def test_a_toy_space_of_toy_contexts_runs_through_to_its_report(planted, monkeypatch):
    monkeypatch.setitem(KINDS, "ahead:", parse_ahead)
    monkeypatch.setitem(SPACES, "distances", DistanceSpace)
    study = new_study(planted, {"space": "distances"})
    result = finish(study).results[0]
    # The planted cue of a verb's object stands two tokens after it.
    assert (result.search_best, result.verdict) == ("ahead:2", "gain shown")
    assert study.export("toy.bin") == pytest.approx(result.answer.score)
    study.report("toy.html")
    page = Path("toy.html").read_text()
    assert "ahead:2" in page
    assert "Means by parameter" in page
    study.sync()
    assert_one_run_a_trial(study)
    logged = {run.data.params.get("distance") for run in mlflow_runs("s")[2]}
    assert logged >= {"1", "2", "3", "4"}


def test_nothing_outside_search_space_asks_which_space_it_has():
    question = re.compile(r"\.space\s*(==|!=|in |not in )|isinstance\([\w.]*space\b")
    files = [path for path in ROOT.glob("ctxopt/**/*.py") if path.parent.name != "search_space"]
    assert len(files) > 50
    assert [path.name for path in files if question.search(path.read_text())] == []
