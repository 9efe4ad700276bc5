"""Replays the samplers on the cosines that subsets.py kept, at no cost in training.

For each fold seed and target it runs both folds' searches, and notes the held-out score and the
trainings that the two used between them.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import optuna
import typer
from optuna.samplers import RandomSampler, TPESampler

from ctxopt.evaluation.halves import draw_halves
from ctxopt.evaluation.loading import BenchmarkFile, read_benchmark
from ctxopt.evaluation.split import BenchmarkSplit
from ctxopt.samplers.adapter import SamplerAdapter
from ctxopt.samplers.beam import BeamSearch
from ctxopt.samplers.guided import GuidedSearch
from ctxopt.samplers.proposals import WORST, GeneratorSearch, SearchState
from ctxopt.samplers.subsets import Subset

Scores = dict[Subset, float]
Search = Callable[[Scores], SearchState[Subset]]


class Landscape:
    def __init__(self, table: Path) -> None:
        self.kept = dict(np.load(table))
        self.subsets = [frozenset(str(name).split("+")) for name in self.kept["subset"]]
        self.pairs = dict(zip(self.subsets, self.kept["pairs"].tolist(), strict=True))
        self.bags = [bag for subset in self.subsets if len(subset) == 1 for bag in subset]

    def folds(self, path: Path, subset: str, seeds: int) -> Iterator[list[Scores]]:
        """Yield, for each seed, every configuration's score on the two halves."""
        benchmark = read_benchmark(path, BenchmarkFile(path=str(path)))
        cosines = self.kept[path.stem]
        covered = (~np.isnan(cosines)).any(axis=0).tolist()
        whole = BenchmarkSplit.whole(path.stem, benchmark, covered)
        for seed in range(seeds):
            halves = draw_halves(benchmark.units(), benchmark.classes, seed)
            split = replace(whole, halves=halves, method="drawn")
            by_half = []
            for items in split.folds(subset)[0]:
                scores = [split.score(row, subset, items) for row in cosines]
                defined = [WORST if score is None else score for score in scores]
                by_half.append(dict(zip(self.subsets, defined, strict=True)))
            yield by_half

    def guided(self, trials: int, seed: int) -> Search:
        costs = [self.pairs[frozenset([bag])] for bag in self.bags]
        return GeneratorSearch(GuidedSearch(self.bags, costs, trials, seed))

    def adapted(self, kind: type, trials: int, seed: int) -> Search:
        axes = dict.fromkeys(self.bags, (False, True))
        make = partial(kind, seed=seed)
        sampler = SamplerAdapter(
            axes, make, trials, lambda p: p if any(p.values()) else None, None, 1
        )

        def search(scores: Scores) -> SearchState[Subset]:
            cells = {tuple(bag in subset for bag in self.bags): subset for subset in scores}
            plan = sampler._new_search(1)({cell: scores[subset] for cell, subset in cells.items()})
            return SearchState([], [cells[cell] for cell in plan.asked], cells[plan.best])

        return search

    def outcome(
        self, make: Callable[[int], Search], seed: int, halves: list[Scores]
    ) -> list[float]:
        """Return the held-out score, the trainings, and their pairs in units of all bags'."""
        plans = [make(seed)(scores) for scores in halves]
        used = {subset for plan in plans for subset in plan.asked}
        held_out = (halves[1][plans[0].best] + halves[0][plans[1].best]) / 2
        return [held_out, len(used), sum(map(self.pairs.get, used)) / max(self.pairs.values())]


def main(table: Path, targets: list[str], seeds: int = 50, budget: list[int] = [8, 12]) -> None:  # noqa: B006
    """A target is BENCHMARK_FILE:SUBSET. `budget` caps the trials of one search."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    land = Landscape(table)
    everything = frozenset(land.bags)
    samplers: dict[str, Callable[[int], Search]] = {
        "beam": lambda seed: BeamSearch(land.bags, 0.2, "beam", 5),
        "greedy": lambda seed: BeamSearch(land.bags, 0.2, "greedy", 5),
        "guided": partial(land.guided, 30),
        "all bags": lambda seed: lambda scores: SearchState([], [everything], everything),
    }
    for trials in budget:
        samplers[f"guided {trials}"] = partial(land.guided, trials)
        samplers[f"tpe {trials}"] = partial(land.adapted, TPESampler, trials)
        samplers[f"random {trials}"] = partial(land.adapted, RandomSampler, trials)
    places = [target.rpartition(":") for target in targets]
    folds = [list(land.folds(Path(path), subset, seeds)) for path, _, subset in places]
    print("sampler    held out by target, mean, less beam's (error), trainings, pairs")
    beam = None
    for name, make in samplers.items():
        found = np.array([[land.outcome(make, *fold) for fold in enumerate(f)] for f in folds])
        beam = found if beam is None else beam
        lead = (found - beam)[:, :, 0].mean(axis=0)
        mean, trainings, pairs = found.mean(axis=(0, 1))
        by_target = " ".join(f"{score:.3f}" for score in found[:, :, 0].mean(axis=1))
        error = lead.std(ddof=1) / seeds**0.5
        print(
            f"{name:10} {by_target}  {mean:.3f}  {lead.mean():+.4f} ({error:.4f})"
            f"  {trainings:5.1f}  {pairs:5.1f}"
        )


if __name__ == "__main__":
    typer.run(main)
