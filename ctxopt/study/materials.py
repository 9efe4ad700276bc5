"""A study's corpus and benchmarks, opened."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ctxopt.contexts.source import ContextSource
from ctxopt.corpus.store import Report, silent
from ctxopt.data.catalogue import find_corpus, locate
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import Benchmark, Outcomes
from ctxopt.evaluation.function import load_function
from ctxopt.evaluation.lexicon import Lexicon
from ctxopt.evaluation.loading import OBJECTIVE, find_benchmarks, read_benchmark
from ctxopt.files import fingerprint
from ctxopt.study.blueprint import Blueprint
from ctxopt.study.settings import StudySettings
from ctxopt.training.vectors import Vectors

TEST_PART = " (test part)"


@dataclass(frozen=True)
class Materials:
    """`benchmarks` has the one that steers first, and a given test part under its own name."""

    source: ContextSource
    benchmarks: dict[str, Benchmark]
    corpus_files: list[tuple[str, str]]
    benchmark_files: list[tuple[str, str]]

    @classmethod
    def open(
        cls, settings: StudySettings, report: Report = silent, stored: Blueprint | None = None
    ) -> "Materials":
        """Quick checks come before encoding. With `stored`, files that have changed are refused."""
        files = find_benchmarks(settings.benchmarks, locate)
        if settings.evaluation.test:
            test, *others = find_benchmarks([settings.evaluation.test], locate).values()
            if others:
                raise CtxoptError(f"evaluation.test names several files: {test[1].path}.")
            files[next(iter(files)) + TEST_PART] = test
        paths = [path for path, _ in files.values()]
        paths += [path.with_suffix(".ans") for path in paths if path.suffix == ".qst"]
        benchmarks = {name: read_benchmark(*file) for name, file in files.items()}
        benchmark_files = [(path.name, fingerprint(path)) for path in paths]
        corpus = find_corpus(settings.corpus)
        corpus_files = list(zip((f.name for f in corpus.files), corpus.fingerprints, strict=True))
        if stored:
            _check_unchanged("benchmark", benchmark_files, stored.benchmark_files)
            _check_unchanged("corpus", corpus_files, stored.corpus_files)
        encoded = corpus.encode(settings.reading, report, needs_heads=settings.space == "bags")
        source = ContextSource(encoded, settings.contexts, settings.training.min_count)
        if settings.objective:
            shape = len(source.words), settings.training.dim
            probe = Vectors(source.words, np.random.default_rng(0).random(shape, np.float32) - 0.5)
            benchmarks = {OBJECTIVE: load_function(settings.objective, probe), **benchmarks}
        return cls(source, benchmarks, corpus_files, benchmark_files)

    def outcomes(self, vectors: Vectors) -> dict[str, Outcomes]:
        """Return each benchmark's outcomes, with those of a test part after its own."""
        lexicon = Lexicon(vectors.words)
        found = {name: b.outcomes(vectors, lexicon) for name, b in self.benchmarks.items()}
        for name in [name for name in found if name + TEST_PART in found]:
            found[name] = np.concatenate([found[name], found.pop(name + TEST_PART)])
        return found


def _check_unchanged(
    what: str, now: Sequence[tuple[str, str]], then: Sequence[tuple[str, str]]
) -> None:
    current, stored = [tuple(file) for file in now], [tuple(file) for file in then]
    if current != stored:
        names = sorted({name for name, _ in {*current} ^ {*stored}}) or ["the order of its files"]
        raise CtxoptError(
            f"The {what} has changed since the study was created: {', '.join(names[:5])}. "
            "Restore it, or create a new study."
        )
