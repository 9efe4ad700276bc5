"""Groups of words: their score, and halves that know nothing of each other."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import NearestNeighbors

import ctxopt
from ctxopt import Embedder, Vectors
from ctxopt.evaluation.comparison import compare_models
from ctxopt.evaluation.groups import Groups
from ctxopt.evaluation.halves import draw_halves
from ctxopt.evaluation.split import BenchmarkSplit
from helpers import write


def made_up(count, size):
    return [[f"w{group}x{n}" for n in range(size)] for group in range(count)]


def clustered(groups, noise, seed=0, dim=16):
    """Each word is the sum of its groups' centres, and noise."""
    random, sums = np.random.default_rng(seed), {}
    for group in groups:
        centre = random.normal(size=dim)
        for word in group:
            sums[word] = sums.get(word, 0) + centre
    matrix = np.array(list(sums.values())) + noise * random.normal(size=(len(sums), dim))
    return Vectors(list(sums), np.float32(matrix))


def without(vectors, words):
    kept = [word for word in vectors.words if word not in words]
    return Vectors(kept, np.array([vectors[word] for word in kept]))


def score(vectors, groups):
    path = write("groups.txt", "\n".join(map(", ".join, groups)))
    return ctxopt.evaluate(vectors, {"path": path, "kind": "groups", "columns": "all"})[0]


def benchmark_of(groups):
    return Groups.of({tuple(sorted(group)): "" for group in groups}, "")


def halved(benchmark, covered=None, seed=1):
    whole = BenchmarkSplit.whole("b", benchmark, covered or [True] * len(benchmark.items))
    halves = draw_halves(benchmark.units(), benchmark.classes, seed)
    return replace(whole, halves=halves, method="drawn").narrowed(benchmark)


def outcomes(benchmark, split, vectors):
    return benchmark.outcomes_by_fold(Embedder.of_vectors(vectors), split.folds("all"))[0]


def compared(name, benchmark, *sides):
    return compare_models(name, benchmark, *map(Embedder.of_vectors, sides))


def test_a_case_worked_out_on_paper():
    # By angle, a finds b first; b finds c before a; c finds b and a before d; d finds c first.
    degrees = {"a": 0, "other": 1, "b": 20, "c": 30, "d": 90, "lone": 91}
    angles = np.radians(list(degrees.values()))
    vectors = Vectors(list(degrees), np.float32([np.cos(angles), np.sin(angles)]).T)
    found = score(vectors, [["a", "b"], ["c", "d"], ["lone", "unknown"]])
    assert found.score == pytest.approx((1 + 1 / 2 + 1 / 3 + 1) / 4)
    assert (found.scored, found.total) == (4, 6)


@pytest.mark.parametrize("block", [2**24, 1000])
def test_the_score_equals_that_of_scikit_learns_neighbours(monkeypatch, block):
    monkeypatch.setattr("ctxopt.evaluation.groups._BLOCK_COSINES", block)
    random = np.random.default_rng(0)
    groups = [[f"w{n}" for n in random.choice(200, size, False)] for size in [2, 3, 9] * 20]
    vectors = clustered(groups, noise=1.5)
    neighbours = NearestNeighbors(metric="cosine").fit(vectors.matrix)
    reciprocals = []
    _, orders = neighbours.kneighbors(n_neighbors=len(vectors) - 1)
    for word, order in zip(vectors.words, orders, strict=True):
        mates = {mate for group in groups if word in group for mate in group}
        reciprocals.append(1 / (1 + [vectors.words[row] in mates for row in order].index(True)))
    assert 0.2 < score(vectors, groups).score == pytest.approx(np.mean(reciprocals))


@pytest.mark.parametrize(
    "groups",
    [made_up(1000, 4), made_up(2, 2000), [["hub", f"w{n}"] for n in range(4000)]],
    ids=["small groups", "large categories", "a word in every group"],
)
def test_scoring_takes_less_memory_than_half_the_cosines_of_all_pairs(groups):
    vectors = clustered(groups, noise=1)
    tracemalloc.start()
    try:
        benchmark_of(groups).outcomes(Embedder.of_vectors(vectors))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 4000**2 * vectors.matrix.itemsize / 2


