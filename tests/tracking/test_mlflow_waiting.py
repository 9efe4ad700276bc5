"""A slow MLflow server is waited for, and a silent one is not."""

import logging
import shutil
from pathlib import Path

import pytest
from urllib3 import HTTPConnectionPool
from urllib3.exceptions import ReadTimeoutError

import ctxopt
from ctxopt.tracking.servers import mlflow_server
from helpers import finish, free_port, new_study

UPLOADS = "/slow.bin", "/model.safetensors"


@pytest.fixture
def study_at(planted):
    finish(new_study(planted, {"search.bags": "obj", "evaluation.baselines": []}))
    return lambda uri: ctxopt.load_study("s", storage="journal.log", tracking_uri=uri)


def delay_answers(monkeypatch, seconds_for):
    """Time a request out at once if its answer would be late. Return each path and its timeout."""
    sent, send = [], HTTPConnectionPool._make_request

    def request(pool, connection, method, path, *, timeout, **options):
        sent.append((path, timeout.read_timeout))
        if timeout.read_timeout < seconds_for(path):
            raise ReadTimeoutError(pool, path, "Read timed out.")
        return send(pool, connection, method, path, timeout=timeout, **options)

    monkeypatch.setattr(HTTPConnectionPool, "_make_request", request)
    return sent


def test_an_export_to_a_slow_server_is_uploaded_once_and_kept(
    study_at, synced_workspace, monkeypatch, caplog
):
    database = shutil.copy(synced_workspace / "mlruns/mlflow.db", Path.cwd())
    sent = delay_answers(monkeypatch, lambda path: 300 if path.endswith(UPLOADS) else 11)
    with mlflow_server(f"sqlite:///{database}", free_port()) as uri:
        study_at(uri).export("slow.bin", register="verbs")
    assert [each.message for each in caplog.records if each.levelno >= logging.WARNING] == []
    assert [sum(path.endswith(end) for path, _ in sent) for end in UPLOADS] == [1, 1]
    (copy,) = Path("mlartifacts").rglob("slow.bin")
    assert copy.read_bytes() == Path("slow.bin").read_bytes()


def test_a_silent_server_is_given_up_after_15_seconds(study_at, monkeypatch, caplog):
    sent = delay_answers(monkeypatch, lambda path: float("inf"))
    study_at(f"http://127.0.0.1:{free_port()}").export("v.bin")
    assert "The study is unharmed" in caplog.text
    assert sum(seconds for _, seconds in sent) == 15
