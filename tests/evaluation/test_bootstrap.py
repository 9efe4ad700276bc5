from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from scipy.stats import bootstrap, spearmanr

from ctxopt.evaluation.analogy import Analogies
from ctxopt.evaluation.bootstrap import difference_interval, resampled_scores
from ctxopt.evaluation.comparison import compare_outcomes
from ctxopt.evaluation.split import BenchmarkSplit
from ctxopt.evaluation.target import Target, TargetPart

RANDOM = np.random.default_rng(0)
RATINGS = RANDOM.normal(size=160)
WINNER, BASELINE = np.float32(RATINGS + RANDOM.normal(size=(2, 160)) * [[0.7], [1.5]])
SPLIT = BenchmarkSplit(
    "b", "similarity", [""] * 160, RATINGS.tolist(), [True] * 160, [0, 1] * 80, "drawn"
)


def interval(target):
    by_benchmark = [{"b": [each], "twin": [each]} for each in (WINNER, BASELINE)]
    return difference_interval(*(resampled_scores(target, [[o]] * 2, 1) for o in by_benchmark))


def test_the_interval_agrees_with_scipys_bootstrap():
    def gain(*halves):
        rhos = [[spearmanr(run[h], RATINGS[h])[0] for run in (WINNER, BASELINE)] for h in halves]
        return np.mean(rhos, axis=0) @ [1, -1]

    halves = [fold.held_out for fold in SPLIT.folds("all")]
    expected = bootstrap(halves, gain, n_resamples=600, method="percentile", random_state=0)
    found = interval(Target.of("t", SPLIT, "all"))
    assert found == pytest.approx(tuple(expected.confidence_interval), abs=0.02)


def test_pooling_a_benchmark_with_its_twin_does_not_narrow_the_interval():
    split = replace(SPLIT, units=[[number] for number in range(160)])
    parts = TargetPart(split, "all"), TargetPart(replace(split, name="twin"), "all")
    assert interval(Target("t", parts)) == pytest.approx(interval(Target.of("t", split, "all")))


def test_an_analogy_interval_is_as_wide_as_its_pairs_make_it():
    """A answers the questions that start with every other pair, and B none.

    That is a proportion of 0.5 among 40 pairs, however many questions are made of them.
    """
    crossed = list(permutations(range(40), 2))
    questions = [(f"a{i}", f"b{i}", f"a{j}", f"b{j}") for i, j in crossed]
    benchmark = Analogies(questions, [""] * len(questions), "", "3cosadd")
    a = np.float32([i % 2 for i, _ in crossed])
    low, high = compare_outcomes("q", benchmark, a, 0 * a)[0].interval
    assert (high - low) / 2 == pytest.approx(1.96 * (0.25 / 40) ** 0.5, rel=0.12)
