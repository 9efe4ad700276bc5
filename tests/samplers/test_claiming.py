"""What all the samplers promise in a plain Optuna study."""

import pickle
import random
import threading
import time
from functools import partial

import optuna
import pytest
from optuna.testing import pytest_samplers
from optuna.trial import TrialState

from ctxopt.samplers import BeamSearchSampler, GridSampler, GuidedSampler

BAGS = list("abcde")
SAMPLERS = {
    "beam": partial(BeamSearchSampler, BAGS, None),
    "guided": partial(GuidedSampler, BAGS),
    "grid": partial(GridSampler, dict.fromkeys(BAGS, (False, True))),
}


@pytest.fixture(params=SAMPLERS)
def make(request):
    return SAMPLERS[request.param]


def chosen(trial):
    return "".join(bag for bag in BAGS if trial.suggest_categorical(bag, [False, True]))


def objective(trial):
    subset = chosen(trial)
    effects = {"a": 0.3, "b": -0.1, "c": 0.2, "d": -0.05, "e": 0.1}
    return sum(map(effects.get, subset)) + random.Random(subset).random() / 100


def new(make, storage=None, **options):
    return optuna.create_study(
        study_name="s", storage=storage, direction="maximize", sampler=make(**options)
    )


def results(study):
    trials = study.get_trials(states=[TrialState.COMPLETE])
    return sorted("".join(bag for bag in BAGS if trial.params[bag]) for trial in trials)


@pytest.fixture
def undisturbed(make):
    study = new(make)
    study.optimize(objective)
    assert len(set(results(study))) == len(study.trials)
    return results(study)


@pytest.mark.parametrize("storage", [None, "sqlite:///s.db"])
def test_threads_repeat_nothing(make, undisturbed, storage):
    def slow(trial):
        value = objective(trial)
        time.sleep(random.random() / 100)
        return value

    study = new(make, storage)
    study.optimize(slow, n_jobs=4)
    assert results(study) == undisturbed


def test_a_pickled_sampler_resumes_and_a_finished_study_runs_nothing(make, undisturbed):
    study = new(make)
    study.optimize(objective, n_trials=7)
    study = pickle.loads(pickle.dumps(study))
    study.optimize(objective)
    study.optimize(objective)
    assert results(study) == undisturbed


def test_ask_and_tell_with_several_trials_open_in_any_order(make, undisturbed):
    study = new(make)
    while not study.sampler.is_finished(study):
        told = {}
        for trial in [study.ask() for _ in range(3)][::-1]:
            try:
                told[trial] = objective(trial)
            except optuna.TrialPruned:
                study.tell(trial, state=TrialState.PRUNED)
        for trial, value in told.items():
            study.tell(trial, value)
    assert results(study) == undisturbed


def test_an_enqueued_trial_is_not_run_again(make, undisturbed):
    study = new(make)
    study.enqueue_trial(dict.fromkeys(BAGS, True))
    study.optimize(objective)
    assert results(study) == undisturbed


@pytest.mark.parametrize(
    ("fault", "tries"), [(RuntimeError, 2), (optuna.TrialPruned, 1), (None, 2)]
)
def test_a_configuration_that_keeps_failing_scores_worst(make, fault, tries):
    attempts = []

    def faulty(trial):
        if chosen(trial) != "abcde":
            return objective(trial)
        attempts.append(trial)
        if fault:
            raise fault
        return float("nan")

    study = new(make)
    study.optimize(faulty, catch=[RuntimeError])
    assert len(attempts) == tries
    best = study.sampler.params_of(study.sampler.search_states(study)["value"].best)
    assert best == study.best_params != dict.fromkeys(BAGS, True)


def test_the_trials_of_dead_workers_are_run_again_however_often(make, undisturbed):
    study = new(make, lease=0.2)
    claim = dict.fromkeys(BAGS, True)
    for attrs in ({}, {"ctxopt:claim": claim}, {"ctxopt:claim": claim}):
        study.add_trial(optuna.trial.create_trial(state=TrialState.RUNNING, system_attrs=attrs))
    study.optimize(objective)
    assert results(study) == undisturbed


def test_a_slow_but_living_worker_keeps_its_trial():
    storage = optuna.storages.InMemoryStorage()
    make = partial(GridSampler, {"x": [0, 1]}, lease=3)
    slow = new(make, storage)
    trial = slow.ask()
    trial.suggest_categorical("x", [0, 1])
    threading.Timer(5, slow.tell, [trial, 1.0]).start()
    other = optuna.load_study(study_name="s", storage=storage, sampler=make())
    other.optimize(lambda t: t.suggest_categorical("x", [0, 1]))
    assert [t.state.name for t in other.trials] == ["COMPLETE", "COMPLETE", "PRUNED"]


def test_a_grid_runs_one_cell_for_each_key():
    sampler = GridSampler({"x": [1, 2], "y": ["a", "b"]}, key=lambda p: p["x"] == 1 or p["y"])
    study = optuna.create_study(sampler=sampler)
    axes = {"x": [1, 2], "y": ["a", "b"]}
    study.optimize(lambda t: len([t.suggest_categorical(*axis) for axis in axes.items()]))
    assert [tuple(t.params.values()) for t in study.trials] == [(1, "a"), (2, "a"), (2, "b")]


@pytest.mark.parametrize("direction", ["maximize", "minimize"])
def test_guided_finds_an_additive_optimum_in_few_trials(direction):
    sampler = GuidedSampler(BAGS, tolerance=0.2)
    study = optuna.create_study(direction=direction, sampler=sampler)
    study.optimize(lambda trial: objective(trial) * (1 if direction == "maximize" else -1))
    assert sampler.best_subset(study) == set("ace")
    assert len(study.trials) < 15


class TestOptunasOwnSuite(pytest_samplers.BasicSamplerTestCase):
    """Its objectives suggest other parameters, so this tests the fallback beside a search."""

    @pytest.fixture
    def sampler(self):
        return partial(BeamSearchSampler, [f"bag{n}" for n in range(64)], None)
