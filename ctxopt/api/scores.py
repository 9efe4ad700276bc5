"""Scores vectors, outside any study."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from ctxopt.data.catalogue import locate
from ctxopt.evaluation.benchmark import Benchmark
from ctxopt.evaluation.loading import BenchmarkFile, find_benchmarks, read_benchmark
from ctxopt.evaluation.scoring import Score, score_vectors
from ctxopt.files import StrPath
from ctxopt.vectors.vectors import Vectors

Benchmarks = StrPath | Mapping[str, Any] | Sequence[StrPath | Mapping[str, Any]]

_log = logging.getLogger("ctxopt")


def evaluate(vectors: Vectors | StrPath, benchmarks: Benchmarks) -> list[Score]:
    """Score vectors on each subset of each benchmark, leaving out items with an unknown word.

    Args:
        vectors: The vectors, or the path of their file.
        benchmarks: One or more benchmarks. Each is a path, or a mapping with `path` and any of
            `columns`, `encoding` and `method`.

    Returns:
        Scores with `.benchmark`, `.subset`, `.score`, `.scored` and `.total`. A score that is
        undefined, such as a correlation over one pair, is None.

    Raises:
        CtxoptError: A file cannot be read, or the vectors cover no item of a benchmark.

    Example:
        >>> vectors = ctxopt.train("corpus.conllu", "obj+prep").vectors
        >>> [score.subset for score in ctxopt.evaluate(vectors, "ratings.tsv")]
        ['all', 'A', 'V', 'N']
    """
    read = read_benchmarks(benchmarks)
    if not isinstance(vectors, Vectors):
        vectors = Vectors.load(vectors)
    scores = []
    for name, benchmark in read.items():
        scores += score_vectors(vectors, name, benchmark)
    return scores


def read_benchmarks(benchmarks: Benchmarks) -> dict[str, Benchmark]:
    """Read the benchmarks that a user names, and log how each was understood."""
    entries: Any = benchmarks if isinstance(benchmarks, list | tuple) else [benchmarks]
    files = find_benchmarks(map(BenchmarkFile.parse, entries), locate)
    read = {name: read_benchmark(path, options) for name, (path, options) in files.items()}
    for name, benchmark in read.items():
        _log.info("%s: %s.", name, benchmark.note)
    return read
