"""Simulates how often `compare`'s interval covers a known difference, and an answer's optimism.

Each simulated benchmark is a sample from a population in which the true scores are known.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import permutations

import numpy as np
import typer
from scipy.stats import norm

from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.vectors import Vectors
from ctxopt.evaluation.analogy import Analogies
from ctxopt.evaluation.benchmark import Benchmark, Outcomes
from ctxopt.evaluation.comparison import compare_outcomes
from ctxopt.evaluation.groups import Groups
from ctxopt.evaluation.halves import draw_halves
from ctxopt.evaluation.labels import Labels
from ctxopt.evaluation.similarity import Similarity
from ctxopt.evaluation.split import BenchmarkSplit
from ctxopt.evaluation.target import Target, mean_score

Sample = tuple[Benchmark, list[Outcomes]]
SHARED_ERROR = 0.6  # the share of their error variance that two models of one corpus have in common
PAIR_SHARE = 0.3  # of the variance of a question's difficulty, from each of its two pairs


def rated_pairs(items: int, rhos: list[float], random: np.random.Generator) -> Sample:
    """Return ratings, and the cosines of models whose true Spearman's ρ are `rhos`."""
    ratings, common = random.normal(size=(2, items))
    cosines = []
    for rho in rhos:
        pearson = 2 * np.sin(np.pi * rho / 6)  # for normal variables
        error = np.sqrt(SHARED_ERROR) * common + np.sqrt(1 - SHARED_ERROR) * random.normal(
            size=items
        )
        cosines.append(np.float32(pearson * ratings + np.sqrt(1 - pearson**2) * error))
    pairs = [(f"a{number}", f"b{number}") for number in range(items)]
    return Similarity(pairs, [""] * items, "", ratings.tolist(), [("", "")] * items), cosines


def analogies(
    sections: int, pairs: int, accuracies: list[float], random: np.random.Generator
) -> Sample:
    """Return sections that cross some pairs, and the answers of models with these accuracies."""
    crossed = list(permutations(range(pairs), 2))
    first, second = np.array(
        [(s * pairs + i, s * pairs + j) for s in range(sections) for i, j in crossed]
    ).T
    common = random.normal(size=sections * pairs)
    answers = []
    for accuracy in accuracies:
        own = random.normal(size=len(common))
        of_pair = np.sqrt(SHARED_ERROR) * common + np.sqrt(1 - SHARED_ERROR) * own
        difficulty = np.sqrt(PAIR_SHARE) * (of_pair[first] + of_pair[second])
        difficulty += np.sqrt(1 - 2 * PAIR_SHARE) * random.normal(size=len(first))
        answers.append(np.float32(difficulty < norm.ppf(accuracy)))
    questions = [(f"a{i}", f"b{i}", f"a{j}", f"b{j}") for i, j in zip(first, second, strict=True)]
    return Analogies(questions, [""] * len(questions), "", "3cosadd"), answers


def noisy_copies(
    signal: np.ndarray, noises: list[float], random: np.random.Generator
) -> list[Vectors]:
    """Return for each model the vectors of the words w0, w1 and so on: the signal, and noise."""
    words, common = [f"w{n}" for n in range(len(signal))], random.normal(size=signal.shape)
    models = []
    for noise in noises:
        own = random.normal(size=signal.shape)
        error = np.sqrt(SHARED_ERROR) * common + np.sqrt(1 - SHARED_ERROR) * own
        models.append(Vectors(words, np.float32(signal + noise * error)))
    return models


def word_groups(count: int, size: int, are_fixed: bool, random: np.random.Generator) -> Sample:
    """Return groups, and the outcomes of two models whose words lie around their group's centre.

    If the groups `are_fixed`, each sample draws new words of the same ones.
    """
    centres = (np.random.default_rng(1) if are_fixed else random).normal(size=(count, 20))
    a, b = noisy_copies(centres.repeat(size, axis=0), [1.2, 1.3], random)
    groups = [tuple(sorted(a.words[n * size : (n + 1) * size])) for n in range(count)]
    benchmark = Groups.of(dict.fromkeys(groups, ""), "")
    return benchmark, [benchmark.outcomes(Embedder.of_vectors(each)) for each in (a, b)]


