"""A lack of space, made with a limit on a file's size, gives one message and loses nothing."""

import logging
import re
import resource
from contextlib import contextmanager
from pathlib import Path

import pytest

import ctxopt
from ctxopt.progress import no_progress
from ctxopt.study.export import ExportRequest, build_export
from ctxopt.tracking.mlflow_store import DEFAULT_TRACKING
from ctxopt.tracking.tracker import Tracker
from helpers import (
    QUICK,
    SMALL,
    assert_one_run_a_trial,
    command,
    finish,
    mlflow_runs,
    new_study,
    scores_by_configuration,
    stored,
    write,
)


@contextmanager
def files_limited_to(size):
    """Limit this process, and those that it starts."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        with pytest.MonkeyPatch.context() as patch:  # Python would keep a cut-off .pyc file
            patch.setattr("sys.dont_write_bytecode", True)
            patch.setenv("PYTHONDONTWRITEBYTECODE", "1")
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture(scope="module")
def undisturbed(planted, tmp_path_factory):
    study = new_study(planted, SMALL, str(tmp_path_factory.mktemp("undisturbed") / "journal.log"))
    finish(study)
    return scores_by_configuration(study)


@pytest.mark.parametrize("kind", ["corpus", "arcs"])
def test_at_the_corpus_or_its_index(planted, undisturbed, tmp_path, monkeypatch, kind):
    study = new_study(planted, SMALL)
    monkeypatch.setenv("CTXOPT_CACHE", str(tmp_path / "cache"))
    if kind == "arcs":
        ctxopt.train(planted[0], "bow:1", QUICK | {"training.epochs": 1})
    message = rf"Cannot write {tmp_path}/cache/{kind}-\w+: File too large"
    with files_limited_to(50_000), pytest.raises(ctxopt.CtxoptError, match=message):
        study.run()
    assert not list(tmp_path.glob(f"cache/{kind}-*/"))
    finish(study)
    assert scores_by_configuration(study) == undisturbed


def test_at_a_kept_model(planted, own_cache):
    keys = {"budget": "1h", "search.models": 2, "training.epochs": 2, "training.dim": 200}
    study = new_study(planted, keys)
    message = rf"Cannot write {own_cache}/model-\w+: "
    with files_limited_to(150_000), pytest.raises(ctxopt.CtxoptError, match=message):
        study.run(workers=1, defer_tracking=True)
    assert not list(own_cache.glob("model-*/"))
    assert finish(study).failed == {}
    undisturbed = new_study(planted, keys, "other.log")
    finish(undisturbed)
    assert scores_by_configuration(study) == scores_by_configuration(undisturbed)


@pytest.mark.parametrize("storage", ["journal.log", "optuna.db"])
def test_at_the_storage(planted, undisturbed, storage):
    study = new_study(planted, SMALL | {"search.lease": 1}, storage)
    with files_limited_to(Path(storage).stat().st_size + 20_000):
        failed = command(
            "study", "run", "s", "--storage", storage, "--workers=2", "--defer-tracking"
        )
    message, *more = [line for line in failed.stderr.splitlines() if "trainings done" not in line]
    assert not more, failed.stderr
    assert message.startswith("Error: ")
    assert storage in message
    assert not study.result().finished
    assert finish(study).failed == {}
    assert scores_by_configuration(study) == undisturbed


def test_at_a_new_storage(planted):
    new_study(planted, SMALL)  # which fills the cache
    with files_limited_to(20_000), pytest.raises(ctxopt.CtxoptError, match=r"new\.db"):
        new_study(planted, SMALL, "new.db")
    assert new_study(planted, SMALL, "new.db").result().trainings == 0


def warnings_in(caplog):
    return [each.getMessage() for each in caplog.records if each.levelno >= logging.WARNING]


@pytest.mark.parametrize(("full", "size"), [("mlflow.db", 500_000), ("report.html", 3_000_000)])
def test_at_mlflow(odd, planted, caplog, full, size):
    study = new_study(planted, {"search.bags": "obj", "evaluation.baselines": []})
    finish(study)
    with files_limited_to(size):
        assert study.run().finished
    (warning,) = warnings_in(caplog)
    assert re.search(rf"/{full}", warning)
    study.run()
    assert_one_run_a_trial(study)
    assert mlflow_runs("s")[1].info.status == "FINISHED"


def test_at_mlflows_copy_of_an_export(odd, caplog):
    vectors = write("v.bin", b"x" * 3_000_001)
    export = build_export(stored(odd).snapshot(), ExportRequest(), no_progress)
    with files_limited_to(3_000_000):
        Tracker(stored(odd), DEFAULT_TRACKING).log_export(vectors, export, export.as_studied, None)
    (warning,) = warnings_in(caplog)
    assert re.search(r"Cannot copy v.bin to \S+/artifacts: File too large", warning)


@pytest.mark.parametrize(("method", "name"), [("export", "v.bin"), ("report", "r.html")])
def test_at_an_export_or_a_report(planted, method, name):
    study = new_study(planted, SMALL)
    finish(study, max_trials=1)
    Path(name).write_text("an earlier one")
    before = set(Path().iterdir())
    message = f"Cannot write {name}: File too large"
    with files_limited_to(20_000), pytest.raises(ctxopt.CtxoptError, match=message):
        getattr(study, method)(name)
    assert (set(Path().iterdir()), Path(name).read_text()) == (before, "an earlier one")
