"""What earlier releases stored still opens. Each folder of stored/ is a workspace of one format."""

import json
import lzma
import shutil
from importlib.metadata import version
from pathlib import Path

import pytest

import ctxopt
from ctxopt.study.blueprint import FORMAT
from ctxopt.study.record import BLUEPRINT
from ctxopt.study.settings import load_settings
from ctxopt.tracking.mlflow_store import DEFAULT_TRACKING, open_client
from helpers import finish, write

STORED = Path(__file__).with_name("stored")


@pytest.fixture(params=range(1, FORMAT + 1), autouse=True)
def stored_workspace(request, workspace):
    shutil.copytree(STORED / f"format-{request.param}", workspace, dirs_exist_ok=True)
    write("studies/optuna.db", lzma.decompress(Path("optuna.db.xz").read_bytes()))


def test_a_finished_study_gives_the_results_that_it_gave_then():
    now = ctxopt.load_study("finished").result().to_json()
    then = json.loads(Path("finished.json").read_text())
    assert (now["finished"], now["trainings"]) == (True, then["trainings"])
    assert now["notes"] == then["notes"]
    for found, stored in zip(now["results"], then["results"], strict=True):
        for key in ("target", "recommended", "fold_winners", "verdict"):
            assert found[key] == stored[key]
        for key in ("held_out", "baselines", "gain"):
            assert found[key] == pytest.approx(stored[key])
        assert found["interval"] == pytest.approx(stored["interval"], abs=0.02)


def test_its_views_can_be_rebuilt():
    study = ctxopt.load_study("finished")
    study.sync()
    client = open_client(DEFAULT_TRACKING)
    runs = client.search_runs([client.get_experiment_by_name("finished").experiment_id])
    assert len(runs) == len(study._record.runs()) + 1


def test_an_unfinished_study_resumes():
    study = ctxopt.load_study("unfinished")
    assert not study.result().finished
    result = finish(study)
    assert result.trainings == 4
    assert f"The trials come from ctxopt 0.1.0 and {version('ctxopt')}" in result.notes[-1]


def test_its_winner_is_exported_with_a_warning_and_much_the_same_score(monkeypatch):
    warnings = []
    monkeypatch.setattr("ctxopt.api.studies._log.warning", lambda *words: warnings.append(words))
    study = ctxopt.load_study("finished")
    stored = study.result().results[0].recommended_score
    assert study.export("again.bin") == pytest.approx(stored, abs=0.05)
    assert [release for _, release in warnings] == ["0.1.0"]


def test_its_study_file_and_vectors_load():
    assert load_settings(Path("finished.toml"), {}).training.dim == 8
    scores = {score.subset: score.score for score in ctxopt.evaluate("verbs.bin", "ratings.tsv")}
    stored = json.loads(Path("finished.json").read_text())["results"][0]
    assert scores["V"] == pytest.approx(stored["recommended_score"], abs=1e-3)


def test_a_later_format_is_refused_in_words():
    record = ctxopt.load_study("finished")._record
    later = record.blueprint.to_json() | {"format": FORMAT + 1}
    record.storage.set_study_system_attr(record.study_id, BLUEPRINT, later)
    with pytest.raises(ctxopt.CtxoptError, match="Upgrade"):
        ctxopt.load_study("finished")
