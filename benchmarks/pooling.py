"""Compares ways to weigh a text's words, on the development parts of some sets of sentences.

Sentence pairs are scored by Spearman's ρ, and labelled texts by the accuracy of `ctxopt evaluate`.
The test files are left out, so that they can still check the choice.
"""

from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import numpy as np
import typer
from reruns import print_table
from scipy.stats import spearmanr

import ctxopt
from ctxopt.embedder import analyser, pooling

Weigh = Callable[[np.ndarray], np.ndarray]  # from the words' shares of the corpus

WEIGHTS: dict[str, Weigh] = {
    "plain mean": np.ones_like,
    "−log share": lambda shares: -np.log(shares),
    **{f"a = {a:g}": lambda shares, a=a: a / (a + shares) for a in (1e-2, 3e-3, 1e-3, 3e-4, 1e-4)},
}


def pair_score(model: ctxopt.Embedder, path: Path) -> float:
    rows = [line.split("\t") for line in path.read_text().splitlines()]
    first, second, ratings = zip(*rows, strict=True)
    cosines = (model.encode(first) * model.encode(second)).sum(axis=1)
    return spearmanr(list(map(float, ratings)), cosines).statistic


def scores(folder: Path, weigh: Weigh, pairs: list[Path], labels: list[Path]) -> list[float]:
    model = ctxopt.load(folder)
    counts, is_word = model.lookup.counts, pooling.word_weights(model.lookup) > 0
    weights = np.float32(weigh(counts / counts.sum()) * is_word)
    with patch.object(analyser, "word_weights", return_value=weights):
        found = [pair_score(model, path) for path in pairs]
        return found + [
            ctxopt.evaluate(model, {"path": path, "kind": "labels"})[0].score for path in labels
        ]


def main(model: Path, pairs: list[Path] = [], labels: list[Path] = []) -> None:  # noqa: B006
    """MODEL is a folder. A file of --pairs has two sentences and a rating on each line."""
    rows = []
    for name, weigh in WEIGHTS.items():
        found = scores(model, weigh, pairs, labels)
        rows.append([name, *(f"{score:.3f}" for score in [*found, np.mean(found)])])
    print_table(str(model), ["", *(path.stem for path in [*pairs, *labels]), "mean"], rows)


if __name__ == "__main__":
    typer.run(main)
