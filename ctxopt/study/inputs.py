"""Opens a study's inputs, which are its corpus and its benchmarks, and notices changed files."""

import hashlib
import logging
import socket
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from ctxopt.cache import Cache
from ctxopt.corpus.file_types import first_chunk_has_heads
from ctxopt.corpus.loading import CorpusFiles
from ctxopt.data.catalogue import locate
from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.vectors import Vectors
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import Benchmark
from ctxopt.evaluation.function import load_function, probe_function
from ctxopt.evaluation.loading import OBJECTIVE, files_of, find_benchmarks, read_benchmark
from ctxopt.evaluation.retrieval import Retrieval
from ctxopt.evaluation.retrieval_files import is_beir, retrieval_files
from ctxopt.evaluation.split import BenchmarkSplit
from ctxopt.evaluation.target import Target, TrialOutcomes
from ctxopt.files import find_files, fingerprint
from ctxopt.ingredients.factory import ModelFactory
from ctxopt.progress import Progress, no_progress
from ctxopt.search_space.spaces import space_type
from ctxopt.study.definition import Fingerprints, StudyDefinition
from ctxopt.study.faults import changed_words, lemma_faults, stored_faults
from ctxopt.study.leaks import LeakCheck
from ctxopt.study.settings import StudySettings
from ctxopt.study.stored_files import stored_files
from ctxopt.user_code.given import digest_in, require
from ctxopt.user_code.references import source_fingerprint

_log = logging.getLogger("ctxopt")


@dataclass(frozen=True)
class InputCheck:
    """Proof that one process has hashed the inputs, which spares the others on its host."""

    stamp: str  # a digest of the host's name, and of the files' paths, sizes and times
    cache_entries: list[str]  # those whose checksums it has verified


class _InputFiles:
    """The files that a study's settings name, with the benchmarks read.

    A new study's corpus is without its benchmarks. A `stored` study has the files that it was
    created with, and ignores others in its folders.
    """

    def __init__(
        self, settings: StudySettings, stored: StudyDefinition | None = None, quietly: bool = False
    ) -> None:
        quietly = quietly or stored is not None
        self._reading = settings.reading
        self.benchmarks = find_benchmarks(settings.benchmarks, locate, quietly=quietly)
        self.named_corpus = [locate(path) for path in settings.corpus]
        self.corpus_paths = find_files(self.named_corpus, quietly=quietly)
        if stored:
            self.corpus_paths = stored_files(self.corpus_paths, stored.corpus_files)
            splits = {split.name for split in stored.splits}
            self.benchmarks = {
                name: file for name, file in self.benchmarks.items() if name in splits
            }
        self._scored = list(self.benchmarks.values())
        if settings.evaluation.test:
            (path, options), *others = find_benchmarks([settings.evaluation.test], locate).values()
            if others:
                raise CtxoptError(f"evaluation.test names several files: {options.path}.")
            self._scored.append((path, options.as_test_of(self._scored[0][1])))
        files = [files_of(*each) for each in self._scored]
        self.benchmark_paths = [own[0] for own in files] + [key for own in files for key in own[1:]]
        if not stored:
            own_code = [settings.objective.rpartition(":")[0]] if settings.objective else []
            code = {Path(file).resolve() for file in own_code}
            texts = [path for path in self.corpus_paths if path.resolve() not in code]
            self.corpus_paths = self.leaks.clean_files(
                texts or self.corpus_paths, self._reading, quietly=quietly
            )
        self.stamp = self._stamp()  # before any file is hashed

    @cached_property
    def read(self) -> list[Benchmark]:
        """Each benchmark, and then any test file."""
        language = self._reading.language
        return [read_benchmark(path, options, language) for path, options in self._scored]

    @cached_property
    def leaks(self) -> LeakCheck:
        """What finds the benchmarks in a corpus."""
        secret_files = [
            files_of(path, options)
            + (retrieval_files(path).others if options.kind == Retrieval.kind else [])
            for path, options in self._scored
        ]
        return LeakCheck(list(zip(secret_files, self.read, strict=True)))

    def _stamp(self) -> str:
        """Return a digest that changes with the host, and whenever a file is written to."""
        digest = hashlib.sha256(socket.gethostname().encode())
        for path in filter(Path.exists, self.corpus_paths + self.benchmark_paths):
            status = path.stat()
            digest.update(repr((path, status.st_size, status.st_ctime_ns)).encode())
        return digest.hexdigest()


