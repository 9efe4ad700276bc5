"""What a study finds, and that it is honest about it."""

import random
from collections import Counter
from functools import partial
from statistics import mean

import pytest
from scipy.spatial.distance import cosine
from scipy.stats import spearmanr

import ctxopt
from ctxopt.data.planted import PLANTED
from ctxopt.errors import TrainingError
from ctxopt.ingredients import sgns
from ctxopt.study.storage.trial_result import TrialResult
from helpers import QUICK, ROOT, SMALL, finish, new_study, snapshot, stored, summary, write

NO_BASELINES = {"evaluation.baselines": []}


def rewritten(ratings, change):
    """Write the ratings again, with `change` applied to the list of scores."""
    comment, header, *rows = (line.split("\t") for line in ratings.read_text().splitlines())
    scores = change([row[3] for row in rows])
    rows = [comment, header, *([*row[:3], s] for row, s in zip(rows, scores, strict=True))]
    return write("changed.tsv", "\n".join(map("\t".join, rows)))


def proposed(search):
    return {trial.configuration for trial in search.proposed}


def test_the_search_recovers_the_planted_bags_and_shows_a_gain(planted):
    study = new_study(planted, {"targets": ["A", "V", "N", "all"], "evaluation.reseeds": 1})
    result = finish(study)
    assert result.finished
    for found in result.results[:3]:
        bags = "+".join(sorted(PLANTED[found.target]))
        assert [found.search_best, *found.fold_winners] == [bags] * 3
        assert found.verdict == "gain shown"
        assert 0 < found.interval[0] < found.gain < found.interval[1]
        assert found.reseeded.interval[0] > 0
        assert found.reseeded.held_out != found.held_out
        assert list(found.baselines) == ["bow", "posit", "deps-all", "pool-all"]
    trained = Counter(trial.configuration for trial in snapshot(study).trainings)
    assert set(trained.values()) == {1}
    assert result.trainings == len(trained) < sum(found.trainings for found in result.results)


def test_shuffled_ratings_show_no_gain(planted):
    """A 95% interval shows a false gain once in 40, so 3 of these 12 would be a chance in 350."""
    results = []
    for seed, sampler in enumerate(["beam", "tpe", "guided", "greedy"]):
        shuffled = rewritten(planted[1], partial(random.Random(seed).sample, k=720))
        settings = {"name": sampler, "sampler": sampler, "search.trials": 10, "targets": [*"AVN"]}
        settings["training.epochs"] = 3  # since no model can do better than chance
        results += finish(new_study((planted[0], shuffled), settings)).results
    assert sum(found.verdict == "gain shown" for found in results) < 3
    # Three standard errors: chance moves ρ on 240 pairs by 0.065, and a difference by 0.092.
    assert abs(mean(found.held_out for found in results)) < 3 * 0.065 / 12**0.5
    assert abs(mean(found.gain for found in results)) < 3 * 0.092 / 12**0.5


@pytest.mark.parametrize("sampler", ["beam", "greedy", "guided", "tpe", "random"])
def test_the_ratings_of_a_held_out_half_never_change_its_folds_search(planted, sampler):
    settings = {"sampler": sampler, "search.trials": 14, **NO_BASELINES}
    study = new_study(planted, settings)
    finish(study)
    halves = stored(study).definition.splits[0].halves
    flipped = rewritten(
        planted[1],
        lambda scores: [f"-{s}" if h else s for s, h in zip(scores, halves, strict=True)],
    )
    other = new_study((planted[0], flipped), settings | {"name": "flipped"})
    finish(other)
    before, after = snapshot(study).searches, snapshot(other).searches
    assert proposed(before[0]) == proposed(after[0])
    assert before[0].winner.configuration == after[0].winner.configuration
    assert before[1].winner.configuration != after[1].winner.configuration
    assert len(snapshot(study).trials) == len(snapshot(study).trained)


def test_held_out_and_gain_worked_out_from_the_vectors(planted):
    settings = {"search.bags": ["obj", "prep", "amod"], "evaluation.baselines": ["bow", "adv"]}
    study = new_study(planted, settings | {"evaluation.baseline_sizes": [1, 3]})
    found = finish(study).results[0]
    rows = [line.split("\t") for line in planted[1].read_text().splitlines()[2:]]
    halves = stored(study).definition.splits[0].halves

    def rho(spec, half):
        vectors = ctxopt.train(planted[0], spec, QUICK).vectors
        pairs = [row for row, h in zip(rows, halves, strict=True) if h == half and row[2] == "V"]
        cosines = [1 - cosine(vectors[row[0]], vectors[row[1]]) for row in pairs]
        return spearmanr(cosines, [float(row[3]) for row in pairs]).statistic

    held_out = (rho(found.fold_winners[0], 1) + rho(found.fold_winners[1], 0)) / 2
    picks = [
        max(
            ["bow:1 subsample=pairs", "bow:3 subsample=pairs", "adv"],
            key=lambda spec: rho(spec, half),
        )
        for half in (0, 1)
    ]
    assert found.held_out == pytest.approx(held_out, abs=1e-3)
    assert found.gain == pytest.approx(
        held_out - (rho(picks[0], 1) + rho(picks[1], 0)) / 2, abs=1e-3
    )