def labelled_texts(count: int, random: np.random.Generator) -> Sample:
    """Return texts with four labels, and the outcomes of two models. Each text is one new word."""
    labels = random.integers(4, size=count)
    a, b = noisy_copies(np.eye(20)[labels], [0.7, 0.8], random)
    benchmark = Labels([(word,) for word in a.words], list(map(str, labels)), "", a.words)
    return benchmark, [benchmark.outcomes(Embedder.of_vectors(each)) for each in (a, b)]


def coverage_of_the_mean(draw: Callable[[np.random.Generator], Sample], samples: int) -> float:
    """Return the share of intervals that cover the mean difference over all the samples."""
    random, differences, intervals = np.random.default_rng(0), [], []
    for seed in range(samples):
        benchmark, (a, b) = draw(random)
        unclassed = replace(benchmark, classes=[""] * len(a))  # spares the subsets' intervals
        (comparison,) = compare_outcomes("simulated", unclassed, a, b, seed)
        differences.append(comparison.difference)
        intervals.append(comparison.interval)
    return float(np.mean([low <= np.mean(differences) <= high for low, high in intervals]))


def coverage(
    draw: Callable[..., Sample], scores: list[float], samples: int, by_item: bool = False
) -> float:
    """Return the share of intervals that cover the true difference of two scores."""
    random, covered = np.random.default_rng(0), 0
    for seed in range(samples):
        benchmark, (a, b) = draw(scores, random)
        if by_item:  # give each question words of its own, so that none shares a pair
            items = [
                tuple(f"{word}-{n}" for word in item) for n, item in enumerate(benchmark.items)
            ]
            benchmark = replace(benchmark, items=items)
        low, high = compare_outcomes("simulated", benchmark, a, b, seed)[0].interval
        covered += low <= scores[0] - scores[1] <= high
    return covered / samples


def optimism(items: int, rhos: list[float], samples: int) -> float:
    """Return by how much the best held-out score of some procedures exceeds that one's true ρ."""
    random, excess = np.random.default_rng(0), []
    for seed in range(samples):
        benchmark, cosines = rated_pairs(items, rhos, random)
        halves = draw_halves(benchmark.units(), benchmark.classes, seed)
        whole = BenchmarkSplit.whole("simulated", benchmark, [True] * items)
        target = Target.of("all", replace(whole, halves=halves, method="drawn"), "all")
        held_out = [
            mean_score(target.held_out_score({"simulated": [each]}, fold) for fold in (0, 1))
            for each in cosines
        ]
        best = int(np.argmax(held_out))
        excess.append(held_out[best] - rhos[best])
    return float(np.mean(excess))


def main(samples: int = 400) -> None:
    print(f"Coverage of the 95% interval, in {samples} samples each")
    for items in (50, 200, 1000):
        share = coverage(partial(rated_pairs, items), [0.40, 0.35], samples)
        print(f"  {items:5} rated pairs, ρ of 0.40 and 0.35: {share:.1%}", flush=True)
    for sections, pairs in ((2, 20), (4, 30)):
        draw, scores = partial(analogies, sections, pairs), [0.50, 0.45]
        by_pair, by_item = (coverage(draw, scores, samples, each) for each in (False, True))
        print(
            f"  {sections} sections of {pairs} pairs, accuracy of 0.50 and 0.45: {by_pair:.1%} "
            f"(resampling questions would give {by_item:.1%})",
            flush=True,
        )
    for count, size, are_fixed in ((200, 3, False), (20, 24, False), (20, 24, True)):
        share = coverage_of_the_mean(partial(word_groups, count, size, are_fixed), samples)
        which = "the same" if are_fixed else "new"
        print(f"  {count} groups of {size} words, {which} in each sample: {share:.1%}", flush=True)
    for count in (200, 1000):
        share = coverage_of_the_mean(partial(labelled_texts, count), samples)
        print(f"  {count:5} labelled texts: {share:.1%}", flush=True)
    print("Optimism of the best held-out score among 7 procedures: all equal, and 0.03 apart")
    for items in (100, 200, 1000, 3000):
        equal = optimism(items, [0.35] * 7, samples)
        apart = optimism(items, [0.35 - 0.03 * step for step in range(7)], samples)
        print(f"  {items:5} rated pairs: {equal:+.3f} {apart:+.3f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
