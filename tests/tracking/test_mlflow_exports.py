"""Exports in MLflow: their copies in the parent run, and registered models."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

import ctxopt
from ctxopt.tracking.mlflow_store import DEFAULT_TRACKING, open_client
from ctxopt.tracking.tracker import Tracker
from helpers import ROOT, finish, free_port, mlflow_runs, new_study, stored, wait_until

TWO_BAGS = {"search.bags": ["obj", "prep"], "evaluation.baselines": [], "targets": ["V", "all"]}
OTHER_SETTINGS = "epochs=20 negative=5 sample=0.0"


@pytest.fixture
def study(odd, planted):
    """A study beside a store that was copied, since making one takes seconds."""
    return new_study(planted, TWO_BAGS)


def files_of(name):
    folder = Path(mlflow_runs(name)[1].info.artifact_uri.removeprefix("file://"))
    return {str(path.relative_to(folder)): path for path in folder.rglob("*") if path.is_file()}


def test_each_export_is_kept_under_its_target_and_configuration(study):
    early = finish(study, max_trials=1).results[0].answer.full_configuration
    study.export("v.bin", "V")
    finish(study)
    study.export("v.bin", "V")
    answer = Path("v.bin").read_bytes()
    study.export("v.bin", "all", configuration="window:size=2 dim=8")

    files = files_of("s")
    records = {name: json.loads(files[name].read_text()) for name in files if ".json" in name}
    assert {
        (name.split("/")[1], facts["configuration"], facts["exported_as"], facts["dim"])
        for name, facts in records.items()
    } == {
        ("V", early, "provisional answer", 16),
        ("V", f"obj+prep dim=16 {OTHER_SETTINGS}", "answer", 16),
        ("all", f"window:size=2 dim=8 {OTHER_SETTINGS}", "named by the user", 8),
    }
    (copy,) = [
        name for name in files if name.startswith("vectors/V/obj+prep") and name.endswith("v.bin")
    ]
    assert files[copy].read_bytes() == answer


def test_deleting_a_study_in_a_copied_workspace_removes_its_own_files_alone(odd, synced_workspace):
    def reports(workspace):
        return len(list(workspace.glob("mlruns/artifacts/*/*/artifacts/report.html")))

    ctxopt.delete_study(odd.name)
    assert (reports(Path()), reports(synced_workspace)) == (1, 2)


def test_opening_one_study_mends_the_paths_of_all(odd, workspace):
    Tracker(stored(odd), DEFAULT_TRACKING).routes()
    assert files_of("windows")["report.html"].is_relative_to(workspace)


def test_a_registered_model_outlives_its_study_and_a_move_and_is_served(
    study, workspace, monkeypatch, caplog
):
    caplog.set_level("INFO", "ctxopt")
    finish(study)
    study.export("verbs.vec", "V", register="verbs")
    study.export("other.bin", "V", configuration="obj dim=4", register="verbs")
    assert "Registered models:/verbs/2" in caplog.text
    version = open_client(DEFAULT_TRACKING).get_model_version("verbs", 1)
    assert version.tags.items() >= {"study": "s", "dim": "16"}.items()
    row = study.model("V").text_vectors(["verb0"])[0].tolist()
    ctxopt.delete_study("s", storage="journal.log")

    moved = workspace / "moved"
    moved.mkdir()
    for folder in ("mlruns", "studies"):
        shutil.move(folder, moved)
    monkeypatch.chdir(moved)
    Tracker(stored(ctxopt.load_study("windows")), DEFAULT_TRACKING).routes()
    names = {path.name for path in moved.glob("mlruns/artifacts/models/*/artifacts/model/**/*")}
    assert {"MLmodel", "model.safetensors", "served_model.py"} <= names
    assert not any(name.endswith(".pkl") for name in names)

    # A package of this name that cannot be imported shows that the model needs none of ours.
    (moved / "ctxopt.py").write_text("raise ImportError")
    environment = os.environ | {
        "MLFLOW_TRACKING_URI": DEFAULT_TRACKING,
        "PYTHONPATH": str(moved),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    example = (ROOT / "docs/mlflow.md").read_text().split("```python\n")[1].split("```")[0]
    script = example.replace("city", "verb0") + "print(vectors.tolist(), vectors.dtype)"
    script += "; print(model.metadata.signature.outputs.inputs[0].shape)"
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.splitlines() == [f"{[row, [0.0] * 16]} float32", "(-1, 16)"]
    assert served("models:/verbs/1", ["Verb0", "", "nothing"], environment) == [
        row,
        [0] * 16,
        [0] * 16,
    ]


def served(model, words, environment):
    port, answers = free_port(), []
    flags = ["-m", model, "--env-manager=local", "--host=127.0.0.1", f"--port={port}"]
    body, headers = json.dumps({"inputs": words}).encode(), {"Content-Type": "application/json"}
    request = Request(f"http://127.0.0.1:{port}/invocations", body, headers)

    def has_answered():
        assert server.poll() is None
        with suppress(OSError), build_opener(ProxyHandler({})).open(request) as response:
            answers.append(json.load(response)["predictions"])
        return answers

    command = [sys.executable, "-m", "mlflow", "models", "serve", *flags]
    with subprocess.Popen(command, env=environment, start_new_session=True) as server:
        try:
            wait_until(has_answered)
        finally:
            os.killpg(server.pid, signal.SIGTERM)
    return answers[0]


@pytest.mark.parametrize("name", ["", "a/b", "a:1", "a@best", "..", "a ", "a" * 201])
def test_a_wrong_model_name_is_refused_before_training(planted, name):
    with pytest.raises(ctxopt.CtxoptError, match="cannot name a model"):
        new_study(planted, TWO_BAGS).export("v.bin", "V", register=name)


def test_a_failure_to_register_is_an_error_that_leaves_the_file(planted):
    new_study(planted, TWO_BAGS)
    Path("notes.db").write_text("no database")
    study = ctxopt.load_study("s", storage="journal.log", tracking_uri="sqlite:///notes.db")
    with pytest.raises(ctxopt.CtxoptError, match=r"v\.bin is saved, but no model is registered"):
        study.export("v.bin", configuration="obj", register="verbs")
    assert "verb0" in ctxopt.Vectors.load("v.bin")