def test_perfect_vectors_score_1_random_ones_chance_and_equal_ones_less():
    groups = made_up(200, 2)
    assert score(clustered(groups, noise=0), groups).score == 1
    chance = np.mean(1 / np.arange(1, 400))  # the one mate is at any of 399 ranks
    random = [score(clustered(groups, 1e6, seed), groups).score for seed in range(10)]
    assert np.mean(random) == pytest.approx(chance, abs=0.004)
    equal = Vectors(clustered(groups, 0).words, np.ones((400, 7), np.float32))
    assert score(equal, groups).score == pytest.approx(1 / 399)


@given(st.lists(st.sets(st.integers(0, 40), min_size=2, max_size=20), min_size=1, max_size=12))
def test_every_word_has_one_half_and_a_mate_there_whatever_the_order(numbers):
    groups = [[f"w{n}" for n in group] for group in numbers]
    benchmark, backwards = benchmark_of(groups), benchmark_of(groups[::-1])
    split = halved(benchmark)
    half_of = dict(zip(benchmark.items, split.halves, strict=True))
    assert all(split.covered) and set(split.halves) <= {0, 1}
    assert half_of == dict(zip(backwards.items, halved(backwards).halves, strict=True))


def test_two_large_categories_stand_in_both_halves():
    benchmark = Groups.of({tuple(sorted(g)): g[0] for g in made_up(2, 24)}, "")
    split = halved(benchmark)
    assert [len(half) for name in ("w0x0", "w1x0") for half in split.folds(name)[0]] == [12] * 4


def test_a_half_is_scored_without_the_others_groups_or_vectors():
    groups = made_up(4, 30)
    benchmark, vectors = benchmark_of(groups), clustered(groups, noise=2)
    split = halved(benchmark)
    development, held_out = split.folds("all")[0]
    moved = np.arange(120)
    moved[held_out] = np.random.default_rng(0).permutation(held_out)
    shuffled = replace(benchmark, groups=[moved[group].tolist() for group in benchmark.groups])
    fewer = without(vectors, {benchmark.items[item][0] for item in held_out})
    expected = outcomes(benchmark, split, vectors)
    for found in (outcomes(shuffled, split, vectors), outcomes(benchmark, split, fewer)):
        assert (found[development] == expected[development]).all()
        assert (found[held_out] != expected[held_out]).any()


def test_a_trial_gains_nothing_from_having_other_words_or_fewer():
    groups = made_up(150, 3)
    benchmark, vectors = benchmark_of(groups), clustered(groups, noise=1.2)
    rare = set(vectors.words[::7])
    split = halved(benchmark, [word not in rare for (word,) in benchmark.items])

    def trial(vectors):
        return split.subset_scores([outcomes(benchmark, split, vectors)])["all"]

    assert trial(vectors) == trial(without(vectors, rare))
    assert trial(without(vectors, rare | set(vectors.words[1::7]))) < trial(vectors)


def test_a_study_samples_whole_groups_of_a_large_file(monkeypatch):
    monkeypatch.setattr(Groups, "max_half_items", 50)
    split = halved(benchmark_of(made_up(100, 3)))
    assert [len(half) for half in split.folds("all")[0]] == [48, 48]
    assert (split.total("all"), len(split.unsampled)) == (96, 204)


def test_compared_vectors_are_ranked_among_the_words_that_both_have():
    groups = made_up(40, 3)
    vectors = clustered(groups, noise=1.5)
    fewer = without(vectors, vectors.words[:32])
    (same,) = compared("b", benchmark_of(groups), vectors, fewer)
    assert (same.difference, same.items, same.covered, same.total) == (0, 87, (120, 87), 120)
    (better,) = compared("b", benchmark_of(groups), clustered(groups, 0.5), vectors)
    assert 0 < better.interval[0] < better.difference < better.interval[1]


def test_words_with_a_mate_in_another_part_widen_the_interval_by_the_root_of_two(monkeypatch):
    groups = [*made_up(20, 24), ["a", "b", "c"]]
    benchmark = benchmark_of(groups)
    assert benchmark.linked_items() == list(range(480))

    def width():
        (found,) = compared("b", benchmark, clustered(groups, 1.2), clustered(groups, 1.3, 1))
        return found.interval[1] - found.interval[0]

    wide = width()
    monkeypatch.setattr(Groups, "linked_items", lambda self: [])
    assert wide / width() == pytest.approx(2**0.5, abs=0.1)
