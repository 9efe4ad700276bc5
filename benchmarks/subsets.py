"""Trains every subset of nine bags once, and keeps the cosines for replay.py."""

from itertools import combinations
from pathlib import Path

import numpy as np
import typer
from joblib import Parallel, delayed

from ctxopt.study.inputs import Inputs
from ctxopt.study.settings import StudySettings

BAGS = ["subj", "obj", "nummod", "acl", "amod", "prep", "adv", "compound", "conjlr"]


def main(corpus: str, benchmarks: list[str], out: Path = Path("subsets.npz")) -> None:
    settings = StudySettings(name="subsets", corpus=corpus, benchmarks=benchmarks)
    inputs = Inputs.new(settings)
    subsets = [bags for size in range(len(BAGS)) for bags in combinations(BAGS, size + 1)]

    def run(bags: tuple[str, ...]) -> dict[str, object]:
        subset = "+".join(bags)
        model = inputs.models.build(settings.configuration(subset))
        row = {"subset": subset, "pairs": model.provenance.training.pairs, "seconds": model.seconds}
        for name, benchmark in inputs.benchmarks.items():
            row[name] = benchmark.outcomes(inputs.scored(model))
        return row

    rows = [run(subsets[0])]  # builds the index before the threads share it
    rows += Parallel(-1, backend="threading", verbose=5)(map(delayed(run), subsets[1:]))
    columns = {key: np.array([row[key] for row in rows]) for key in rows[0]}
    np.savez(out, corpus=corpus, benchmarks=benchmarks, **columns)


if __name__ == "__main__":
    typer.run(main)
