"""A run's limits hold for all its workers together, and its workers end with it."""

import os
import signal
import subprocess
from unittest.mock import Mock

import psutil
import pytest

from ctxopt.ingredients import sgns
from ctxopt.study.execution import pools
from ctxopt.study.execution.pools import DaskPool, LocalPool
from ctxopt.study.execution.worker import Job
from helpers import COMMAND, SMALL, new_study, wait_until


@pytest.fixture
def study(planted):
    return new_study(planted, SMALL)


def test_ctrl_c_while_the_workers_start_prints_no_traceback(study):
    arguments = ["study", "run", "s", "--storage=journal.log", "--workers=2", "--defer-tracking"]
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen([*COMMAND, *arguments], **options) as process:
        parent = psutil.Process(process.pid)
        wait_until(lambda: any("numpy" in str(each.memory_maps()) for each in workers_of(parent)))
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        errors = process.communicate(timeout=120)[1]
    assert "Stopped. Finished trials are kept" in errors
    assert "Traceback" not in errors


def workers_of(parent):
    return [each for each in parent.children() if "ctxopt.study.execution.worker" in each.cmdline()]


def test_a_worker_whose_job_never_comes_ends_quietly(monkeypatch, capfd):
    monkeypatch.setattr(pools, "to_json", Mock(side_effect=KeyboardInterrupt))
    pool = LocalPool(1)
    with pytest.raises(KeyboardInterrupt):
        pool.start([Job("journal.log", "s", "test")])
    assert pool.stop() == []
    assert capfd.readouterr().err == ""


def cluster_of_one_thread(**options):
    """Its worker is in this process, and so sees what a test has patched."""
    from distributed import LocalCluster

    return LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        **options,
    )


@pytest.fixture
def cluster():
    with cluster_of_one_thread() as cluster:
        yield cluster


def test_queued_dask_tasks_share_the_runs_timeout(study, cluster, monkeypatch):
    train = sgns.train

    def train_past_the_timeout(*arguments):
        wait_until(lambda: any(event.is_set() for event in [*events.values()]), seconds=60)
        return train(*arguments)

    events = cluster.scheduler.extensions["events"]._events
    monkeypatch.setattr(sgns, "train", train_past_the_timeout)
    result = study.run(dask=cluster.scheduler_address, workers=4, timeout=2, defer_tracking=True)
    assert result.trainings <= 1


def test_a_dask_task_that_is_started_again_keeps_its_count_of_trials(study, cluster, monkeypatch):
    from distributed import Reschedule

    train, trainings = sgns.train, []

    def lose_the_task_in_its_third_trial(*arguments):
        trainings.append(arguments)
        if len(trainings) == 3:
            raise Reschedule
        return train(*arguments)

    monkeypatch.setattr(sgns, "train", lose_the_task_in_its_third_trial)
    result = study.run(dask=cluster.scheduler_address, max_trials=3, defer_tracking=True)
    assert (len(trainings), result.trainings) == (4, 3)


def test_a_dask_task_ends_with_its_trial_when_the_parent_is_gone(study, cluster, monkeypatch):
    pool, train, worker = DaskPool(cluster.scheduler_address), sgns.train, cluster.workers[0]
    trainings = []

    def train_once_cancelled(*arguments):
        trainings.append(arguments)
        wait_until(lambda: {task.state for task in worker.state.executing} == {"cancelled"})
        return train(*arguments)

    monkeypatch.setattr(sgns, "train", train_once_cancelled)
    pool.start([Job("journal.log", "s", "test")])
    wait_until(lambda: trainings)
    pool._client.close()  # all that the scheduler sees of a killed parent
    wait_until(lambda: not worker.state.executing)
    assert study.result().trainings == 1


@pytest.mark.parametrize(("limit", "warns"), [("15 GB", True), (0, False)])
def test_a_corpus_near_dasks_memory_limit_is_warned_of(study, monkeypatch, caplog, limit, warns):
    monkeypatch.setattr(pools, "folder_bytes", lambda folder: 10**10)
    with cluster_of_one_thread(memory_limit=limit) as cluster:
        study.run(dask=cluster.scheduler_address, timeout=0, defer_tracking=True)
    assert ("--memory-limit 0" in caplog.text) == warns
