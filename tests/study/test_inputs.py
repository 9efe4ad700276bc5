"""Inputs are checked once on each host."""

from unittest.mock import Mock

import pytest

import ctxopt
from ctxopt import cache
from ctxopt.study import inputs
from ctxopt.study.execution.worker import Job, work
from ctxopt.study.inputs import Inputs
from helpers import SMALL, finish, new_study, stored, write


@pytest.fixture
def study(planted):
    return new_study([write(path.name, path.read_text()) for path in planted], SMALL)


@pytest.fixture
def hashing(monkeypatch):
    """Counts the files that are hashed, and the cache entries that are verified."""
    counter = Mock(files=Mock(wraps=inputs.fingerprint), entries=Mock(wraps=cache._is_whole))
    monkeypatch.setattr(inputs, "fingerprint", counter.files)
    monkeypatch.setattr(cache, "_is_whole", counter.entries)
    return counter


def test_a_worker_trusts_its_own_hosts_check_alone(study, hashing, monkeypatch):
    check = Inputs.of_study(stored(study).definition).check()
    assert (hashing.files.call_count, hashing.entries.call_count) == (2, 2)
    job = Job("journal.log", "s", "test", max_trials=3, checks=[check])
    work(job)
    assert (hashing.files.call_count, hashing.entries.call_count) == (2, 2)
    monkeypatch.setattr("socket.gethostname", lambda: "another-host")
    work(job)
    assert (hashing.files.call_count, hashing.entries.call_count) == (4, 4)


def test_a_run_hands_the_check_of_its_creation_to_its_workers(study, hashing, monkeypatch):
    monkeypatch.setattr(
        "ctxopt.study.execution.pools.LocalPool.start", lambda pool, jobs: list(map(work, jobs))
    )
    assert study.run(workers=2, defer_tracking=True).finished
    assert (hashing.files.call_count, hashing.entries.call_count) == (0, 0)


@pytest.mark.parametrize("source", ["changing.py", "changing"])
def test_a_changed_objective_is_named(planted, workspace, monkeypatch, caplog, source):
    monkeypatch.syspath_prepend(workspace)
    write("changing.py", "def score(vectors): return 0.5")
    study = new_study(planted, SMALL | {"objective": f"{source}:score", "targets": "all"})
    finish(study, max_trials=1)
    assert "has changed" not in caplog.text
    write("changing.py", "def score(vectors): return 0.25")
    finish(study, max_trials=1)
    assert f"objective {source}:score has changed" in caplog.text


@pytest.mark.parametrize("count", [30, 400])
def test_an_objective_that_changes_its_shape_between_runs_is_refused(planted, count):
    write("mine.py", "def score(vectors): return [0.5] * 40")
    study = new_study(planted, SMALL | {"objective": "mine.py:score", "targets": "all"})
    finish(study, max_trials=1)
    write("mine.py", f"def score(vectors): return [0.5] * {count}")
    with pytest.raises(ctxopt.CtxoptError, match="same names and number of scores"):
        finish(study)


def test_the_workspace_can_be_the_corpus_and_later_files_do_not_join_it(planted, monkeypatch):
    monkeypatch.setenv("CTXOPT_CACHE", "cache")
    write("c.conllu", planted[0].read_text())
    write("mlruns/artifacts/report.html", "<p>")
    new_study((".", planted[1]), SMALL | {"name": "first"}, storage=None)
    study = new_study((".", planted[1]), SMALL)
    finish(study, max_trials=1)
    study.report("report.html")
    assert finish(study).finished
    assert [name for name, _ in stored(study).definition.corpus_files] == ["c.conllu"]


def test_an_objective_gets_a_copy_of_the_vectors_and_imports_its_neighbours(planted):
    write("sub/beside_it.py", "SCORE = 0.5")
    code = "import beside_it\ndef score(v):\n    v.matrix[:] = 1\n    return beside_it.SCORE"
    write("sub/mine.py", code)
    settings = {"objective": "sub/mine.py:score", "targets": "generated-ratings:V"}
    assert finish(new_study(planted, SMALL | settings)).results[0].held_out > 0.8


def test_an_objective_that_exits_is_named(planted):
    write("mine.py", "def score(vectors): raise SystemExit(0)")
    with pytest.raises(ctxopt.CtxoptError, match=r"mine.py:score failed: SystemExit"):
        new_study(planted, {"objective": "mine.py:score"})
