"""What MLflow's comparison of a study's runs needs."""

from types import SimpleNamespace

import pytest

import ctxopt
from ctxopt.ingredients.configuration import Configuration, parse_configuration
from ctxopt.tracking.mlflow_description import DESCRIPTION_TAG, description
from ctxopt.tracking.mlflow_parameters import run_parameters
from ctxopt.tracking.notes import END_OF_OURS
from ctxopt.tracking.run_names import MAX_RUN_NAME, run_name
from helpers import finish, mlflow_runs, new_study, stored, summary

TEXT_PARAMETERS = {"model", "unit", "subwords", "space", "sampler", "source"}
TEXT_PARAMETERS |= {"weighting", "position", "cross", "stop"}

NO_DEFAULT_BLEND = SimpleNamespace(blends=None)


def trial_of(text, stage="search"):
    return SimpleNamespace(configuration=parse_configuration(text), stage=stage, number=7)


def test_all_runs_of_a_study_have_the_same_parameters_and_share_the_scores(odd):
    for name, score in ((odd.name, "odd.all"), ("windows", "generated-ratings.V")):
        _, parent, children = mlflow_runs(name)
        assert {run.data.tags["stage"] for run in children} == {"search", "baselines"}
        best = max(run.data.metrics.get(score, -1) for run in children)
        assert 0 < parent.data.metrics[score] <= best
        for run in children:
            assert run.data.params.keys() == parent.data.params.keys()
            for key in run.data.params.keys() - TEXT_PARAMETERS:
                assert float(run.data.params[key]) >= -1

    bags = {run.data.params["source"]: run.data.params for run in mlflow_runs(odd.name)[2]}
    assert (bags["bow"]["bag.obj"], bags["pool-all"]["bag.obj"]) == ("0", "1")
    windows = {run.data.params["source"]: run.data.params for run in children}
    assert windows["window:size=5"].items() >= {"size": "5", "position": "symmetric"}.items()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("deps-all", {"size": "0", "position": "none", "models": "1", "dim": "16"}),
        ("posit:3 dim=4", {"size": "3", "weighting": "flat", "dim": "4"}),
        (
            "bow:2 unit=lemma negative=10 & sp whiten=0.5",
            {"models": "2", "dim": "32", "negative": "7.5", "unit": "mixed", "whiten": "0.5"},
        ),
    ],
)
def test_the_parameters_of_any_baseline(odd, text, expected):
    definition = stored(ctxopt.load_study("windows")).definition
    assert run_parameters(definition, trial_of(text, "baselines")).items() >= expected.items()


@pytest.mark.parametrize(
    ("text", "stage", "name"),
    [
        ("obj+prep", "search", "obj+prep"),
        ("window:size=10,position=left,cross=yes", "search", "#7 window 10 left cross"),
        ("window:size=5 negative=40 seed=2", "reseeds", "reseeds #7 window 5 negative=40 seed=2"),
        ("deps-all dim=300 & window:size=2", "search", "#7 blend of 2: deps-all & window 2"),
    ],
)
def test_a_long_name_starts_with_what_tells_it_apart(text, stage, name):
    assert run_name(NO_DEFAULT_BLEND, trial_of(text, stage)) == name


@pytest.mark.parametrize(
    ("weights", "whiten", "name"),
    [
        ({"a": 1, "b": 1, "c": 2, "d": 1}, 0.25, "#7 auto +d"),
        ({"a": 1, "b": 1, "c": 1}, 0.25, "#7 auto c×0.5"),
        ({"a": 1, "b": 1, "c": 2}, None, "#7 auto unwhitened"),
        ({"a": 1, "c": 2, "d": 4}, 0.5, "#7 auto +d -b whiten=0.5"),
    ],
)
def test_a_searched_blend_is_named_by_how_it_differs_from_the_default(weights, whiten, name):
    models = {key: parse_configuration(f"window:size={ord(key)}").ingredient for key in "abcd"}

    def blend(weights, whiten):
        return Configuration.blend({models[key]: weights[key] for key in weights}).whitened(whiten)

    default = blend({"a": 1, "b": 1, "c": 2}, 0.25)
    blends = SimpleNamespace(models=models, default=default, default_name="auto")
    space = SimpleNamespace(blends=blends)
    trial = SimpleNamespace(configuration=blend(weights, whiten), stage="search", number=7)
    assert run_name(space, trial) == name


def test_a_name_fits_any_database():
    blend = " & ".join(f"bow:{size}" for size in range(1, 60))
    assert len(run_name(NO_DEFAULT_BLEND, trial_of(blend))) == MAX_RUN_NAME


def test_the_mark_follows_the_answer_and_the_users_description_stays(odd, planted):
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
    assert marked() == [("obj", "V")]
    client, parent, _ = mlflow_runs("s")
    edited = parent.data.tags[DESCRIPTION_TAG] + "Ask about prep."
    client.set_tag(parent.info.run_id, DESCRIPTION_TAG, edited)
    finish(study)
    assert marked() == [("obj+prep", "V")]

    _, parent, children = mlflow_runs("s")
    (answer,) = [run for run in children if "answer" in run.data.tags]
    assert parent.data.params == answer.data.params
    text = parent.data.tags[DESCRIPTION_TAG]
    assert text.startswith("**For V, use obj+prep.")
    assert f"/runs/{answer.info.run_id}?" in text
    assert text.endswith(f"{END_OF_OURS}\n\nAsk about prep.")
    assert "provisional" not in text

    released = "For V, the search's best is obj. Its score of 0.5 is not held out.\n\nMine."
    assert description(summary(study), {}, released).endswith(f"{END_OF_OURS}\n\nMine.")
    long = description(summary(study), {}, "x" * 4800)
    assert (len(long), long.count("x" * 4800)) == (5000, 1)
