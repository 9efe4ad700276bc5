"""Scores vectors, outside any study."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ctxopt.api.models import AnyModel, open_model
from ctxopt.corpus.documents import read_documents
from ctxopt.corpus.settings import Reading
from ctxopt.data.catalogue import locate
from ctxopt.embedder.passages import Passages
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import Benchmark
from ctxopt.evaluation.labels import HeldOutLabels, Labels
from ctxopt.evaluation.loading import BenchmarkFile, find_benchmarks, read_benchmark
from ctxopt.evaluation.retrieval import Retrieval
from ctxopt.evaluation.retrieval_files import retrieval_files
from ctxopt.evaluation.scoring import Score, score_model
from ctxopt.files import Paths, StrPath, as_paths, find_files

Benchmarks = StrPath | Mapping[str, Any] | Sequence[StrPath | Mapping[str, Any]]

_log = logging.getLogger("ctxopt")


def evaluate(
    vectors: AnyModel,
    benchmarks: Benchmarks,
    *,
    test: StrPath | None = None,
    encoding: str = "utf-8",
    language: str | None = None,
    corpus: Paths | None = None,
    reading: Mapping[str, Any] | None = None,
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
        corpus: The documents of a retrieval benchmark. A BEIR folder has its own.
        reading: Keys of a study file's section `reading` for them, such as `id_column`.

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
    read = read_benchmarks(benchmarks, test, language, corpus, reading)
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


def _documents(benchmark: Path, corpus: Paths | None, reading: Mapping[str, Any]) -> Passages:
    """Return the documents that a retrieval benchmark is searched in, without its own files."""
    own = retrieval_files(benchmark)
    corpus = corpus or own.corpus
    if not corpus:
        raise CtxoptError(f"Name the documents that {benchmark} judges with --corpus.")
    named, settings = [locate(path) for path in as_paths(corpus)], Reading.parse(reading)
    left_out = {path.resolve() for path in (own.judgements, own.queries, *own.others) if path}
    files = find_files(named)
    files = [path for path in files if path.resolve() not in left_out] or files
    return Passages.of(read_documents(named, settings, files))


def read_benchmarks(
    benchmarks: Benchmarks,
    test: StrPath | None = None,
    language: str | None = None,
    corpus: Paths | None = None,
    reading: Mapping[str, Any] | None = None,
) -> dict[str, Benchmark]:
    """Read the benchmarks that a user names, and log how each was understood.

    With a `test` file, the one benchmark is a training file, and only the test file is returned.
    """
    language = Reading.parse({"language": language}).language
    files = benchmark_files(benchmarks, quietly=False)
    read = {}
    for name, (path, options) in files.items():
        read[name] = benchmark = read_benchmark(path, options, language)
        if isinstance(benchmark, Retrieval):
            read[name] = benchmark.with_documents(name, _documents(path, corpus, reading or {}))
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
