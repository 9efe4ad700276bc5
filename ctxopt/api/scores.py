"""Scores vectors, outside any study."""

import logging
import os
from collections.abc import Mapping, Sequence
from typing import Any

from ctxopt.corpus.settings import Reading
from ctxopt.data.catalogue import locate
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import Benchmark
from ctxopt.evaluation.labels import HeldOutLabels, Labels
from ctxopt.evaluation.loading import BenchmarkFile, find_benchmarks, read_benchmark
from ctxopt.evaluation.scoring import Score, score_vectors
from ctxopt.files import StrPath
from ctxopt.vectors.vectors import Vectors

Benchmarks = StrPath | Mapping[str, Any] | Sequence[StrPath | Mapping[str, Any]]

_log = logging.getLogger("ctxopt")


def evaluate(
    vectors: Vectors | StrPath,
    benchmarks: Benchmarks,
    *,
    test: StrPath | None = None,
    encoding: str = "utf-8",
    language: str | None = None,
) -> list[Score]:
    """Score vectors on each subset of each benchmark, leaving out items with an unknown word.

    Args:
        vectors: The vectors, or the path of their file.
        benchmarks: One or more benchmarks. Each is a path, or a mapping with `path` and any of
            `kind`, `columns`, `encoding` and `method`.
        test: Labelled texts to score, by a classifier that is fitted to the one benchmark and read
            like it. Without them, each of a benchmark's texts is classified by its other texts.
        encoding: That of the words in the vectors' file, if they are not UTF-8.
        language: A code such as `it`, by whose rules labelled texts are tokenised.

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
    read = read_benchmarks(benchmarks, test, language)
    if not isinstance(vectors, Vectors):
        vectors = Vectors.load(vectors, encoding)
    scores = []
    for name, benchmark in read.items():
        scores += score_vectors(vectors, name, benchmark)
    return scores


def read_benchmarks(
    benchmarks: Benchmarks, test: StrPath | None = None, language: str | None = None
) -> dict[str, Benchmark]:
    """Read the benchmarks that a user names, and log how each was understood.

    With a `test` file, the one benchmark is a training file, and only the test file is returned.
    """
    language = Reading.parse({"language": language}).language
    entries: Any = benchmarks if isinstance(benchmarks, list | tuple) else [benchmarks]
    files = find_benchmarks(map(BenchmarkFile.parse, entries), locate)
    read = {}
    for name, (path, options) in files.items():
        read[name] = read_benchmark(path, options, language)
        _log.info("%s: %s.", name, read[name].note)
    if test is None:
        return read

    first = next(iter(read))
    training, (_, options) = read[first], files[first]
    test_files = find_benchmarks([options.model_copy(update={"path": os.fspath(test)})], locate)
    if len(read) > 1 or len(test_files) > 1 or not isinstance(training, Labels):
        raise CtxoptError(
            "--test names one file of labelled texts, and goes with one --benchmark of --kind "
            "labels, which the classifier is fitted to."
        )
    ((name, file),) = test_files.items()
    held_out = HeldOutLabels.of(training, read_benchmark(*file, language))
    _log.info("%s: %s.", name, held_out.note)
    return {name: held_out}
