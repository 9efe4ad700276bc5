"""Compares two models, each a file, a folder or the answer of a finished study."""

import logging
import os
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import Any

from ctxopt.api.models import AnyModel, open_model
from ctxopt.api.scores import Benchmarks, benchmark_files, read_benchmarks
from ctxopt.corpus.settings import Reading
from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.folder import MANIFEST
from ctxopt.embedder.vectors import Vectors
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import Benchmark
from ctxopt.evaluation.comparison import compare_by_function, compare_models
from ctxopt.evaluation.function import UserFunction
from ctxopt.evaluation.loading import OBJECTIVE
from ctxopt.evaluation.split import unit_keys
from ctxopt.files import Paths, StrPath, fingerprint
from ctxopt.progress import Progress, no_progress
from ctxopt.reporting.comparisons import Comparisons
from ctxopt.study.export import ExportRequest, build_export
from ctxopt.study.opening import open_study
from ctxopt.study.storage.connection import open_existing_storage, storage_errors, storage_url
from ctxopt.study.storage.ownership import Catalogue
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.study.transfer_halves import original_splits
from ctxopt.user_code.references import import_function

_log = logging.getLogger("ctxopt")


def compare(
    a: AnyModel,
    b: AnyModel,
    benchmarks: Benchmarks = (),
    *,
    objective: Callable[[Vectors], Any] | str | None = None,
    target: str | None = None,
    test: StrPath | None = None,
    encoding: str = "utf-8",
    language: str | None = None,
    corpus: Paths | None = None,
    reading: Mapping[str, Any] | None = None,
    storage: str | None = None,
    progress: Progress = no_progress,
) -> Comparisons:
    """Score two models on the items that both have vectors for, with an interval for A − B.

    Args:
        a: A model or vectors, the path of their folder or file, or the name of a finished study.
        b: Likewise.
        benchmarks: As for `evaluate`, and so are `test`, `encoding`, `language`, `corpus` and
            `reading`.
        objective: Your own function of `Vectors`, or its FILE.py:FUNCTION, as in a study. It comes
            before any benchmarks, and has an interval if it returns a score for each example.
        target: Whose answer is meant, if a study has several.
        storage: Where the studies are, as for `create_study`.
        progress: Called now and then with a message and the share that is done.

    Returns:
        For each subset of each benchmark, the fields of `compare --json` as attributes. The list
        also has `.to_json()` and `.latex(names=None)`.

    Raises:
        CtxoptError: A file cannot be read, a study has not finished, or no item can be scored.

    Example:
        >>> a, b = (ctxopt.train("corpus.conllu", bags) for bags in ("obj+prep", "amod+obj"))
        >>> [each.subset for each in ctxopt.compare(a, b, "ratings.tsv")]
        ['all', 'A', 'V', 'N']
    """
    if callable(benchmarks):
        raise CtxoptError("Give a function as objective=, and not as a benchmark.")
    if not benchmarks and (test or not objective):
        raise CtxoptError("Name a benchmark with --benchmark, or your function with --objective.")
    function = import_function(objective, "objective") if isinstance(objective, str) else objective
    if function is not None and not callable(function):
        raise CtxoptError(
            f"The objective is a function or FILE.py:FUNCTION, not {objective!r:.60}."
        )
    read = read_benchmarks(benchmarks, test, language, corpus, reading)
    if function and OBJECTIVE in read:
        raise CtxoptError(
            f"A benchmark is named {OBJECTIVE}, as your function is. Rename its file."
        )
    language = Reading.parse({"language": language}).language
    sides = [_find(side, storage) for side in (a, b)]  # both, before anything is trained
    first, second = (
        _answer_model(side, target, read, benchmarks, progress)
        if isinstance(side, Snapshot)
        else open_model(side, encoding, language)
        for side in sides
    )
    comparisons = compare_by_function(OBJECTIVE, function, first, second) if function else []
    for name, benchmark in read.items():
        comparisons += compare_models(name, benchmark, first, second)
    kinds = {OBJECTIVE: UserFunction.kind} if function else {}
    kinds |= {name: benchmark.kind for name, benchmark in read.items()}
    return Comparisons(comparisons, _names(a, b), kinds)


def _names(a: AnyModel, b: AnyModel) -> list[str]:
    """Return what tables call the sides: their paths, their studies, or else their contexts."""

    def name_of(side: AnyModel, letter: str) -> str:
        if isinstance(side, Embedder) and "&" not in side.configuration:
            return side.configuration.partition(" ")[0] or letter
        return letter if isinstance(side, Embedder | Vectors) else os.fspath(side).rstrip("/")

    names = [name_of(a, "A"), name_of(b, "B")]
    return names if names[0] != names[1] else ["A", "B"]


def _find(name: AnyModel, storage: str | None) -> AnyModel | Snapshot:
    """Return the finished study of this name, unless it names a file or a model folder."""
    if not isinstance(name, Embedder | Vectors | str | os.PathLike):
        raise CtxoptError(f"Give a model, its path or a study's name, not {name!r:.40}.")
    if not isinstance(name, str) or Path(name).is_file() or Path(name, MANIFEST).exists():
        return name
    url = storage_url(storage)
    with storage_errors(url):
        studies = Catalogue(open_existing_storage(url)).names()
        if name not in studies:
            listed = ", ".join(studies) or "none"
            raise CtxoptError(
                f"There is no file, model or study {name!r}. The studies are: {listed}."
            )
        snapshot = open_study(url, name).snapshot()
    if snapshot.result is None:
        raise CtxoptError(
            f"The study {name!r} has not finished. Run it to its end, or export its provisional "
            "answer and compare that file."
        )
    return snapshot


def _answer_model(
    snapshot: Snapshot,
    target: str | None,
    benchmarks: Mapping[str, Benchmark],
    named: Benchmarks,
    progress: Progress,
) -> Embedder:
    """Build a study's answer as its trial scored it, and warn of the items that chose it."""
    trained_on = {sha256 for _, sha256 in snapshot.definition.corpus_files}
    for name, (path, _) in benchmark_files(named).items():
        may_share = name not in benchmarks or benchmarks[name].may_share_a_table
        if not may_share and fingerprint(path) in trained_on:
            raise CtxoptError(f"{name} is in the corpus of {snapshot.name}, so it cannot score it.")
    has_several = len(snapshot.definition.targets) > 1
    export = build_export(snapshot, ExportRequest(target if has_several else None), progress)
    _log.info("%s: %s.", snapshot.name, export.configuration)
    splits = original_splits(snapshot.definition, export.target)
    seen: set[Hashable] = set()
    for split, (_, subset) in zip(splits, export.target.parts, strict=True):
        seen.update(unit for item in split.units_of(split.choosable_items(subset)) for unit in item)
    for name, benchmark in benchmarks.items():
        if overlap := sum(not seen.isdisjoint(item) for item in unit_keys(benchmark)):
            _log.warning(
                "%s chose its answer by %s of the items of %s, so its score there is too high.",
                snapshot.name,
                f"{overlap:,}",
                name,
            )
    return export.inputs.scored(export.model)
