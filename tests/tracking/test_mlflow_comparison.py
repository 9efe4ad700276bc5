"""What MLflow's comparison of a study's runs needs."""

import lzma
import math
from pathlib import Path
from types import SimpleNamespace

import pytest

import ctxopt
from ctxopt.ingredients.configuration import Configuration, ModelSettings, parse_configuration
from ctxopt.reporting.sentences import answer_cards
from ctxopt.tracking.mlflow_description import DESCRIPTION_TAG, description
from ctxopt.tracking.mlflow_parameters import run_parameters
from ctxopt.tracking.mlflow_text import MAX_VALUE_LENGTH
from ctxopt.tracking.notes import END_OF_OURS
from ctxopt.tracking.run_names import MAX_RUN_NAME, run_name
from helpers import ROOT, finish, mlflow_runs, new_study, stored, summary, write

LONG = ModelSettings.parse({"training": {"negative": 40, "epochs": 20, "dim": 300}})


def trial_of(text, stage="search"):
    return SimpleNamespace(configuration=parse_configuration(text), stage=stage, number=7)


def definition_of(settings=LONG, blends=None):
    baselines = {"deps-all": [parse_configuration("deps-all")]}
    space = SimpleNamespace(blends=blends)
    return SimpleNamespace(settings=settings, space=space, baselines=baselines)


def test_all_runs_have_the_same_parameters_and_only_the_searchs_have_searched_values(odd):
    for name, searched in ((odd.name, "bag.obj"), ("windows", "size")):
        _, parent, children = mlflow_runs(name)
        assert {run.data.tags["stage"] for run in children} == {"search", "baselines"}
        assert len({run.info.run_name for run in children}) == len(children)
        for run in [parent, *children]:
            assert run.data.params.keys() == parent.data.params.keys()
            value = run.data.params[searched]
            assert value.isdigit() if run.data.tags.get("stage") == "search" else value == "n/a"
            assert run.data.params["dim"] == "16"
        (answer,) = [run for run in children if "answer" in run.data.tags]
        scores = answer.data.metrics.items() - {("loss", answer.data.metrics["loss"])}
        assert parent.data.metrics.items() >= scores

    (every_arc,) = [
        run for run in mlflow_runs(odd.name)[2] if run.data.params["source"] == "deps-all"
    ]
    assert every_arc.info.run_name == "baseline deps-all"
    assert {value for key, value in every_arc.data.params.items() if "bag." in key} == {"n/a"}


def test_the_parameters_of_any_baseline(odd):
    definition = stored(ctxopt.load_study("windows")).definition
    mixed = {"models": "2", "dim": "32", "negative": "7.5", "unit": "mixed", "whiten": "0.5"}
    for text, expected in {
        "deps-all": {"size": "n/a", "position": "n/a", "models": "1", "dim": "16"},
        "counts:bow:2 dim=4": {"negative": "n/a", "lr": "n/a", "dim": "4", "whiten": "-1"},
        "bow:2 unit=lemma negative=10 & sp whiten=0.5": mixed,
    }.items():
        assert run_parameters(definition, trial_of(text, "baselines")).items() >= expected.items()


@pytest.mark.parametrize(
    ("text", "stage", "name"),
    [
        ("obj+prep", "search", "#7 obj+prep"),
        ("window:size=10,position=left,cross=yes", "search", "#7 window 10 left cross"),
        ("window:size=5 negative=40 seed=2", "reseeds", "repeat 8: window 5 negative=40 seed=2"),
        ("deps-all", "baselines", "baseline deps-all"),
        ("obj+prep", "baselines", "baseline pool-all: obj+prep"),
    ],
)
def test_a_label_starts_with_what_tells_it_apart(text, stage, name):
    assert run_name(definition_of(), trial_of(text, stage)) == name


def test_a_name_that_is_a_configuration_has_the_studys_settings():
    definition = definition_of(ModelSettings.parse({"training": {"dim": 50}}))
    assert run_name(definition, trial_of("obj+prep")) == "obj+prep dim=50"


@pytest.mark.parametrize(
    ("weights", "options", "name"),
    [
        ({"a": 1, "b": 1, "c": 2, "d": 1}, [0.25], "#7 auto +d"),
        ({"a": 1, "b": 1, "c": 1}, [0.25], "#7 auto c×0.5"),
        ({"a": 1, "b": 1, "c": 2}, [None], "#7 auto unwhitened"),
        ({"a": 1, "c": 2, "d": 4}, [0.5, 1], "#7 auto +d -b whiten=0.5 spread=1"),
    ],
)
def test_a_searched_blend_is_named_by_how_it_differs_from_the_default(weights, options, name):
    models = {key: parse_configuration(f"window:size={ord(key)}").ingredient for key in "abcd"}

    def blend(weights, *options):
        members = {models[key]: weights[key] for key in weights}
        return Configuration.blend(members).whitened(*options)

    default = blend({"a": 1, "b": 1, "c": 2}, 0.25)
    blends = SimpleNamespace(models=models, default=default, default_name="auto")
    trial = SimpleNamespace(configuration=blend(weights, *options), stage="search", number=7)
    assert run_name(definition_of(blends=blends), trial) == name


