"""Trains the default blend with several seeds, and says how many neighbours they share.

It also sets each neighbour's support beside how often the other trainings list it again. Each
training is a whole command from an empty cache.
"""

import shlex
from itertools import combinations
from pathlib import Path
from random import Random
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import typer
from default_blend import EARLIER, NOW, common_scores, train_default
from reruns import print_table
from timing import CTXOPT

import ctxopt

WORDS, MIN_COUNT, NEAREST = 300, 50, 10
SUPPORT_BOUNDS = [(0, 0.3), (0.3, 0.55), (0.55, 0.8), (0.8, 1.01)]


def nearest(model: ctxopt.Embedder | ctxopt.Vectors, words: list[str]) -> list[set[str]]:
    lists = ctxopt.neighbours(model, words, count=NEAREST)
    return [{neighbour.word for neighbour in each.neighbours} for each in lists]


def shared(lists: list[list[set[str]]]) -> float:
    """Return the mean number of neighbours that two trainings share."""
    couples = (zip(a, b, strict=True) for a, b in combinations(lists, 2))
    return mean(len(a & b) for couple in couples for a, b in couple)


def print_calibration(models: list[ctxopt.Embedder], words: list[str]) -> None:
    again = [nearest(model, words) for model in models[1:]]
    support, stayed = np.array(
        [
            (neighbour.support, mean(neighbour.word in lists[place] for lists in again))
            for place, each in enumerate(ctxopt.neighbours(models[0], words, count=NEAREST))
            for neighbour in each.neighbours
        ]
    ).T
    rows = []
    for low, high in SUPPORT_BOUNDS:
        chosen = (low <= support) & (support < high)
        figures = [
            f"{each[chosen].mean():.2f}" if chosen.any() else "" for each in (support, stayed)
        ]
        rows.append([f"{low:g} to {min(high, 1):g}", f"{chosen.sum():,}", *figures])
    print_table("Support", ["support", "neighbours", "its mean", "share that stayed"], rows)


def main(
    corpus: str,
    benchmarks: list[str],
    language: str = "en",
    seeds: int = 3,
    earlier: Annotated[str | None, typer.Option(help="The command of another release.")] = None,
) -> None:
    programs = {NOW: CTXOPT} | ({EARLIER: shlex.split(earlier)} if earlier else {})
    with TemporaryDirectory() as temporary:
        runs: dict[str, list] = {name: [] for name in programs}
        for seed in range(1, seeds + 1):
            for name, program in programs.items():
                out = Path(temporary, f"{seed}" if name == NOW else f"{seed}.bin")
                runs[name].append((out, train_default(program, corpus, language, seed, out)))
        scores = common_scores(
            {name: [out for out, _ in runs[name]] for name in runs}, benchmarks, language
        )
        models = {NOW: [ctxopt.load(out) for out, _ in runs[NOW]]}
        models |= (
            {EARLIER: [ctxopt.Vectors.load(out) for out, _ in runs[EARLIER]]} if earlier else {}
        )

    vocabulary = models[NOW][0].lookup
    known = set(models[EARLIER][0].words if earlier else vocabulary.words)
    counted = zip(vocabulary.words, vocabulary.counts, strict=True)
    words = Random(1).sample(
        [w for w, count in counted if count >= MIN_COUNT and w in known], WORDS
    )
    rows = [
        [
            name,
            f"{shared([nearest(model, words) for model in models[name]]):.1f}",
            f"{median(timing.cpu_seconds for _, timing in runs[name]):.0f}",
            *(f"{score:.3f}" for score in scores[name].values()),
        ]
        for name in programs
    ]
    print_table(corpus, ["", f"shared of {NEAREST}", "CPU seconds", *scores[NOW]], rows)
    print_calibration(models[NOW], words)


if __name__ == "__main__":
    typer.run(main)