@dataclass(frozen=True)
class Inputs:
    """A study's corpus and benchmarks, opened. Get them from `new` or `of_study`."""

    models: ModelFactory
    benchmarks: dict[str, Benchmark]  # the one that steers by default is first
    test_items: int  # so many of that one's last items come from a test file
    notes: list[str]  # how each benchmark was understood
    corpus_files: Fingerprints
    benchmark_files: Fingerprints
    stamp: str
    cache: Cache
    # What of a model is scored: all of it, as in `auto`, or else a word file, as in the papers.
    scoring: Literal["model", "entries", "forms"]

    @classmethod
    def new(cls, settings: StudySettings, progress: Progress = no_progress) -> "Inputs":
        """Open the inputs of a study that is being created, or transferred to other data."""
        files = _InputFiles(settings)
        hashes = _fingerprints(files.corpus_paths), _fingerprints(files.benchmark_paths)
        inputs = _open(settings, files, *hashes, Cache(), progress)
        files.leaks.refuse_pasted_rows(inputs.models.source().corpus)
        if not settings.objective:
            return inputs
        words = inputs.models.source().words
        shape = len(words), settings.training.dim
        probe = Vectors(words, np.random.default_rng(0).random(shape, np.float32) - 0.5)
        return _with_objective(
            inputs, settings.objective, probe_function(settings.objective, probe)
        )

    @classmethod
    def of_study(
        cls,
        definition: StudyDefinition,
        checks: Sequence[InputCheck] = (),
        progress: Progress = no_progress,
        *,
        to_run: bool = True,
    ) -> "Inputs":
        """Open a stored study's inputs. Unless one of `checks` vouches for them, check them.

        What would make new trials wrong is refused with `to_run`, and is otherwise a warning.
        """
        settings = definition.settings
        if digest_in(settings.objective or ""):
            require(settings.given_functions, settings.name)
        files = _InputFiles(settings, definition)
        check = next((check for check in checks if check.stamp == files.stamp), None)
        if check is None:
            _refuse_changes("benchmark", files.benchmark_paths, definition.benchmark_files)
            _refuse_changes("corpus", files.corpus_paths, definition.corpus_files)
        cache = Cache(check.cache_entries if check else ())
        cache.use.name_study(definition.uid, settings.name)
        hashes = definition.corpus_files, definition.benchmark_files
        inputs = _open(settings, files, *hashes, cache, progress)
        if check is None:
            faults = [*stored_faults(definition), changed_words(definition, inputs.models)]
            faults += lemma_faults(definition, inputs.benchmarks, inputs.models)
            for fault in filter(None, faults):
                if to_run:
                    raise CtxoptError(f"{fault} So the study cannot go on. Create a new one.")
                _log.warning(fault)
            _warn_of_changed_sources(definition)
        # This verifies or rebuilds the index that the search's trials share, if they have one.
        definition.space.typical_configuration().ingredient.cost(inputs.models)
        if not settings.objective:
            return inputs
        inputs = _with_objective(inputs, settings.objective, definition.splits[0].classes)
        if check is None:
            _warn_of_changed_objective(settings.objective, definition.objective_file)
        return inputs

    def check(self) -> InputCheck:
        """Return the proof that these inputs have been checked."""
        return InputCheck(self.stamp, sorted(self.cache.verified))

    def scored(self, model: Embedder) -> Embedder:
        """Return a model as the study scores it."""
        if self.scoring == "model" or model.bm25:
            return model
        if self.scoring == "forms" and self.models.settings.reading.unit == "form":
            return model.word_file(by_form=True, forms=self.models.source().words)
        return model.word_file()

    def outcomes(self, model: Embedder, splits: Sequence[BenchmarkSplit]) -> TrialOutcomes:
        """Return a model's outcomes on every benchmark. Without vectors, it can only search."""
        outcomes = {}
        for split in splits:
            if model.dim or split.kind == Retrieval.kind:
                benchmark = self.benchmarks[split.name]
                outcomes[split.name] = benchmark.outcomes_by_fold(model, split.folds("all"))
            else:
                outcomes[split.name] = [np.full(len(split.classes), np.nan, np.float32)]
        return outcomes

    def covered_items(self, model: Embedder, targets: Sequence[Target]) -> dict[str, int]:
        """Return, by target, for how many of its scored items a model needs no guess."""
        names = {split.name for target in targets for split, _ in target.parts}
        covered = {name: np.array(self.benchmarks[name].covered(model.lookup)) for name in names}
        return {
            target.name: sum(
                int(covered[split.name][split.items(subset)].sum())
                for split, subset in target.parts
            )
            for target in targets
        }


