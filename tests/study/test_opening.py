"""What earlier releases stored still opens. The folders of stored/ are their workspaces."""

import csv
import io
import json
import lzma
import re
import shutil
from importlib.metadata import version
from itertools import count
from pathlib import Path
from unittest.mock import Mock

import optuna
import pytest
from optuna.storages import RDBStorage
from sqlalchemy.exc import OperationalError

import ctxopt
from ctxopt.ingredients.configuration import parse_configuration
from ctxopt.reporting.formats import as_csv
from ctxopt.reporting.tables import named_table
from ctxopt.study.settings import load_settings
from ctxopt.study.storage.connection import DEFAULT_STORAGE
from ctxopt.study.storage.ownership import BLUEPRINT, FORMAT, OWNER
from helpers import assert_one_run_a_trial, finish, mlflow_runs, snapshot, stored, summary, write

STORED = Path(__file__).with_name("stored")
FOLDERS = {
    "format-1": ["finished"],  # by 0.1.0
    "format-1-samplers": ["beam", "tpe", "guided", "paused", "undefined"],  # by 0.2.0
    "format-2": [  # by 0.3.0
        *("bags", "windows", "auto", "analogies"),
        *("bags-half", "windows-half", "auto-half", "analogies-half", "lemmas-half", "mixed-half"),
    ],
}
STUDIES = [(folder, name) for folder, names in FOLDERS.items() for name in names]
# Of each unfinished study, once it has been run to its end.
TRAININGS = {"paused": 13, "bags-half": 8, "auto-half": 3}
TRAININGS |= dict.fromkeys(["windows-half", "lemmas-half"], 5)
INFLATED = dict.fromkeys(["analogies", "analogies-half"], "two forms of one lemma")
INFLATED["mixed-half"] = "part of the study's corpus"
FORMAT_1_STUDIES = [study for study in STUDIES if study[0] != "format-2"]


def restore(folder):
    for each in ("format-1", folder):  # the first has the corpus and the ratings
        shutil.copytree(STORED / each, ".", dirs_exist_ok=True)
    write("studies/optuna.db", lzma.decompress(Path("optuna.db.xz").read_bytes()))
    if Path("mlflow.db.xz").exists():
        write("mlruns/mlflow.db", lzma.decompress(Path("mlflow.db.xz").read_bytes()))


def assert_holds(now, then):
    """Assert that `now` has all that was printed then, with -1 as a missing score."""
    if isinstance(then, dict):
        for key in then:
            assert_holds(now[key], then[key])
    elif isinstance(then, list):
        assert len(now) == len(then)
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    elif isinstance(then, float):
        assert now == (None if then == -1 else pytest.approx(then, abs=1e-9))
    else:
        assert now == then


def assert_reads_as_then(name):
    then = json.loads(Path(f"{name}.json").read_text())
    now = ctxopt.load_study(name).result()
    for old, new in zip(then["results"], now.results, strict=True):
        contexts, training, _ = (
            old.pop(f"recommended{end}") for end in ("", "_training", "_score")
        )
        assert new.search_best == (
            contexts and parse_configuration(contexts).with_settings(training).text
        )
    assert_holds(now.to_json(), then)


@pytest.mark.parametrize(("folder", "name"), STUDIES)
def test_a_study_shows_what_it_showed_then_without_its_files(folder, name):
    restore(folder)
    Path("generated.conllu.xz").unlink()
    Path("ratings.tsv").unlink()
    assert_reads_as_then(name)  # which migrates it
    assert_reads_as_then(name)
    assert stored(ctxopt.load_study(name)).studies["search"].user_attrs[OWNER]["format"] == FORMAT


@pytest.mark.parametrize(("folder", "name"), STUDIES[1:])
def test_every_trial_has_the_scores_that_it_had(folder, name):
    restore(folder)
    now = as_csv(named_table(summary(ctxopt.load_study(name)), "trials"))
    then = Path(f"{name}-trials.csv").read_text()
    expected = [["" if c == "-1.0" else c for c in row] for row in csv.reader(io.StringIO(then))]
    assert list(csv.reader(io.StringIO(now))) == expected


@pytest.mark.parametrize("name", INFLATED)
def test_a_study_with_inflated_scores_says_so_exports_and_cannot_go_on(name, caplog):
    restore("format-2")
    study = ctxopt.load_study(name)
    assert re.search("too high|without any training", " ".join(summary(study).remarks()))
    study.export("m/", study.result().results[0].target)
    assert INFLATED[name] in caplog.text
    if study.result().finished:
        assert study.run().finished
    else:
        with pytest.raises(ctxopt.CtxoptError, match=f"{INFLATED[name]}.* cannot go on"):
            study.run()


@pytest.mark.parametrize(("folder", "name"), [each for each in STUDIES if each[1] not in INFLATED])
def test_a_study_resumes_exports_and_syncs(folder, name):
    restore(folder)
    study = ctxopt.load_study(name)
    before = study.result()
    result = finish(study)
    assert result.finished
    assert result == before if before.finished else result.trainings == TRAININGS[name]
    last = result.results[-1]
    assert not last.answer.provisional
    score = study.export("v.bin", last.target, forms=True)
    assert score == pytest.approx(last.answer.score, abs=0.08)
    assert study.export("m/", last.target) == pytest.approx(last.answer.score, abs=0.08)
    assert ctxopt.load("m").encode(" ".join(ctxopt.Vectors.load("v.bin").words)).any()
    study.sync()
    assert_one_run_a_trial(study)


