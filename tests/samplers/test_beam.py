import random
import runpy
from itertools import combinations

import optuna
import pytest

from ctxopt.samplers import BeamSearchSampler
from helpers import ROOT


def run(sampler, bags, fitness, direction="maximize"):
    study = optuna.create_study(direction=direction, sampler=sampler)
    tried = []

    def objective(trial):
        tried.append(frozenset(b for b in bags if trial.suggest_categorical(b, [False, True])))
        return fitness(tried[-1])

    study.optimize(objective, n_trials=500)
    assert len(study.trials) == len(tried) == len(set(tried))
    return study, set(tried)


def algorithm_1(bags, fitness, threshold):
    """The paper's pseudo-code, line by line, with our order for ties."""
    scored = {frozenset([bag]) for bag in bags}
    pool = frozenset(bag for bag in bags if fitness(frozenset([bag])) >= threshold)
    candidates, level, best = {pool}, len(pool), set()
    scored |= {pool} - {frozenset()}
    while level > 0 and candidates:
        following = set()
        best = {min(candidates | best, key=lambda r: (-fitness(r), len(r), sorted(r)))}
        for parent in candidates:
            for bag in parent:
                if child := parent - {bag}:
                    scored.add(child)
                    if fitness(child) >= fitness(parent):
                        following.add(child)
        level, candidates = level - 1, following
    return next(iter(best), None), scored


@pytest.mark.parametrize("seed", range(60))
def test_the_sampler_equals_algorithm_1_on_random_landscapes_with_ties(seed):
    draw = random.Random(seed)
    bags = draw.sample("abcdef", draw.randint(1, 6))
    subsets = [frozenset(c) for size in range(6) for c in combinations(bags, size + 1)]
    landscape = {subset: draw.randint(1, 5) / 10 for subset in subsets}
    best, scored = algorithm_1(bags, landscape.get, 0.2)
    sampler = BeamSearchSampler(bags, threshold=0.2)
    study, tried = run(sampler, bags, landscape.get)
    assert tried == scored
    if best:
        assert sampler.best_subset(study) == best
    else:
        with pytest.raises(ValueError, match="pool is empty"):
            sampler.best_subset(study)


def landscape(**scores):
    return lambda subset: scores.get("".join(sorted(subset)), 0.2)


FORK = landscape(abcd=0.5, abc=0.6, abd=0.55, ad=0.9)
VALLEY = landscape(abcd=0.5, bcd=0.4, cd=0.8)


@pytest.mark.parametrize(
    ("variant", "fitness", "best", "trials"),
    [
        ("beam", FORK, "ad", 14),
        ("greedy", FORK, "abc", 12),
        ("greedy", landscape(), "abcd", 9),
        ("beam", VALLEY, "abcd", 9),
        ("persistent", VALLEY, "cd", 12),
        ("exhaustive", VALLEY, "cd", 15),
    ],
)
def test_variants_worked_out_on_paper(variant, fitness, best, trials):
    sampler = BeamSearchSampler(list("abcd"), variant=variant)
    study, tried = run(sampler, "abcd", fitness)
    assert (sampler.best_subset(study), len(tried)) == (set(best), trials)


def test_min_pool_tops_up_with_the_best_bags():
    sampler = BeamSearchSampler(list("abcd"), threshold=0.5, min_pool=2)
    study, tried = run(sampler, "abcd", landscape(a=0.6, c=0.3, ac=0.7))
    assert (sampler.best_subset(study), len(tried)) == (set("ac"), 5)


def test_minimising_turns_the_threshold_round():
    sampler = BeamSearchSampler(list("abcd"), threshold=0.3)
    study, tried = run(sampler, "abcd", landscape(d=0.9, ab=0.1), "minimize")
    assert sampler.best_subset(study) == set("ab")
    assert [subset for subset in tried if "d" in subset] == [{"d"}]


def test_several_searches_share_their_trials():
    searches = {"high": lambda t: t.value, "low": lambda t: 1 - t.value}
    sampler = BeamSearchSampler(list("abcd"), searches=searches)
    study, _ = run(sampler, "abcd", FORK)
    assert [sampler.best_subset(study, name) for name in searches] == [set("ad"), set("a")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"bags": ["a", "a"]}, "different names"),
        ({"bags": []}, "needs a parameter"),
        ({"bags": ["a"], "variant": "bean"}, "Unknown variant"),
        ({"bags": list("abcdefghijklmnopq"), "variant": "exhaustive"}, "limited to 16 bags"),
    ],
)
def test_wrong_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        BeamSearchSampler(**arguments)


def test_the_feature_selection_example():
    example = runpy.run_path(ROOT / "docs/examples/feature_selection.py")
    assert {"bmi", "s5"} <= example["sampler"].best_subset(example["study"])
    assert len(example["study"].trials) < 2**10 / 4
