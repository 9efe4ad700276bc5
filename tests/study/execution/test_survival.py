"""No finished trial is lost or repeated, whatever happens to the workers."""

import errno
import multiprocessing
import os
import random
import shutil
import signal
import subprocess
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from unittest.mock import Mock

import pytest
from optuna.trial import TrialState

import ctxopt
from ctxopt.ingredients import sgns
from ctxopt.samplers.lease import CLAIM, WORKER
from ctxopt.samplers.process import Process
from ctxopt.study.execution.worker import Job, work
from ctxopt.study.storage.stored_study import StoredStudy
from helpers import (
    COMMAND,
    SMALL,
    finish,
    new_study,
    scores_by_configuration,
    stored,
    wait_until,
    write,
)

LARGE = {"targets": ["A", "V", "N"], "search.lease": 4}
# What a worker imports when it opens a database.
LATE_IMPORTS = [
    *("alembic.command", "optuna.storages._rdb.models", "psycopg"),
    *("sqlalchemy.dialects.postgresql", "sqlalchemy.dialects.sqlite"),
]


@pytest.fixture(scope="module")
def undisturbed(planted, tmp_path_factory):
    found = {}
    for name, settings in {"small": SMALL, "large": LARGE}.items():
        study = new_study(planted, settings, str(tmp_path_factory.mktemp(name) / "journal.log"))
        finish(study)
        found[name] = scores_by_configuration(study)
    return found


@pytest.mark.parametrize(
    "fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left"), ZeroDivisionError()]
)
def test_faults_do_not_count_against_a_configuration(planted, undisturbed, monkeypatch, fault):
    study = new_study(planted, SMALL)
    finish(study, max_trials=2)
    with monkeypatch.context() as patch:
        patch.setattr(sgns, "train", Mock(side_effect=fault))
        for _ in range(3):
            with pytest.raises(type(fault)):
                finish(study)
    finish(study)
    assert scores_by_configuration(study) == undisturbed["small"]


def test_a_worker_that_was_taken_for_dead_carries_on(planted, undisturbed, monkeypatch):
    study, train = new_study(planted, SMALL), sgns.train

    def train_and_be_failed(*arguments):
        monkeypatch.setattr(sgns, "train", train)
        stored(study).studies["baselines"].tell(0, state=TrialState.FAIL)
        return train(*arguments)

    monkeypatch.setattr(sgns, "train", train_and_be_failed)
    finish(study)
    assert scores_by_configuration(study) == undisturbed["small"]


def test_limits_a_deleted_cache_and_a_finished_study(planted, undisturbed, own_cache):
    study = new_study(planted, SMALL)
    assert study.run(timeout=0, workers=1, defer_tracking=True).trainings == 0
    assert study.run(max_trials=3, workers=2, defer_tracking=True).trainings == 3
    shutil.rmtree(own_cache)
    assert study.run(workers=2, defer_tracking=True).finished
    trials = len(stored(study).studies["search"].trials)
    study.run(defer_tracking=True)
    assert len(stored(study).studies["search"].trials) == trials
    assert scores_by_configuration(study) == undisturbed["small"]


@pytest.mark.parametrize("changed", [0, 1])
def test_a_changed_file_is_refused_by_name(planted, changed):
    copies = [write(path.name, path.read_text()) for path in planted]
    study = new_study(copies, SMALL)
    copies[changed].write_text(copies[changed].read_text().replace("verb1\t", "verb2\t"))
    with pytest.raises(ctxopt.CtxoptError, match=f"has changed .*{copies[changed].name}"):
        study.run()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_to_the_command_ends_its_workers_and_frees_their_trials(planted, number):
    study = new_study(planted, SMALL | {"training.epochs": 10**6, "evaluation.baselines": []})
    arguments = ["study", "run", "s", "--storage=journal.log", "--workers=2", "--defer-tracking"]
    search = stored(study).studies["search"]
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: sum("contexts" in trial.user_attrs for trial in search.trials) == 2)
        process.send_signal(number)
        errors = process.communicate(timeout=60)[1]  # returns when the workers have closed it too
    assert "Traceback" not in errors
    assert process.returncode != 0
    assert [trial.state for trial in search.trials] == [TrialState.FAIL] * 2
    assert study.result().failed == {}


@pytest.fixture(params=["sqlite:///optuna.db", "journal.log", "postgres"])
def storage(request):
    if request.param != "postgres":
        return request.param
    return os.environ.get("CTXOPT_TEST_POSTGRES") or pytest.skip("CTXOPT_TEST_POSTGRES is not set")


