"""With time for all its work, an auto study ends the same however it is run."""

import os
import signal
import subprocess

import pytest

from helpers import COMMAND, new_study, scores_by_configuration, stored, wait_until

AUTO = {"budget": "1h", "search.models": 4, "training.epochs": 8, "search.lease": 3}


def outcome(study):
    (result,) = study.result().results
    return scores_by_configuration(study), result.fold_winners, result.answer.configuration


def run_in_a_worker(study):
    """Workers give BLAS one thread. With more, as in this process, it rounds otherwise."""
    study.run(workers=1, defer_tracking=True)


@pytest.fixture(scope="module")
def undisturbed(planted, tmp_path_factory):
    study = new_study(planted, AUTO, str(tmp_path_factory.mktemp("auto") / "journal.log"))
    run_in_a_worker(study)
    return outcome(study)


def test_a_kill_loses_no_finished_model(planted, undisturbed, own_cache):
    def kept_models():
        return {file: file.stat().st_mtime_ns for file in own_cache.glob("model-*/record.json")}

    study = new_study(planted, AUTO)
    watched = stored(study)
    arguments = ["study", "run", "s", "--storage=journal.log", "--workers=2", "--defer-tracking"]
    with subprocess.Popen([*COMMAND, *arguments], start_new_session=True) as run:
        wait_until(lambda: len(watched.snapshot().trainings) >= 2)
        os.killpg(run.pid, signal.SIGKILL)
    before = {file: time for file, time in kept_models().items() if not file.parent.suffix}
    assert len(before) >= 2
    assert not study.result().finished
    run_in_a_worker(study)
    assert kept_models().items() >= before.items()
    assert outcome(study) == undisturbed


def test_on_dask_with_two_workers(planted, undisturbed, own_cache):
    from distributed import LocalCluster

    study = new_study(planted, AUTO | {"search.lease": 30})
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        assert study.run(dask=cluster.scheduler_address, defer_tracking=True).finished
    assert outcome(study) == undisturbed
