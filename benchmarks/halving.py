"""Cuts benchmarks in two, so that a study can be given one half and be scored on the other."""

from collections.abc import Hashable, Sequence
from pathlib import Path

import numpy as np

from ctxopt.api.scores import read_benchmarks
from ctxopt.evaluation.halves import draw_halves
from ctxopt.words import normalise

Halves = tuple[list[Path], list[Path]]


def write_ratings(path: Path, rows: Sequence[tuple[Sequence[str], float]]) -> Path:
    lines = [f"{first}\t{second}\t{rating}\n" for (first, second), rating in rows]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(["word1\tword2\tscore\n", *lines]), "utf-8")
    return path


def halve_ratings(paths: Sequence[str], seed: int, folder: Path) -> Halves:
    """A pair that several files have lies in the same half of each."""
    halves: Halves = [], []
    half_of: dict[Hashable, int] = {}
    for name, benchmark in read_benchmarks(paths).items():
        drawn = draw_halves(benchmark.units(), benchmark.classes, seed, half_of)
        rows = list(zip(benchmark.items, benchmark.ratings(), strict=True))
        for half, files in enumerate(halves):
            own = [row for row, side in zip(rows, drawn, strict=True) if side == half]
            files.append(write_ratings(folder / str(half) / f"{name}.tsv", own))
    return halves


def halve_groups(paths: Sequence[str], seed: int, folder: Path) -> Halves:
    """A line is a group, with commas between words. The second half has no word of the first."""
    (path,) = map(Path, paths)
    groups = [line.split(", ") for line in path.read_text("utf-8").splitlines()]
    sides = np.random.default_rng(seed).permutation(len(groups)) % 2
    first = [group for group, side in zip(groups, sides, strict=True) if side == 0]
    seen = {normalise(word) for group in first for word in group}
    second = [[word for word in group if normalise(word) not in seen] for group in groups]
    halves: Halves = [], []
    for half, own in enumerate([first, second]):
        file = folder / str(half) / path.name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(", ".join(each) + "\n" for each in own if len(each) > 1), "utf-8")
        halves[half].append(file)
    return halves
