"""Trains every subset of nine bags once, and keeps the cosines for replay.py."""

from itertools import combinations
from pathlib import Path

import numpy as np
import typer
from joblib import Parallel, delayed

from ctxopt.contexts.spec import Bags
from ctxopt.study.materials import Materials
from ctxopt.study.objective import measure
from ctxopt.study.recipe import Recipe
from ctxopt.study.settings import StudySettings

BAGS = ["subj", "obj", "nummod", "acl", "amod", "prep", "adv", "compound", "conjlr"]


def main(corpus: str, benchmarks: list[str], out: Path = Path("subsets.npz")) -> None:
    settings = StudySettings(name="subsets", corpus=corpus, benchmarks=benchmarks)
    materials = Materials.open(settings)
    subsets = [bags for size in range(len(BAGS)) for bags in combinations(BAGS, size + 1)]

    def run(bags: tuple[str, ...]) -> dict[str, object]:
        recipe = Recipe(str(Bags(dict.fromkeys(bags, 1.0))))
        model, pairs, outcomes = measure(materials, recipe, settings.training)
        return {"subset": "+".join(bags), "pairs": pairs, "seconds": model.seconds, **outcomes}

    rows = [run(subsets[0])]  # builds the index before the threads share it
    rows += Parallel(-1, backend="threading", verbose=5)(map(delayed(run), subsets[1:]))
    columns = {key: np.array([row[key] for row in rows]) for key in rows[0]}
    np.savez(out, corpus=corpus, benchmarks=benchmarks, **columns)


if __name__ == "__main__":
    typer.run(main)
