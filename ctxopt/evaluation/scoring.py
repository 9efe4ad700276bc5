"""Scores a set of vectors on a whole benchmark."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import Benchmark
from ctxopt.evaluation.lexicon import Lexicon
from ctxopt.evaluation.yardstick import Yardstick
from ctxopt.training.vectors import Vectors


@dataclass(frozen=True)
class Score:
    """Spearman's ρ, or the share of right answers, on the `scored` of a subset's `total` items."""

    benchmark: str
    subset: str
    score: float
    scored: int
    total: int


def score_vectors(vectors: Vectors, name: str, benchmark: Benchmark) -> list[Score]:
    """Items with an unknown word are left out, as in gensim."""
    logging.getLogger("ctxopt").info("%s: %s.", name, benchmark.note)
    outcomes = benchmark.outcomes(vectors, Lexicon(vectors.words))
    known = (~np.isnan(outcomes)).tolist()
    check_coverage(name, known, "has a vector for each of its words")
    stick = Yardstick(name, benchmark.kind, benchmark.classes, benchmark.ratings(), known, [])
    return [
        Score(name, subset, stick.score(outcomes, subset, items), len(items), int(mask.sum()))
        for subset, mask in stick.subsets.items()
        for items in [stick.items(subset)]
    ]


def check_coverage(name: str, covered: Sequence[bool], condition: str) -> None:
    if not any(covered):
        raise CtxoptError(
            f"None of the {len(covered):,} items of {name} {condition}. "
            "Are the language and the columns the right ones?"
        )
