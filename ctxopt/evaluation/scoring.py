"""Scores a model on a whole benchmark, outside any study."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ctxopt.embedder.embedder import Embedder
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import Benchmark
from ctxopt.evaluation.retrieval import Retrieval
from ctxopt.evaluation.split import BenchmarkSplit


@dataclass(frozen=True)
class Score:
    """The score of the benchmark's kind, on the `scored` of a subset's `total` items."""

    benchmark: str
    subset: str
    score: float | None  # None if it is undefined
    scored: int
    total: int
    covered: int  # the items whose words needed no guess


def score_model(model: Embedder, name: str, benchmark: Benchmark) -> list[Score]:
    """Return each subset's score.

    For a word file, items without an outcome are left out, as in gensim. A model is scored on all.
    """
    check_scorable(model, benchmark)
    covered = np.array(benchmark.covered(model.lookup))
    outcomes = benchmark.outcomes(model)
    counted = ~np.isnan(outcomes) if model.analyser.is_word_file else np.ones_like(covered)
    condition = f"has vectors for its words{_examples(model, benchmark)}"
    if benchmark.scorable(np.flatnonzero(covered)).size:
        condition = "can be scored: the model gives its words the vector of one lemma"
    check_coverage(name, (~np.isnan(outcomes)).tolist(), condition)
    split = BenchmarkSplit.whole(name, benchmark, counted.tolist())
    return [
        Score(
            benchmark=name,
            subset=subset,
            score=score,
            scored=len(split.items(subset)),
            total=split.total(subset),
            covered=int(covered[split.subsets[subset]].sum()),
        )
        for subset, score in split.subset_scores([outcomes]).items()
    ]


def check_scorable(model: Embedder, benchmark: Benchmark) -> None:
    """Refuse BM25 alone on a benchmark that needs vectors."""
    if not isinstance(benchmark, Retrieval):
        model.check_has_vectors()


def _examples(model: Embedder, benchmark: Benchmark) -> str:
    """Return some words of each side, which show a prefix, a tag or a language that differs."""
    ours, words = ", ".join(map(repr, benchmark.items[0][:2])), model.lookup.words
    theirs = ", ".join(map(repr, words[len(words) // 2 :][:3]))
    return f", such as {ours}. The vectors are of words such as {theirs}"


def check_coverage(name: str, covered: Sequence[bool], condition: str) -> None:
    """Refuse a benchmark of which no item meets the `condition` for being scored."""
    if not any(covered):
        raise CtxoptError(
            f"None of the {len(covered):,} items of {name} {condition}. "
            "Are the language and the columns the right ones?"
        )