def refuse_benchmarks_in_corpus(settings: StudySettings) -> None:
    """Refuse a corpus folder that holds a benchmark, for a caller who will train on all of it."""
    named = find_files(map(locate, settings.corpus), quietly=True)
    leaks = _InputFiles(settings, quietly=True).leaks.leaks_among(named, settings.reading)
    if leaks:
        raise CtxoptError(
            f"The corpus holds {next(iter(leaks.values()))}. Training on it would inflate the "
            "scores. Move it out of the corpus's folder."
        )


def is_retrieval(settings: StudySettings) -> bool:
    """Return whether a retrieval benchmark steers a study, unless its targets name another."""
    if settings.objective:
        return False
    first = settings.benchmarks[0]
    return first.kind == Retrieval.kind or (
        not first.kind and is_beir(Path(first.path).expanduser())
    )


def corpus_has_heads(settings: StudySettings) -> bool:
    """Return False only if a new study's corpus opens with sentences that are not parsed."""
    try:
        paths = _InputFiles(settings, quietly=True).corpus_paths
        return first_chunk_has_heads(paths, settings.reading)
    except CtxoptError:  # opening the inputs reports it, after the faults of the settings
        return True


def _open(
    settings: StudySettings,
    files: _InputFiles,
    corpus_files: Fingerprints,
    benchmark_files: Fingerprints,
    cache: Cache,
    progress: Progress,
) -> Inputs:
    """Read the benchmarks, whose mistakes are found quickly, and then encode the corpus."""
    hashes = [sha256 for _, sha256 in corpus_files]
    corpus = CorpusFiles(", ".join(settings.corpus), files.named_corpus, files.corpus_paths, hashes)
    models = ModelFactory(corpus, settings, cache)
    read = [
        each.with_documents(name, models.documents) if isinstance(each, Retrieval) else each
        for name, each in zip([*files.benchmarks, "the test file"], files.read, strict=False)
    ]
    benchmarks = dict(zip(files.benchmarks, read, strict=False))
    notes = [f"{name}: {benchmark.note}." for name, benchmark in benchmarks.items()]
    test_items = 0
    if settings.evaluation.test:
        name, test = next(iter(benchmarks)), read[-1]
        if test.kind != benchmarks[name].kind:
            raise CtxoptError(f"evaluation.test is not the same kind of benchmark as {name}.")
        benchmarks[name] = benchmarks[name].followed_by(test)
        notes.append(f"{name} (test part): {test.note}.")
        test_items = len(test.items)

    space = space_type(settings)
    models.source(progress, needs_heads=space.needs_heads)
    scoring: Literal["model", "entries", "forms"] = "entries"
    if space.blends_models:  # ctxopt 0.3 scored the forms that reach min_count
        scoring = "model" if settings.reading.version >= 3 else "forms"
    return Inputs(
        models,
        benchmarks,
        test_items,
        notes,
        corpus_files,
        benchmark_files,
        files.stamp,
        cache,
        scoring,
    )


def _with_objective(inputs: Inputs, reference: str, classes: list[str]) -> Inputs:
    """Put the user's function first among the benchmarks."""
    function = load_function(reference, classes)
    notes = [f"{OBJECTIVE}: {function.note}.", *inputs.notes]
    return replace(inputs, benchmarks={OBJECTIVE: function, **inputs.benchmarks}, notes=notes)


def _warn_of_changed_objective(objective: str, stored_sha256: str | None) -> None:
    """Warn, and do not refuse: a user who has mended a failing objective wants to resume."""
    if stored_sha256 not in (None, source_fingerprint(objective, "objective")):
        _log.warning(
            "The file of the objective %s has changed since the study was created. If it now "
            "scores otherwise, create a new study: finished trials keep their old scores.",
            objective,
        )


def _warn_of_changed_sources(definition: StudyDefinition) -> None:
    """Warn, and do not refuse: the cache may hold all that the study needs of the earlier one."""
    baselines = [each for group in definition.baselines.values() for each in group]
    ingredients = [ingredient for each in baselines for ingredient in each.ingredients]
    for ingredient in {tuple(each.files): each for each in ingredients}.values():
        try:
            ingredient.check_unchanged()
        except CtxoptError as error:
            _log.warning("%s The study takes only the vectors that it has cached of it.", error)


def _fingerprints(paths: Sequence[Path]) -> Fingerprints:
    return [(path.name, fingerprint(path)) for path in paths]


def _refuse_changes(what: str, paths: Sequence[Path], stored: Fingerprints) -> None:
    now = _fingerprints(paths)
    if now != stored:
        differing = set(now) ^ set(stored)
        names = sorted({name for name, _ in differing}) or ["the order of its files"]
        raise CtxoptError(
            f"The {what} has changed since the study was created: {', '.join(names[:5])}. "
            "Restore it, or create a new study."
        )
