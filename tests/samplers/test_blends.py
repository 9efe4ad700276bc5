from collections import Counter
from dataclasses import replace

import optuna
import pytest
from optuna.trial import TrialState

from ctxopt.samplers.blends import WEIGHTS, BlendProblem, BlendSampler, Candidate, Preset

CANDIDATES = [
    Candidate("a", 1),
    Candidate("reference", 1),
    Candidate("b", 1),
    Candidate("like-a", 1, "a"),
    Candidate("like-a-too", 1, "a"),
    Candidate("like-b", 1, "b"),
    Candidate("like-b-too", 1, "b"),
]
OPTIONS = {"step": (None, 0, 1, 2), "turn": (0, 1, 2)}
PROBLEM = BlendProblem(CANDIDATES, {"a": 1, "b": 1}, OPTIONS, (1, 0), ["reference"])
NAMES = [candidate.name for candidate in CANDIDATES]


def nearness(ideal, best_step=1, best_turn=0):
    """Return a score that is highest for a blend with these shares."""

    def score(trial):
        total = sum(trial.params[name] for name in NAMES)
        miss = sum((trial.params[name] / total - ideal.get(name, 0)) ** 2 for name in NAMES)
        step = -1 if trial.params["step"] is None else trial.params["step"]
        return -miss - 0.01 * (abs(step - best_step) + abs(trial.params["turn"] - best_turn))

    return score


def run(searches, skipped=(), problem=PROBLEM):
    def objective(trial):
        weights = {name: trial.suggest_categorical(name, WEIGHTS) for name in NAMES}
        for name, values in OPTIONS.items():
            trial.suggest_categorical(name, values)
        if any(weights[name] for name in skipped):
            raise optuna.TrialPruned
        return 0

    sampler = BlendSampler(problem, searches, lease=30)
    study = optuna.create_study(sampler=sampler)
    study.optimize(objective)
    states = sampler.search_states(study)
    return study, {
        name: (PROBLEM.weights(state.best), PROBLEM.options(state.best))
        for name, state in states.items()
    }


def members(trial):
    return [name for name in NAMES if trial.params[name]]


def test_the_search_finds_the_best_weights_and_options_and_repeats_no_trial():
    study, best = run({"one": nearness({"a": 0.2, "like-b": 0.8}, best_step=0, best_turn=2)})
    assert best["one"] == ({"a": 1, "like-b": 4}, (0, 2))
    assert max(Counter(tuple(trial.params.values()) for trial in study.trials).values()) == 1


def test_the_reference_is_scored_and_never_blended_or_chosen():
    study, best = run({"one": nearness({"reference": 1})})
    assert [members(t) for t in study.trials if t.params["reference"]] == [["reference"]]
    assert "reference" not in best["one"][0]


def test_a_model_is_trained_alone_before_any_blend_has_it():
    study, _ = run({"one": nearness({"a": 0.5, "like-a": 0.25, "like-b": 0.25})})
    trained = set()
    for trial in study.trials:
        if len(members(trial)) == 1 and trial.params["step"] is None:
            trained.update(members(trial))
        assert trained >= set(members(trial))


def test_a_model_that_was_skipped_joins_no_blend():
    study, best = run({"one": nearness({"a": 0.5, "b": 0.5})}, skipped=["b"])
    assert [members(t) for t in study.get_trials(states=[TrialState.PRUNED])] == [["b"]]
    assert "b" not in best["one"][0]


def test_two_searches_take_turns_at_the_models_that_each_wants():
    searches = {"for a": nearness({"a": 0.9, "b": 0.1}), "for b": nearness({"a": 0.1, "b": 0.9})}
    study, _ = run(searches)
    order = dict.fromkeys(name for trial in study.trials for name in members(trial))
    assert list(order)[3:] == ["like-a", "like-b", "like-a-too", "like-b-too"]


@pytest.mark.parametrize(("ideal", "taken"), [({"a": 1}, 0), ({"b": 1}, 1)])
def test_the_preset_that_resembles_the_better_models_is_completed_first(ideal, taken):
    # Their opening models alone would speak for the other one.
    presets = [
        Preset({"a": 1, "b": 2, "like-a-too": 8}, (0, 1)),
        Preset({"a": 2, "b": 1, "like-b-too": 8}, (2, 1)),
    ]
    study, _ = run({"one": nearness(ideal)}, problem=replace(PROBLEM, presets=presets))
    blends = [
        ({name: params[name] for name in NAMES if params[name]}, (params["step"], params["turn"]))
        for params in (trial.params for trial in study.trials)
    ]
    first = next(blend for blend in blends if len(blend[0]) > 2)
    assert first == presets[taken]
    assert presets[1 - taken] not in blends


def test_a_preset_does_without_a_model_that_was_skipped():
    presets = [Preset({"b": 1}, (1, 0)), Preset({"a": 1, "b": 1, "like-a": 2}, (1, 0))]
    problem = replace(PROBLEM, presets=presets)
    _, best = run({"one": nearness({"a": 1 / 3, "like-a": 2 / 3})}, ["b"], problem)
    assert best["one"][0] == {"a": 1, "like-a": 2}


def test_a_searchs_choice_does_not_depend_on_the_other_search():
    ours = nearness({"a": 0.6, "b": 0.1, "like-b": 0.3})
    others = [nearness({"like-a": 1}), nearness({"like-b-too": 1}, best_step=0)]
    choices = [run({"other": other, "ours": ours})[1]["ours"] for other in others]
    assert choices == [run({"ours": ours})[1]["ours"]] * 2
