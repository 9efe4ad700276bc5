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


def test_an_objective_that_changes_its_shape_between_runs_is_refused(planted):
    write("mine.py", "def score(vectors): return [0.5] * 40")
    study = new_study(planted, SMALL | {"objective": "mine.py:score", "targets": "all"})
    finish(study, max_trials=1)
    write("mine.py", "def score(vectors): return [0.5] * 400")
    with pytest.raises(ctxopt.CtxoptError, match="same names and number of scores"):
        finish(study)
