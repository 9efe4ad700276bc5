"""Scores a set of vectors on a whole benchmark, outside any study."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import Benchmark
from ctxopt.evaluation.split import BenchmarkSplit
from ctxopt.vectors.lookup import WordLookup
from ctxopt.vectors.vectors import Vectors


@dataclass(frozen=True)
class Score:
    """The score of the benchmark's kind, on the `scored` of a subset's `total` items."""

    benchmark: str
    subset: str
    score: float | None  # None if it is undefined
    scored: int
    total: int


def score_vectors(vectors: Vectors, name: str, benchmark: Benchmark) -> list[Score]:
    """Return each subset's score. Items with an unknown word are left out, as in gensim."""
    outcomes = benchmark.outcomes(vectors, WordLookup(vectors.words))
    known = (~np.isnan(outcomes)).tolist()
    check_coverage(name, known, f"has vectors for its words{_examples(vectors, benchmark)}")
    split = BenchmarkSplit.whole(name, benchmark, known)
    return [
        Score(name, subset, score, len(split.items(subset)), split.total(subset))
        for subset, score in split.subset_scores([outcomes]).items()
    ]


def _examples(vectors: Vectors, benchmark: Benchmark) -> str:
    """Return some words of each side, which show a prefix, a tag or a language that differs."""
    ours = ", ".join(map(repr, benchmark.items[0][:2]))
    theirs = ", ".join(map(repr, vectors.words[len(vectors) // 2 :][:3]))
    return f", such as {ours}. The vectors are of words such as {theirs}"


def check_coverage(name: str, covered: Sequence[bool], condition: str) -> None:
    """Refuse a benchmark of which no item meets the `condition` for being scored."""
    if not any(covered):
        raise CtxoptError(
            f"None of the {len(covered):,} items of {name} {condition}. "
            "Are the language and the columns the right ones?"
        )
