"""A call of ours leaves a Python caller's environment and loggers as they were."""

import logging
import os
import subprocess
import sys

import optuna
import pytest

import ctxopt
from helpers import finish, free_port, new_study

TINY = {"search.bags": "obj", "evaluation.baselines": []}
LIBRARIES = "mlflow", "mlflow.store.db", "alembic", "urllib3", "optuna"

FIRST_IMPORT = """
import alembic, logging, os, urllib3
from ctxopt import load_study

def state():
    loggers = map(logging.getLogger, ["sqlalchemy.engine", "alembic", "urllib3", "optuna"])
    return dict(os.environ), [(each.level, each.handlers[:], each.propagate) for each in loggers]

os.environ["KMP_DUPLICATE_LIB_OK"] = "True"  # as scikit-learn sets it for itself when imported
logging.getLogger("sqlalchemy.engine").setLevel(logging.ERROR)
before = state()
load_study("windows").sync()
assert state() == before
logging.getLogger("mlflow.tracking").info("The caller's own")
"""


def test_the_environment_and_the_levels_stay(odd, planted, monkeypatch, caplog):
    import mlflow  # noqa: F401, as a caller who uses it has

    def state():
        return dict(os.environ), [logging.getLogger(name).level for name in LIBRARIES]

    for name in [name for name in os.environ if name.startswith("MLFLOW_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("DO_NOT_TRACK", "true")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    for name in LIBRARIES:
        caplog.set_level(logging.INFO, name)
    before = state()
    study = new_study(planted, TINY, storage=None)
    study.run(workers=1)
    study.export("v.bin", register="verbs")
    with pytest.raises(ctxopt.CtxoptError):
        ctxopt.load_study("s", tracking_uri=f"http://127.0.0.1:{free_port()}").sync()
    ctxopt.delete_study("s")
    assert state() == before


def test_our_import_of_mlflow_leaves_them_too(odd):
    done = subprocess.run([sys.executable, "-c", FIRST_IMPORT], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    (line,) = done.stderr.splitlines()
    assert line.endswith("INFO mlflow.tracking: The caller's own")


def test_telemetry_is_off_for_our_calls_alone(odd, planted, monkeypatch):
    from mlflow import MlflowClient
    from mlflow.telemetry import track, utils

    events = []  # in place of the client that would send them
    monkeypatch.setattr(track, "_add_telemetry_record", lambda call, *_: events.append(call))
    monkeypatch.setattr(track, "_is_telemetry_disabled_for_event", lambda event: False)
    monkeypatch.setattr(utils, "_IS_IN_CI_ENV_OR_TESTING", False)
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "false")
    monkeypatch.delenv("DO_NOT_TRACK", raising=False)
    study = new_study(planted, TINY)
    study.run(workers=1)
    study.export("v.bin", register="verbs")
    ctxopt.delete_study("s", storage="journal.log")
    assert events == []
    MlflowClient(f"sqlite:///{os.getcwd()}/mlruns/mlflow.db").create_experiment("theirs")
    assert [call.__name__ for call in events] == ["create_experiment"]


def test_optuna_reports_the_callers_calls_and_not_ours(planted, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("optuna"), "handlers", [caplog.handler])
    caplog.set_level(logging.INFO, "optuna")
    finish(new_study(planted, TINY))
    optuna.create_study(study_name="theirs")
    said = [each.getMessage() for each in caplog.records if each.name.startswith("optuna")]
    assert said == ["A new study created in memory with name: theirs"]
