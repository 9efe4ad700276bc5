"""A budget study that is stopped by a real signal goes on at once, with the time that it had."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from optuna.trial import TrialState

from helpers import COMMAND, command, new_study, stored, wait_until, write

# A rerun that waited for the lease would spend all of the budget.
KEYS = {"budget": 900, "search.lease": 1000, "search.models": 2, "training.epochs": 2}
WAITS = """
import pathlib, time

def score(vectors):
    if pathlib.Path("wait").exists():
        pathlib.Path("waiting").touch()
        time.sleep(600)
    return [float(abs(vectors.matrix).mean())] * 40
"""


@pytest.mark.parametrize(
    ("number", "whole_group"),
    [(signal.SIGKILL, True), (signal.SIGKILL, False), (signal.SIGINT, True)],
    ids=["kill", "kill-the-parent", "ctrl-c"],
)
def test_a_rerun_does_not_wait_for_a_stopped_run(planted, number, whole_group):
    write("waits.py", WAITS)
    study = new_study(planted, KEYS | {"objective": "waits.py:score", "targets": "all"})
    run = ["study", "run", "s", "--storage=journal.log", "--defer-tracking", "--workers=1"]
    Path("wait").touch()
    with subprocess.Popen(
        [*COMMAND, *run], stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        wait_until(Path("waiting").exists)
        (os.killpg if whole_group else os.kill)(process.pid, number)
        stopped_log = process.stderr.read()
    Path("wait").unlink()

    def running():
        return stored(study).studies["search"].get_trials(states=[TrialState.RUNNING])

    if number == signal.SIGINT:
        assert not running()
    rerun = command(*run, timeout=150)
    assert "Traceback" not in stopped_log + rerun.stderr
    assert not running()
    result = study.result()
    assert (result.finished, result.trainings, result.failed) == (True, 2, {})
    assert not any("budget" in note for note in result.notes)
