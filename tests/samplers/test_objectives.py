"""The samplers take objectives as people write them."""

import math
import multiprocessing
import os
import pickle
import random
from functools import partial
from itertools import combinations, product

import numpy as np
import optuna
import pytest

from ctxopt.samplers import BeamSearchSampler, GridSampler, GuidedSampler

WORTH = {"a": 0.5, "b": 0.3, "c": -0.4, "d": 0.2}
SUBSET_SAMPLERS = [
    partial(BeamSearchSampler, list(WORTH), None),
    partial(BeamSearchSampler, list(WORTH), None, variant="greedy"),
    partial(BeamSearchSampler, list(WORTH), None, variant="exhaustive"),
    partial(GuidedSampler, list(WORTH), tolerance=0.1),
]


def journal():
    return optuna.storages.JournalStorage(optuna.storages.journal.JournalFileBackend("log"))


@pytest.mark.parametrize("make", SUBSET_SAMPLERS)
@pytest.mark.parametrize(
    ("suggest", "kind"),
    [
        (lambda trial, name: trial.suggest_categorical(name, [True, False]), bool),
        (lambda trial, name: trial.suggest_categorical(name, (1, 0)), int),
        (lambda trial, name: trial.suggest_int(name, 0, 1), int),
        (lambda trial, name: trial.suggest_float(name, 0, 1), float),
    ],
)
def test_a_switch_is_suggested_in_any_way(make, suggest, kind):
    study = optuna.create_study(direction="maximize", sampler=make())
    study.optimize(lambda trial: sum(WORTH[name] * suggest(trial, name) for name in WORTH))
    assert study.sampler.best_subset(study) == set("abd")
    assert {type(value) for trial in study.trials for value in trial.params.values()} == {kind}


@pytest.mark.parametrize("storage", [lambda: None, journal, lambda: "sqlite:///s.db"])
def test_a_grid_takes_numbers_from_numpy_and_nan_and_resumes(storage):
    axes = {"n": np.arange(1, 3), "lr": [1e-3, 0.1], "fill": [float("nan"), None]}
    seen = []

    def objective(trial):
        n, lr = trial.suggest_int("n", 1, 9), trial.suggest_float("lr", 1e-4, 1, log=True)
        seen.append(repr((n, lr, trial.suggest_categorical("fill", [None, math.nan]))))
        return n

    study = optuna.create_study(storage=storage(), sampler=GridSampler(axes))
    study.optimize(objective, n_trials=3)
    study.sampler = pickle.loads(pickle.dumps(study.sampler))
    study.optimize(objective, n_trials=20)
    assert seen == list(map(repr, product([1, 2], [1e-3, 0.1], [math.nan, None])))


@pytest.mark.filterwarnings("ignore:Choices for a categorical")
def test_a_grid_takes_lists_and_a_parameter_that_is_only_sometimes_suggested():
    layers = [[8], [8, 8]]

    def objective(trial):
        chosen = trial.suggest_categorical("layers", layers)
        return trial.suggest_int("skip", 0, 1) if chosen == [8, 8] else -1

    study = optuna.create_study(sampler=GridSampler({"layers": layers, "skip": range(2)}))
    study.optimize(objective, n_trials=20)
    assert [trial.value for trial in study.trials] == [-1, -1, 0, 1]


@pytest.mark.parametrize(
    ("value", "suggest"),
    [
        (10, lambda trial: trial.suggest_int("x", 1, 5)),
        (2.5, lambda trial: trial.suggest_int("x", 1, 5)),
        (2, lambda trial: trial.suggest_int("x", 1, 5, step=2)),
        ("big", lambda trial: trial.suggest_float("x", 1, 5)),
        (None, lambda trial: trial.suggest_float("x", 1, 5)),
        (True, lambda trial: trial.suggest_categorical("x", ["yes", "no"])),
    ],
)
def test_a_value_that_the_objective_does_not_allow_is_named(value, suggest):
    study = optuna.create_study(sampler=GridSampler({"x": [value]}))
    with pytest.raises(ValueError, match=f"The sampler chose x={value!r}, but the objective"):
        study.optimize(suggest)


def constrained_study(sampler, worth, excess):
    def objective(trial):
        chosen = {name for name in worth if trial.suggest_int(name, 0, 1)}
        trial.set_constraint("excess", excess(chosen))
        return sum(worth[name] for name in sorted(chosen))

    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.optimize(objective)
    return study


@pytest.mark.parametrize("make", SUBSET_SAMPLERS)
def test_the_best_subset_meets_the_constraints(make):
    study = constrained_study(make(), WORTH, lambda chosen: "a" in chosen)
    best = study.sampler.best_subset(study)
    assert "a" not in best
    assert best == {name for name, value in study.best_params.items() if value}

    study = constrained_study(make(), WORTH, lambda chosen: 1)
    with pytest.raises(ValueError, match="no subset that it tried is feasible"):
        study.sampler.best_subset(study)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    "excess",
    [lambda s: len(s) - 3, lambda s: 6 - len(s), lambda s: "a" not in s],
    ids=["at most 3", "at least 6", "with a"],
)
def test_the_beam_finds_an_additive_optimum_under_a_constraint_in_few_trials(seed, excess):
    draw = random.Random(seed)
    worth = {name: draw.uniform(-0.3, 1) for name in "abcdefgh"}
    subsets = [set(each) for size in range(8) for each in combinations(worth, size + 1)]
    feasible = [subset for subset in subsets if excess(subset) <= 0]
    study = constrained_study(BeamSearchSampler(list(worth), None), worth, excess)
    assert study.sampler.best_subset(study) == max(feasible, key=lambda s: sum(map(worth.get, s)))
    assert len(study.trials) < len(subsets) / 3


@pytest.mark.parametrize("has_claimed", [False, True])
def test_a_stalled_worker_that_was_taken_for_dead_carries_on(has_claimed):
    storage = optuna.storages.InMemoryStorage()
    make = partial(GridSampler, {"x": [0, 1]}, lease=0.1)
    stalled = optuna.create_study(study_name="s", storage=storage, sampler=make())
    other = optuna.load_study(study_name="s", storage=storage, sampler=make())

    def stall(trial):
        if has_claimed:
            trial.suggest_int("x", 0, 1)
        stalled.sampler._own[trial._trial_id].ended.set()  # as if the process were suspended
        other.optimize(lambda trial: trial.suggest_int("x", 0, 1))
        return trial.suggest_int("x", 0, 1)

    stalled.optimize(stall)
    values = [trial.value for trial in stalled.trials]
    assert values == ([0, 1, 0] if has_claimed else [None, 0, 1])
    assert stalled.trials[0].state.name == ("COMPLETE" if has_claimed else "PRUNED")


def test_the_trial_of_a_process_that_is_gone_is_failed():
    def optimize(objective):
        sampler = GridSampler({"x": [0, 1]}, lease=0.1)
        study = optuna.load_study(study_name="s", storage=journal(), sampler=sampler)
        study.optimize(objective)
        return study

    optuna.create_study(study_name="s", storage=journal())
    die = lambda trial: os._exit(trial.suggest_int("x", 0, 1))  # noqa: E731
    worker = multiprocessing.get_context("fork").Process(target=optimize, args=[die])
    worker.start()
    worker.join()
    study = optimize(lambda trial: trial.suggest_int("x", 0, 1))
    assert [trial.state.name for trial in study.trials] == ["FAIL", "COMPLETE", "COMPLETE"]
