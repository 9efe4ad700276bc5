"""Scores vectors, outside any study."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ctxopt.api.models import AnyModel, open_model
from ctxopt.corpus.settings import Reading
from ctxopt.data.catalogue import locate
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import Benchmark
from ctxopt.evaluation.labels import HeldOutLabels, Labels
from ctxopt.evaluation.loading import BenchmarkFile, find_benchmarks, read_benchmark
from ctxopt.evaluation.scoring import Score, score_model
from ctxopt.files import StrPath

Benchmarks = StrPath | Mapping[str, Any] | Sequence[StrPath | Mapping[str, Any]]

_log = logging.getLogger("ctxopt")


def evaluate(
    vectors: AnyModel,
    benchmarks: Benchmarks,
    *,
    test: StrPath | None = None,
    encoding: str = "utf-8",
    language: str | None = None,
) -> list[Score]:
    """Score a model or word vectors on each subset of each benchmark.

    A model guesses the words that it lacks, and is scored on all items. For word vectors, items
    with an unknown word are left out.

    Args:
        vectors: A model or vectors, or the path of their folder or file.
        benchmarks: One or more benchmarks. Each is a path, or a mapping with `path` and any of
            `kind`, `columns`, `encoding` and `method`.
        test: Labelled texts to score, by a classifier that is fitted to the one benchmark and read
            like it. Without them, each of a benchmark's texts is classified by its other texts.
        encoding: That of the words in the vectors' file, if they are not UTF-8.
        language: A code such as `it`, by whose rules labelled texts are tokenised for vectors.

    Returns:
        Scores with `.benchmark`, `.subset`, `.score`, `.scored`, `.total` and `.covered`, the
        items whose words needed no guess. A score that is undefined,
        such as a correlation over one pair, is None.

    Raises:
        CtxoptError: A file cannot be read, or the vectors cover no item of a benchmark.

    Example:
        >>> vectors = ctxopt.train("corpus.conllu", "obj+prep").vectors
        >>> [score.subset for score in ctxopt.evaluate(vectors, "ratings.tsv")]
        ['all', 'A', 'V', 'N']
    """
    read = read_benchmarks(benchmarks, test, language)
    model = open_model(vectors, encoding, Reading.parse({"language": language}).language)
    scores = []
    for name, benchmark in read.items():
        scores += score_model(model, name, benchmark)
    return scores


def benchmark_files(
    benchmarks: Benchmarks, *, quietly: bool = True
) -> dict[str, tuple[Path, BenchmarkFile]]:
    """Return, by name, the file and the options of each benchmark that a user names."""
    entries: Any = benchmarks if isinstance(benchmarks, list | tuple) else [benchmarks]
    return find_benchmarks(map(BenchmarkFile.parse, entries), locate, quietly=quietly)


def read_benchmarks(
    benchmarks: Benchmarks, test: StrPath | None = None, language: str | None = None
) -> dict[str, Benchmark]:
    """Read the benchmarks that a user names, and log how each was understood.

    With a `test` file, the one benchmark is a training file, and only the test file is returned.
    """
    language = Reading.parse({"language": language}).language
    files = benchmark_files(benchmarks, quietly=False)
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
    tested = read_benchmark(*file, language)
    assert isinstance(tested, Labels)  # it is read as the same kind
    held_out = HeldOutLabels.of(training, tested)
    _log.info("%s: %s.", name, held_out.note)
    return {name: held_out}
