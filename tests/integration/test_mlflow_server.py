"""Studies that log to an MLflow server over HTTP, which may be slow, silent or down."""

import json
import logging
import select
import socket
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

import numpy as np
import pytest
from urllib3 import HTTPConnectionPool
from urllib3.exceptions import ReadTimeoutError

import ctxopt
from ctxopt.reporting.sentences import answer_cards
from ctxopt.tracking.mlflow_settings import mlflow_settings
from helpers import assert_one_run_a_trial, finish, free_port, mlflow_runs, new_study

UPLOADS = "/slow.bin", "/model.safetensors"
TINY = {"search.bags": "obj", "evaluation.baselines": [], "training.epochs": 2}


def study_at(uri, data, keys):
    name = new_study(data, keys).name
    return ctxopt.load_study(name, storage="journal.log", tracking_uri=uri)


def warnings_in(caplog):
    return [each.getMessage() for each in caplog.records if each.levelno >= logging.WARNING]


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


@contextmanager
def relayed(server):
    """Yield a port that leads to a server, and an event that cuts the way while it is set."""
    is_down = threading.Event()

    class Relay(BaseRequestHandler):
        def handle(self):
            address = "127.0.0.1", urlsplit(server).port
            with suppress(OSError), socket.create_connection(address) as upstream:
                other = {self.request: upstream, upstream: self.request}
                while True:
                    end = select.select(list(other), [], [])[0][0]
                    if is_down.is_set() or not (data := end.recv(1 << 16)):
                        return
                    other[end].sendall(data)

    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        try:
            yield relay.server_address[1], is_down
        finally:
            relay.shutdown()


def test_the_report_an_export_and_a_model_come_back_from_the_server(
    server, planted, monkeypatch, caplog
):
    import mlflow

    study = study_at(server, planted, TINY | {"name": "files"})
    (card,) = answer_cards(finish(study))
    study.sync()
    study.export("model/", register="served")
    assert warnings_in(caplog) == []
    assert not Path("mlruns").exists()
    assert_one_run_a_trial(study, server)

    client, parent, _ = mlflow_runs("files", server)
    assert parent.info.artifact_uri.startswith("mlflow-artifacts:")
    Path("fetched").mkdir()
    client.download_artifacts(parent.info.run_id, "", "fetched")
    assert card.headline in Path("fetched/report.html").read_text()
    assert json.loads(Path("fetched/summary.json").read_text())["finished"]
    (copy,) = Path("fetched/vectors").rglob("model")
    saved = {file.name: file.read_bytes() for file in Path("model").iterdir()}
    assert {file.name: file.read_bytes() for file in copy.iterdir()} == saved

    monkeypatch.setenv("MLFLOW_TRACKING_URI", server)
    words = ["verb0", "noun1 verb2"]
    with mlflow_settings():
        served = mlflow.pyfunc.load_model("models:/served/1").predict(words)
    assert served.any() and np.allclose(served, ctxopt.load("model").encode(words), atol=1e-6)

    ctxopt.delete_study("files", storage="journal.log", tracking_uri=server)
    assert client.list_artifacts(parent.info.run_id) == []


def test_a_server_that_goes_down_costs_one_warning_and_sync_fills_the_gap(server, planted, caplog):
    keys = {"name": "outage", "search.bags": ["obj", "prep", "amod"], "sampler": "exhaustive"}
    with relayed(server) as (port, is_down):
        uri = f"http://me:hunter2@127.0.0.1:{port}"
        study = study_at(uri, planted, keys | {"evaluation.baselines": []})
        finish(study, max_trials=2)
        study.sync()
        assert study.run(workers=1, progress=lambda line, share: is_down.set()).finished
        (warning,) = warnings_in(caplog)
        assert "ctxopt study sync" in warning
        assert "hunter2" not in warning
        with pytest.raises(ctxopt.CtxoptError, match=r"MLflow at http://me:[*]+@"):
            study.sync()
        is_down.clear()
        assert 2 <= len(mlflow_runs(study.name, server)[2]) < study.result().trainings
        study.sync()
    assert_one_run_a_trial(study, server)


def test_an_export_to_a_slow_server_is_uploaded_once_and_kept(server, planted, monkeypatch, caplog):
    study = study_at(server, planted, TINY | {"name": "slow"})
    finish(study)
    with monkeypatch.context() as patch:
        sent = delay_answers(patch, lambda path: 300 if path.endswith(UPLOADS) else 11)
        study.export("slow.bin", register="slow")
    assert warnings_in(caplog) == []
    assert [sum(path.endswith(end) for path, _ in sent) for end in UPLOADS] == [1, 1]
    client, parent, _ = mlflow_runs("slow", server)
    (copy,) = Path(client.download_artifacts(parent.info.run_id, "vectors", ".")).rglob("slow.bin")
    assert copy.read_bytes() == Path("slow.bin").read_bytes()


def test_a_silent_server_is_given_up_after_15_seconds(planted, monkeypatch, caplog):
    study = study_at(f"http://127.0.0.1:{free_port()}", planted, TINY)
    finish(study)
    sent = delay_answers(monkeypatch, lambda path: float("inf"))
    study.export("v.bin")
    assert "The study is unharmed" in caplog.text
    assert sum(seconds for _, seconds in sent) == 15
