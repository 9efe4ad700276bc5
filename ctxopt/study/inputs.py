"""Opens a study's inputs, which are its corpus and its benchmarks, and notices changed files."""

import hashlib
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ctxopt.cache import Cache
from ctxopt.corpus.loading import CorpusFiles
from ctxopt.data.catalogue import locate
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import Benchmark
from ctxopt.evaluation.function import load_function, probe_function
from ctxopt.evaluation.loading import OBJECTIVE, find_benchmarks, read_benchmark
from ctxopt.evaluation.split import BenchmarkSplit
from ctxopt.evaluation.target import TrialOutcomes
from ctxopt.files import find_files, fingerprint
from ctxopt.progress import Progress, no_progress
from ctxopt.search_space.models import ModelFactory
from ctxopt.search_space.spaces import space_type
from ctxopt.study.definition import Fingerprints, StudyDefinition
from ctxopt.study.settings import StudySettings
from ctxopt.vectors.lookup import WordLookup
from ctxopt.vectors.vectors import Vectors


@dataclass(frozen=True)
class InputCheck:
    """Proof that one process has hashed the inputs, which spares the others on its host."""

    stamp: str  # a digest of the host's name, and of the files' paths, sizes and times
    cache_entries: list[str]  # those whose checksums it has verified


class InputFiles:
    """The files that a study's settings name. Finding them reads none."""

    def __init__(self, settings: StudySettings) -> None:
        self.benchmarks = find_benchmarks(settings.benchmarks, locate)
        self.test = None
        if settings.evaluation.test:
            self.test, *others = find_benchmarks([settings.evaluation.test], locate).values()
            if others:
                raise CtxoptError(f"evaluation.test names several files: {self.test[1].path}.")
        paths = [path for path, _ in filter(None, [*self.benchmarks.values(), self.test])]
        answer_keys = [path.with_suffix(".ans") for path in paths if path.suffix == ".qst"]
        self.benchmark_paths = paths + answer_keys
        self.corpus_paths = find_files(locate(path) for path in settings.corpus)

    def stamp(self) -> str:
        """Return a digest that is another on another host, or once a file has been written to."""
        digest = hashlib.sha256(socket.gethostname().encode())
        for path in filter(Path.exists, self.corpus_paths + self.benchmark_paths):
            status = path.stat()
            digest.update(repr((path, status.st_size, status.st_ctime_ns)).encode())
        return digest.hexdigest()


class Inputs:
    """A study's corpus and benchmarks, opened. Get them from `new` or `of_study`."""

    def __init__(self, settings: StudySettings) -> None:
        """Read the benchmarks, whose mistakes are found quickly. The corpus comes later."""
        self._settings = settings
        self._files = InputFiles(settings)
        self._stamp = self._files.stamp()
        self._cache = Cache()
        self.benchmarks: dict[str, Benchmark] = {}  # the one that steers by default is first
        self.notes: list[str] = []  # how each was understood
        for name, (path, options) in self._files.benchmarks.items():
            self.benchmarks[name] = read_benchmark(path, options)
            self.notes.append(f"{name}: {self.benchmarks[name].note}.")
        self.test_items = self._append_test_file()  # so many of the first benchmark's last items

    @classmethod
    def new(cls, settings: StudySettings, progress: Progress = no_progress) -> "Inputs":
        """Open the inputs of a study that is being created, or transferred to other data."""
        inputs = cls(settings)
        inputs._hash_files()
        inputs._open_corpus(progress)
        if settings.objective:
            words = inputs.models.base_source().words
            shape = len(words), settings.training.dim
            probe = Vectors(words, np.random.default_rng(0).random(shape, np.float32) - 0.5)
            inputs._add_objective(settings.objective, probe_function(settings.objective, probe))
        return inputs

    @classmethod
    def of_study(
        cls,
        definition: StudyDefinition,
        checks: Sequence[InputCheck] = (),
        progress: Progress = no_progress,
    ) -> "Inputs":
        """Open a stored study's inputs. Unless one of `checks` vouches for them, hash them."""
        inputs = cls(definition.settings)
        check = next((check for check in checks if check.stamp == inputs._stamp), None)
        if check is None:
            inputs._hash_files()
            _refuse_changes("benchmark", inputs.benchmark_files, definition.benchmark_files)
            _refuse_changes("corpus", inputs.corpus_files, definition.corpus_files)
        else:
            inputs.benchmark_files = definition.benchmark_files
            inputs.corpus_files = definition.corpus_files
            inputs._cache.verified.update(check.cache_entries)
        inputs._open_corpus(progress)
        # This verifies or rebuilds the index that the search's trials share, if they have one.
        inputs.models.size(definition.space.typical_configuration().model)
        if definition.settings.objective:
            inputs._add_objective(definition.settings.objective, definition.splits[0].classes)
        return inputs

    def check(self) -> InputCheck:
        """Return the proof that these inputs have been checked."""
        return InputCheck(self._stamp, sorted(self._cache.verified))

    def outcomes(self, vectors: Vectors, splits: Sequence[BenchmarkSplit]) -> TrialOutcomes:
        """Return the outcomes of some vectors on every benchmark."""
        lookup = WordLookup(vectors.words)
        found = {}
        for split in splits:
            development = [fold.development for fold in split.folds("all")]
            benchmark = self.benchmarks[split.name]
            found[split.name] = benchmark.outcomes_by_fold(vectors, lookup, development)
        return found

    def _append_test_file(self) -> int:
        if self._files.test is None:
            return 0
        name, development = next(iter(self.benchmarks.items()))
        test = read_benchmark(*self._files.test)
        if test.kind != development.kind:
            raise CtxoptError(f"evaluation.test is not the same kind of benchmark as {name}.")
        self.benchmarks[name] = development.followed_by(test)
        self.notes.append(f"{name} (test part): {test.note}.")
        return len(test.items)

    def _hash_files(self) -> None:
        self.benchmark_files = _fingerprints(self._files.benchmark_paths)
        self.corpus_files = _fingerprints(self._files.corpus_paths)

    def _open_corpus(self, progress: Progress) -> None:
        hashes = [sha256 for _, sha256 in self.corpus_files]
        files = CorpusFiles(", ".join(self._settings.corpus), self._files.corpus_paths, hashes)
        self.models = ModelFactory(files, self._settings, self._cache)
        self.models.base_source(progress, needs_heads=space_type(self._settings).needs_heads)

    def _add_objective(self, reference: str, classes: list[str]) -> None:
        function = load_function(reference, classes)
        self.benchmarks = {OBJECTIVE: function, **self.benchmarks}
        self.notes.insert(0, f"{OBJECTIVE}: {function.note}.")


def _fingerprints(paths: Sequence[Path]) -> Fingerprints:
    return [(path.name, fingerprint(path)) for path in paths]


def _refuse_changes(what: str, now: Fingerprints, stored: Fingerprints) -> None:
    if now != stored:
        differing = set(now) ^ set(stored)
        names = sorted({name for name, _ in differing}) or ["the order of its files"]
        raise CtxoptError(
            f"The {what} has changed since the study was created: {', '.join(names[:5])}. "
            "Restore it, or create a new study."
        )
