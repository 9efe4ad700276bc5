"""A study whose runs share only its storage and an MLflow server, as on separate hosts."""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import ctxopt
from ctxopt.reporting.sentences import answer_cards
from ctxopt.tracking.mlflow_description import DESCRIPTION_TAG
from helpers import (
    COMMAND,
    QUICK,
    assert_one_run_a_trial,
    mlflow_runs,
    scores_by_configuration,
    snapshot,
    ui,
)

# With time for all its work, a study of blends ends the same however it is run.
KEYS = QUICK | {"corpus": "generated.conllu", "benchmarks": "generated-ratings.tsv", "targets": "V"}
KEYS |= {"budget": "1h", "search.models": 3, "training.epochs": 8}
KEYS |= {"evaluation.baselines": ["word2vec", "bow:1"]}  # the second has a helper study
WORDS = ["verb0", "verb7", "noun3"]


class Host:
    """A workspace, a home and a cache that no other host has, and copies of some files."""

    def __init__(self, folder, files=()):
        self.workspace, self.home = Path(folder, "work").absolute(), Path(folder, "home").absolute()
        self.workspace.mkdir(parents=True)
        self.home.mkdir()
        for file in files:
            shutil.copy(file, self.workspace)
        self.variables = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "TMPDIR"], str(self.home))
        self.variables["CTXOPT_CACHE"] = str(self.home / "cache")

    def start(self, *arguments):
        variables = os.environ | self.variables
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(
            [*COMMAND, *arguments], cwd=self.workspace, env=variables, **options
        )

    @contextlib.contextmanager
    def entered(self):
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(self.workspace)
            for name, value in self.variables.items():
                patch.setenv(name, value)
            yield


def assert_all_succeed(*processes):
    printed = [process.communicate()[0] for process in processes]
    assert [process.returncode for process in processes] == [0] * len(processes), printed
    assert not re.search("Traceback|MLflow at", "".join(printed)), printed


@pytest.fixture(scope="module")
def on_one_host(planted, tmp_path_factory):
    """The study as one worker does it, and its answer's vectors."""
    host = Host(tmp_path_factory.mktemp("alone"), planted)
    with host.entered():
        storage = str(host.workspace / "journal.log")
        study = ctxopt.create_study(None, KEYS | {"name": "alone"}, storage=storage)
        study.run(workers=1, defer_tracking=True)
        return study, study.model().encode(WORDS)


@pytest.fixture(params=["journal", "postgres"])
def storage(request, workspace):
    if request.param == "journal":
        return str(workspace / "journal.log")
    return request.getfixturevalue("new_postgres_database")


def test_two_hosts_work_a_study_a_third_exports_it_and_a_fourth_shows_it(
    storage, server, planted, on_one_host, page, request
):
    alone, vectors = on_one_host
    name = request.node.callspec.id
    first, second, third = (Host(folder, planted) for folder in "abc")
    with first.entered():
        keys = KEYS | {"name": name}
        study = ctxopt.create_study(None, keys, storage=storage, tracking_uri=server)
    most = len(snapshot(alone).trials) - 2  # so neither can do it all
    run = ["study", "run", name, f"--storage={storage}", "--workers=1", f"--max-trials={most}"]
    assert_all_succeed(first.start(*run), second.start(*run))

    assert scores_by_configuration(study) == scores_by_configuration(alone)
    assert study.result().results == alone.result().results
    assert len({trial.runner_id for trial in snapshot(study).trials}) == 2
    assert_one_run_a_trial(study, server)
    _, parent, _ = mlflow_runs(name, server)
    assert (parent.info.run_name, parent.info.status) == (name, "FINISHED")

    (card,) = answer_cards(study.result())
    assert " & " in card.configuration
    command = re.search("`ctxopt (study export .*)`", parent.data.tags[DESCRIPTION_TAG])[1]
    assert_all_succeed(third.start(*shlex.split(command)))
    assert np.allclose(ctxopt.load(third.workspace / name).encode(WORDS), vectors, atol=1e-4)

    with Host("d").entered(), ui(f"--storage={storage}") as (dashboard, in_mlflow, _):
        page.goto(dashboard)
        expect(page.locator("#ctxopt-banner")).to_contain_text(card.headline)
        assert in_mlflow.startswith(server) and parent.info.run_id in in_mlflow
