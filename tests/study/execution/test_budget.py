import gc
import os
import time
import weakref
from types import SimpleNamespace

import pytest
from optuna.trial import TrialState

import ctxopt
from ctxopt import CtxoptError
from ctxopt.ingredients import sgns
from ctxopt.ingredients.configuration import parse_configuration
from ctxopt.search_space import scheduling
from ctxopt.study import create
from ctxopt.study.budget import Budget
from ctxopt.study.execution.deadline import OutOfTime, watch_training
from ctxopt.study.execution.progress_line import scores_line
from ctxopt.training import factorising, trainer
from helpers import SMALL, finish, new_study, snapshot, stored, write

AUTO = {"budget": 1000, "search.models": 4, "training.epochs": 2, "search.lease": 1}


@pytest.fixture
def first_model_takes(monkeypatch):
    """Set the seconds that this machine seems to need for the first model."""
    return lambda seconds: monkeypatch.setattr(scheduling, "build_seconds", lambda *_: seconds)


def planned(planted, name):
    keys = {"name": name, "corpus": planted[0], "benchmarks": planted[1], "budget": 1000}
    definition = stored(ctxopt.create_study(None, keys, storage="j.log", workers=2)).definition
    epochs = definition.space.blends.models["window2"].training(definition.settings).epochs
    return epochs, definition


def test_a_slow_machine_gets_fewer_epochs_then_fewer_models_then_a_refusal(
    planted, first_model_takes
):
    first_model_takes(10)
    assert planned(planted, "fast")[0] == 20

    first_model_takes(400)
    epochs, definition = planned(planted, "slow")
    assert 1 < epochs < 10
    assert len(definition.baselines["auto"][0].ingredients) == 5
    assert any("of their usual epochs" in note for note in definition.notes)

    first_model_takes(10_000)
    epochs, definition = planned(planted, "slower")
    assert epochs == 1
    assert len(definition.baselines["auto"][0].ingredients) < 5
    assert any("no room for" in note and "word2vec" in note for note in definition.notes)

    first_model_takes(100_000)
    with pytest.raises(CtxoptError, match="too large for the budget"):
        planned(planted, "slowest")


def test_reading_that_outlasts_the_budget_says_that_it_is_cached(planted, monkeypatch):
    split = create.split_benchmarks
    monkeypatch.setattr(
        create, "split_benchmarks", lambda *a, **k: (time.sleep(0.1), split(*a, **k))[1]
    )
    with pytest.raises(CtxoptError, match="It is in the cache now"):
        new_study(planted, AUTO | {"budget": 0.1})


@pytest.mark.parametrize("budget", ["soon", 0, -5, "10 weeks"])
def test_a_budget_that_is_no_time_is_refused(planted, budget):
    with pytest.raises(CtxoptError, match="at budget"):
        new_study(planted, {"budget": budget})


def test_late_in_the_budget_models_are_skipped_and_the_rest_is_blended(planted, own_cache):
    study = new_study(planted, AUTO)
    finish(study, max_trials=5)
    assert len(snapshot(study).trainings) == 3
    stored(study).write_spent(900)
    result = finish(study)
    assert result.finished
    assert result.trainings == 3
    assert "The budget had no time for these models: bags." in result.notes
    assert len(snapshot(study).trials) > 8
    (skipped,) = stored(study).studies["search"].get_trials(states=[TrialState.PRUNED])
    assert "no time left" in skipped.user_attrs["skipped"]


def test_a_training_that_runs_late_is_given_up(planted, own_cache, monkeypatch):
    study = new_study(planted, AUTO)
    finish(study, max_trials=1)

    def slowly(work):
        def late(*arguments):
            clock = time.monotonic
            monkeypatch.setattr(time, "monotonic", lambda: clock() + 950)
            return work(*arguments)

        return late

    monkeypatch.setattr(sgns, "train", slowly(sgns.train))
    monkeypatch.setattr(factorising, "factorise", slowly(factorising.factorise))
    result = finish(study)
    assert (result.finished, result.trainings) == (True, 1)
    assert len(list(own_cache.glob("model-*/record.json"))) == 1