@pytest.mark.parametrize(("folder", "name"), FORMAT_1_STUDIES)
def test_an_old_study_has_an_answer(folder, name):
    restore(folder)
    result = ctxopt.load_study(name).result()
    for target in result.results:
        assert target.answer.provisional == (not result.finished)
        assert target.answer.held_out >= max(filter(None, target.baselines.values()), default=0)


def test_a_transfer_of_an_old_study_finds_its_items_in_its_file():
    restore("format-1")
    _, header, *rows = Path("ratings.tsv").read_text().splitlines()
    write("reversed.tsv", "\n".join([header, *reversed(rows)]))
    study = ctxopt.load_study("finished")
    assert study.transfer("generated.conllu.xz", "reversed.tsv").held_out
    Path("ratings.tsv").unlink()
    assert not study.transfer("generated.conllu.xz", "reversed.tsv").held_out
    write("same.tsv", "\n".join([header, *rows]))
    assert study.transfer("generated.conllu.xz", "same.tsv").held_out


def test_an_old_study_with_a_test_file_warns_of_shared_pairs():
    restore("format-1-samplers")
    for name, is_warned in {"guided": True, "beam": False}.items():
        remarks = " ".join(summary(ctxopt.load_study(name)).remarks())
        assert ("did not keep word pairs out of both halves" in remarks) == is_warned


@pytest.mark.parametrize(
    ("folder", "name"),
    [("format-1-samplers", "beam"), ("format-2", "auto"), ("format-2", "bags-half")],
)
def test_sync_keeps_the_runs_that_were_logged_then(folder, name):
    restore(folder)
    before = {run.info.run_id: run.data.metrics for run in mlflow_runs(name)[2]}
    assert len(before) >= 3
    ctxopt.load_study(name).sync()
    assert {run.info.run_id: run.data.metrics for run in mlflow_runs(name)[2]} == before


def test_a_study_that_mixes_two_trainers_says_so_and_turns_away_the_old_release():
    restore("format-1")
    study = ctxopt.load_study("unfinished")
    opened = stored(study)
    assert opened.storage.get_study_system_attrs(opened.study_id)[BLUEPRINT]["format"] == 1
    result = finish(study)
    assert result.trainings == 4
    assert f"The trials come from ctxopt 0.1.0 and {version('ctxopt')}" in result.notes[-1]
    assert opened.storage.get_study_system_attrs(opened.study_id)[BLUEPRINT] == {"format": FORMAT}


def test_an_export_by_another_trainer_warns(caplog):
    restore("format-1")
    ctxopt.load_study("finished").export("again.bin")
    assert "ctxopt 0.1.0 ran this trial" in caplog.text


def test_a_study_file_and_vectors_of_then_load():
    restore("format-1")
    assert load_settings(Path("finished.toml"), {}).training.dim == 8
    scores = {score.subset: score.score for score in ctxopt.evaluate("verbs.bin", "ratings.tsv")}
    then = json.loads(Path("finished.json").read_text())["results"][0]
    assert scores["V"] == pytest.approx(then["recommended_score"], abs=1e-3)


def test_a_migration_can_be_interrupted_before_any_of_its_writes(monkeypatch):
    set_attribute = RDBStorage.set_study_user_attr
    for allowed in count():
        restore("format-1-samplers")
        writes = count()

        def interrupted(*arguments, allowed=allowed, writes=writes, **keywords):
            if next(writes) == allowed:
                raise KeyboardInterrupt
            set_attribute(*arguments, **keywords)

        with monkeypatch.context() as patch:
            patch.setattr(RDBStorage, "set_study_user_attr", interrupted)
            try:
                ctxopt.load_study("beam")
                break
            except KeyboardInterrupt:
                pass
        assert_reads_as_then("beam")
        assert len(optuna.get_all_study_names(DEFAULT_STORAGE)) == 11
    assert allowed >= 6


def test_an_old_study_in_a_read_only_storage_is_read_but_not_run(monkeypatch):
    restore("format-1-samplers")
    refusal = OperationalError("UPDATE", None, Exception("attempt to write a readonly database"))
    monkeypatch.setattr(RDBStorage, "set_study_user_attr", Mock(side_effect=refusal))
    assert_reads_as_then("beam")
    with pytest.raises(ctxopt.CtxoptError, match="readonly database"):
        ctxopt.load_study("paused").run()


def test_an_old_study_whose_helper_was_deleted_trains_its_baselines_again():
    restore("format-1-samplers")
    optuna.delete_study(study_name="guided-baselines", storage=DEFAULT_STORAGE)
    study = ctxopt.load_study("guided")
    assert not study.result().finished
    assert finish(study).results[0].verdict is not None
    trained = {trial.configuration.text for trial in snapshot(study).trials_in("baselines")}
    assert trained == {"bow:2", "posit:2", "deps-all", "adv+amod+obj+prep"}


def test_an_old_study_is_deleted_whole_without_being_opened():
    restore("format-1-samplers")
    ctxopt.delete_study("beam")
    assert not [name for name in optuna.get_all_study_names(DEFAULT_STORAGE) if "beam" in name]


def test_a_later_format_is_refused_in_words():
    restore("format-1")
    main = stored(ctxopt.load_study("finished")).studies["search"]
    main.set_user_attr(OWNER, main.user_attrs[OWNER] | {"format": FORMAT + 1})
    with pytest.raises(ctxopt.CtxoptError, match="Upgrade"):
        ctxopt.load_study("finished")
