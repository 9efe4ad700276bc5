"""Scores vectors, outside any study."""

from collections.abc import Mapping, Sequence
from typing import Any

from ctxopt.data.catalogue import locate
from ctxopt.evaluation.lexicon import nearest_neighbours as nearest_neighbours
from ctxopt.evaluation.loading import BenchmarkFile, find_benchmarks, read_benchmark
from ctxopt.evaluation.scoring import Score, score_vectors
from ctxopt.files import StrPath
from ctxopt.training.vectors import Vectors

Benchmarks = StrPath | Mapping[str, Any] | Sequence[StrPath | Mapping[str, Any]]


def evaluate(vectors: Vectors | StrPath, benchmarks: Benchmarks) -> list[Score]:
    """Score vectors on each subset of each benchmark, leaving out items with an unknown word.

    A benchmark is a path, or a mapping with `path` and any of `columns`, `encoding` and `method`.
    """
    entries: Any = benchmarks if isinstance(benchmarks, list | tuple) else [benchmarks]
    files = find_benchmarks(map(BenchmarkFile.parse, entries), locate)
    read = {name: read_benchmark(*file) for name, file in files.items()}
    if not isinstance(vectors, Vectors):
        vectors = Vectors.load(vectors)
    return [s for name, benchmark in read.items() for s in score_vectors(vectors, name, benchmark)]