def test_a_training_that_is_given_up_frees_its_matrices_at_once(planted, own_cache, monkeypatch):
    study = new_study(planted, AUTO)
    finish(study, max_trials=1)
    matrices = []

    def late(self, epoch, part):
        matrices.append(weakref.ref(self.contexts))
        raise OutOfTime

    monkeypatch.setattr(trainer._Trainer, "_train_part", late)
    monkeypatch.setattr(gc, "collect", lambda *_: 0)
    gc.disable()
    try:
        finish(study)
        assert matrices
        assert all(matrix() is None for matrix in matrices)
    finally:
        gc.enable()


@pytest.mark.parametrize("keys", [AUTO, SMALL | {"budget": 1000}])
def test_a_spent_budget_ends_a_study_with_what_it_has(planted, keys):
    study = new_study(planted, keys)
    finish(study, max_trials=3)
    stored(study).write_spent(1000)
    result = study.run(defer_tracking=True)
    assert result.finished
    assert len(snapshot(study).trials) == 3
    assert not result.results[0].answer.provisional
    assert "The budget ran out" in result.notes[-1]


def test_a_budget_that_is_spent_before_any_model_still_gives_an_answer(planted):
    study = new_study(planted, AUTO)
    stored(study).write_spent(2000)
    result = study.run(workers=1, defer_tracking=True)
    assert (result.finished, result.trainings) == (True, 1)
    assert result.results[0].answer.held_out is not None


def test_creation_and_each_run_count_and_progress_shows_word2vec(planted):
    study = new_study(planted, AUTO)
    assert stored(study)._attributes()["ctxopt:spent"] > 0
    stored(study).write_spent(500)
    lines = []
    study.run(max_trials=3, workers=1, defer_tracking=True, progress=lambda t, _: lines.append(t))
    assert 500.2 < stored(study)._attributes()["ctxopt:spent"] < 700
    assert any(" min left: " in line for line in lines)
    word2vec = study.result().results[0].baselines["word2vec"]
    assert scores_line(snapshot(study)).endswith(f", word2vec {word2vec:.3f}")
    assert ", best so far " in scores_line(snapshot(study))


KILLER = """
import os, signal
import numpy as np

def score(vectors):
    is_worker = os.getpid() != int(open("parent").read())
    if is_worker and vectors.matrix.shape[1] == 100:  # which only word2vec has
        open("deaths", "a").write("x")
        os.kill(os.getpid(), signal.SIGKILL)
    return float(np.abs(vectors.matrix).mean())
"""


def test_a_configuration_that_keeps_killing_its_worker_is_given_up(planted, workspace):
    write("parent", str(os.getpid()))
    write("killer.py", KILLER)
    keys = AUTO | {"search.models": 2, "objective": "killer.py:score", "targets": "all"}
    result = new_study(planted, keys).run(workers=1, defer_tracking=True)
    assert result.finished
    assert result.results[0].answer
    assert "worker died" in result.failed["word2vec"]
    assert (workspace / "deaths").read_text() == "xxx"


def test_quick_counts_do_not_let_a_training_start_that_would_end_too_late():
    taken = {"bow:1": 100} | {f"counts:bow:{size}": 30 for size in range(1, 5)}
    done = [
        SimpleNamespace(
            configuration=parse_configuration(text),
            measurement=SimpleNamespace(seconds=seconds),
            ended=number,
        )
        for number, (text, seconds) in enumerate(taken.items())
    ]
    models = {text: parse_configuration(text).ingredient for text in [*taken, "sp", "counts:sp"]}
    blends = SimpleNamespace(planned_seconds=dict.fromkeys(models.values(), 100))
    definition = SimpleNamespace(space=SimpleNamespace(blends=blends))
    now = SimpleNamespace(trials=done, trainings=done, definition=definition)
    budget = Budget(1000, spent=820)  # 60 s are left for training

    with pytest.raises(OutOfTime):
        watch_training(budget, [models["sp"]], now)
    assert callable(watch_training(budget, [models["counts:sp"]], now))