def is_on_a_third_try(worker, study):
    """Return whether a worker's configuration would be given up if this worker died too."""
    for stage in study.studies.values():
        attrs = [trial.system_attrs for trial in stage.trials if CLAIM in trial.system_attrs]
        for number, last in enumerate(attrs):
            earlier = sum(each[CLAIM] == last[CLAIM] for each in attrs[:number])
            if earlier >= 2 and Process(*last[WORKER]).pid == worker.pid:
                return True
    return False


def test_eight_workers_and_twenty_kills_end_like_one_undisturbed(planted, undisturbed, storage):
    study = new_study(planted, LARGE | {"name": uuid.uuid4().hex}, storage)
    draw, watched = random.Random(0), stored(study)
    search = watched.studies["search"]
    # Forked from a server that has done the imports, a worker is at work in a moment.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["ctxopt.study.execution.worker", *LATE_IMPORTS])

    def start():
        worker = context.Process(target=work, args=[Job(storage, study.name, "test")])
        worker.start()
        return worker

    workers = [start() for _ in range(8)]
    try:
        for kill in range(20):
            wait_until(lambda kill=kill: len(watched.snapshot().trials) > kill)
            time.sleep(draw.random() / 4)
            by_age = draw.sample(workers[:4], 4) + workers[4:]  # the older ones are at work
            victim = next(each for each in by_age if not is_on_a_third_try(each, watched))
            workers.remove(victim)
            assert victim.is_alive()
            victim.kill()
            workers.append(start())
        for worker in workers:
            worker.join(300)
        assert [worker.exitcode for worker in workers] == [0] * 8
    finally:
        for worker in workers:
            worker.kill()
    assert scores_by_configuration(study) == undisturbed["large"]
    assert len(search.get_trials(states=[TrialState.FAIL])) >= 5


def test_a_study_finishes_on_dask_though_a_worker_is_killed(planted, undisturbed):
    from distributed import Client, LocalCluster

    study = new_study(planted, LARGE)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, ThreadPoolExecutor() as pool:
        with Client(cluster) as client:
            victim = next(iter(client.run(os.getpid).values()))
        running = pool.submit(study.run, dask=cluster.scheduler_address, defer_tracking=True)
        watcher = stored(study)
        wait_until(lambda: len(watcher.snapshot().trials) >= 12 or running.done())
        assert not running.done()
        os.kill(victim, signal.SIGKILL)
        assert running.result(300).finished
    assert scores_by_configuration(study) == undisturbed["large"]


def test_a_trial_is_given_back_if_the_time_runs_out_during_its_claim(planted, undisturbed):
    study = new_study(planted, SMALL)
    work(Job("journal.log", "s", "test"), told_to_stop=Mock(side_effect=[False, True, True]))
    assert study.result().trainings == 0
    assert finish(study).failed == {}
    assert scores_by_configuration(study) == undisturbed["small"]


def test_a_run_that_loses_its_dask_scheduler_fails_aloud(planted):
    import dask
    from distributed import LocalCluster

    study = new_study(planted, LARGE)
    watcher = stored(study)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        ExitStack() as stack,
        LocalCluster(n_workers=1, **options) as cluster,
        ThreadPoolExecutor() as pool,
    ):
        running = pool.submit(study.run, dask=cluster.scheduler_address, defer_tracking=True)
        wait_until(lambda: watcher.snapshot().trainings)
        cluster.sync(cluster.scheduler.close)
        with pytest.raises(ctxopt.CtxoptError, match="scheduler was lost"):
            running.result(120)
        # As it closes, the cluster would call its scheduler for half a minute.
        stack.enter_context(dask.config.set({"distributed.comm.timeouts.connect": "0.5s"}))


def test_a_lease_ends_with_its_trial_even_if_the_storage_cannot_be_told(planted, monkeypatch):
    study, before = new_study(planted, SMALL), set(threading.enumerate())
    monkeypatch.setattr(sgns, "train", Mock(side_effect=OSError("the storage is down")))
    monkeypatch.setattr(StoredStudy, "check_still_there", Mock(side_effect=OSError))
    with pytest.raises(OSError, match="the storage is down"):
        finish(study)
    assert stored(study).studies["baselines"].trials[0].state == TrialState.RUNNING
    wait_until(lambda: set(threading.enumerate()) <= before, seconds=30)