def test_nothing_is_chosen_on_a_given_test_part(planted):
    lines = [line for line in planted[1].read_text().splitlines() if "\tV\t" in line]
    write("dev.tsv", "\n".join(lines[:100]))
    write("test.tsv", "\n".join("\t-".join(line.rsplit("\t", 1)) for line in lines[100:]))
    study = new_study((planted[0], "dev.tsv"), {"evaluation.test": "test.tsv", **NO_BASELINES})
    found = finish(study).results[0]
    assert (found.search_best, found.fold_winners, found.scored) == ("obj+prep", ["obj+prep"], 240)
    assert found.held_out < -0.8 < 0.8 < found.answer.score


def test_the_default_grid_trains_84_of_its_96_cells(planted):
    study = new_study(planted, {"space": "windows", "training.epochs": 1, "training.dim": 4})
    assert finish(study).trainings == 84
    grid = summary(study)
    assert len(grid.cells) == 96
    assert "the" in grid.definition.settings.contexts.stop_words
    values = {t.number: t.value for t in stored(study).studies["search"].trials}
    right = [values[trial.number] for cell, trial in grid.cells if cell["position"] == "right"]
    score = partial(TrialResult.score, target=grid.columns[0])
    assert grid.cell_mean(score, position="right") == pytest.approx(sum(right) / 32)


def test_a_grid_can_have_training_axes_and_two_objectives(planted):
    questions = [f"verb{n} verb{n + 1} noun{n} noun{n + 1}" for n in range(40)]
    write("analogies.txt", "\n".join([": made-up", *questions]))
    grid = {"size": 2, "weighting": "harmonic", "position": "right", "cross": "no", "stop": "keep"}
    settings = {"space": "windows", "grid": grid | {"model": ["sgns", "cbow"], "lr": [0.05, 1e39]}}
    data = planted[0], [planted[1], "analogies.txt"]
    result = finish(new_study(data, settings | {"targets": ["V", "semantic"], **NO_BASELINES}))
    assert (result.finished, result.trainings) == (True, 2)
    assert [found.benchmark for found in result.results] == ["generated-ratings", "analogies"]
    assert result.failed == {
        f"window:size=2,weighting=harmonic,position=right lr=1e+39{model}": (
            "Training diverged at lr=1e+39. Lower lr."
        )
        for model in ("", " model=cbow")
    }


def test_a_study_can_search_weights(planted):
    search = {"bags": ["obj", "amod"], "weights": [0, 0.5, 1], "trials": 8}
    study = new_study(planted, {"sampler": "random", "search": search, **NO_BASELINES})
    assert finish(study).trainings == 8
    assert "amod*0.5+obj" in summary(study).trial_by_text


OBJECTIVE = """
from scipy.spatial.distance import cosine
ROWS = [line.split("\\t") for line in open({path!r}) if "\\tV\\t" in line]

def errors(vectors):
    return [-abs(1 - cosine(vectors[a], vectors[b]) - float(s) / 10) for a, b, _, s in ROWS]

def size(vectors):
    return {{"few": -len(vectors)}}
"""


def test_the_users_function_steers(planted):
    write("mine.py", OBJECTIVE.format(path=str(planted[1])))
    settings = {"search": {"bags": ["obj", "prep"], "threshold": -1e9}, "targets": "all"}
    by_example = finish(new_study(planted, settings | {"objective": "mine.py:errors"})).results[0]
    assert (by_example.benchmark, by_example.total) == ("objective", 240)
    assert -1 < by_example.held_out < 0
    assert by_example.interval[0] <= by_example.gain <= by_example.interval[1]
    settings |= {"objective": "mine.py:size", "name": "scalar", "targets": "few"}
    scalar = finish(new_study(planted, settings)).results[0]
    assert (scalar.answer.score, scalar.held_out, scalar.gain) == (-360, None, None)


def test_an_empty_pool_ends_the_study_after_the_single_bags(planted):
    result = finish(new_study(planted, {"search": {"threshold": 0.99, "min_pool": 0}}))
    assert (result.finished, result.results[0].trainings) == (True, 7)
    assert result.results[0].search_best is None
    assert result.results[0].answer.configuration in ("obj", "prep")
    assert "the pool is empty" in result.notes[-1]


def test_the_worked_example_of_an_objective(planted):
    objective = f"{ROOT}/studies/word_class_objective.py:accuracy"
    settings = {"corpus": planted[0], "objective": objective, "search.bags": ["obj", "amod"]}
    file = ROOT / "studies/own-objective.toml"
    found = finish(ctxopt.create_study(file, settings | QUICK, storage="journal.log")).results[0]
    assert (found.total, found.held_out > 0.9) == (228, True)


def test_no_gain_is_shown_if_the_fresh_seeds_fail(planted, monkeypatch):
    train = sgns.train

    def fail_under_fresh_seeds(stream, settings, *others):
        if settings.seed != 1:
            raise TrainingError("It diverged.")
        return train(stream, settings, *others)

    monkeypatch.setattr(sgns, "train", fail_under_fresh_seeds)
    found = finish(new_study(planted, SMALL | {"evaluation.reseeds": 1})).results[0]
    assert found.interval[0] > 0
    assert (found.reseeded, found.verdict) == (None, "no gain shown")