def test_a_name_fits_any_database():
    blend = " & ".join(f"bow:{size}" for size in range(1, 60))
    assert len(run_name(definition_of(), trial_of(blend))) == MAX_RUN_NAME


def test_the_mark_follows_the_answer_and_the_users_description_stays(planted):
    study = new_study(planted, {"search.bags": ["obj", "prep"], "evaluation.baselines": []})

    def marked():
        study.sync()
        runs = mlflow_runs("s")[2]
        return [
            (run.info.run_name, run.data.tags["answer"])
            for run in runs
            if "answer" in run.data.tags
        ]

    finish(study, max_trials=1)
    assert marked() == [("#0 obj", "V")]
    client, parent, _ = mlflow_runs("s")
    edited = parent.data.tags[DESCRIPTION_TAG] + "Ask about prep."
    client.set_tag(parent.info.run_id, DESCRIPTION_TAG, edited)
    finish(study)
    assert marked() == [("#2 obj+prep", "V")]

    _, parent, children = mlflow_runs("s")
    (answer,) = [run for run in children if "answer" in run.data.tags]
    text = parent.data.tags[DESCRIPTION_TAG]
    assert answer_cards(study.result())[0].headline in text
    assert f"/runs/{answer.info.run_id}?" in text
    assert text.endswith(f"{END_OF_OURS}\n\nAsk about prep.")
    assert "provisional" not in text

    released = "For V, the search's best is obj. Its score of 0.5 is not held out.\n\nMine."
    assert description(summary(study), {}, released).endswith(f"{END_OF_OURS}\n\nMine.")
    whole = description(summary(study), {}, "").split("\n\n")
    for length in range(MAX_VALUE_LENGTH - 1000, MAX_VALUE_LENGTH, 30):
        text = description(summary(study), {}, "x" * length)
        assert len(text) <= MAX_VALUE_LENGTH and text.endswith("x" * length)
        assert set(text.split("\n\n")[:-3]) <= set(whole)  # no paragraph is cut short


def test_sync_mends_the_names_configurations_and_scores_of_an_earlier_release():
    stored_then = ROOT / "tests/study/stored/format-2"
    for database in ("studies/optuna.db", "mlruns/mlflow.db"):
        packed = stored_then / f"{Path(database).name}.xz"
        write(database, lzma.decompress(packed.read_bytes()))
    client, parent, children = mlflow_runs("bags")
    client.update_run(children[0].info.run_id, name="mine")
    study = ctxopt.load_study("bags")
    study.sync()

    _, now, after = mlflow_runs("bags")
    assert [run.data.params for run in after] == [run.data.params for run in children]
    names = [run.info.run_name for run in after]
    assert names[0] == "mine" and len(set(names)) == len(names)
    assert all(name.startswith(("#", "baseline ", "repeat ")) for name in names[1:])
    assert all(" dim=" in run.data.tags["configuration"] for run in after)
    assert now.data.metrics.keys() > parent.data.metrics.keys()
    kept = [key for key in parent.data.metrics if key.startswith(("gain.", "held_out.", "low."))]
    assert kept and all(now.data.metrics[key] == parent.data.metrics[key] for key in kept)


def test_a_score_of_the_wrong_answer_is_overwritten(planted):
    keys = {"targets": ["A", "V"], "search.bags": ["obj", "amod"], "evaluation.baselines": []}
    study = new_study(planted, keys)
    adjectives, verbs = finish(study).results
    study.sync()
    client, parent, _ = mlflow_runs("s")
    assert "generated-ratings.N" not in parent.data.metrics
    for subset in "VN":  # as 0.3 logged them, from the first target's answer
        client.log_metric(parent.info.run_id, f"generated-ratings.{subset}", 0.01)
    study.sync()
    metrics = mlflow_runs("s")[1].data.metrics
    assert adjectives.answer.configuration != verbs.answer.configuration
    assert metrics["generated-ratings.A"] == adjectives.answer.score
    assert metrics["generated-ratings.V"] == verbs.answer.score
    assert math.isnan(metrics["generated-ratings.N"])
