"""Compares two sets of vectors, each a file or the answer of a finished study."""

import logging
from collections.abc import Hashable, Mapping
from pathlib import Path

from ctxopt.api.scores import Benchmarks, read_benchmarks
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import Benchmark
from ctxopt.evaluation.comparison import SubsetComparison, compare_vectors
from ctxopt.evaluation.split import unit_keys
from ctxopt.files import StrPath
from ctxopt.progress import Progress
from ctxopt.study.export import ExportRequest, train_export
from ctxopt.study.opening import open_study
from ctxopt.study.storage.connection import open_existing_storage, storage_errors, storage_url
from ctxopt.study.storage.ownership import Catalogue
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.study.transfer_halves import original_splits
from ctxopt.vectors.vectors import Vectors

_log = logging.getLogger("ctxopt")


def compare(
    a: str,
    b: str,
    benchmarks: Benchmarks,
    target: str | None,
    storage: str | None,
    progress: Progress,
    test: StrPath | None = None,
    encoding: str = "utf-8",
    language: str | None = None,
) -> list[SubsetComparison]:
    """Return A against B on each subset of each benchmark. `target` picks a study's answer."""
    read = read_benchmarks(benchmarks, test, language)
    sides = [_find(name, storage) for name in (a, b)]  # both, before anything is trained
    first, second = (
        Vectors.load(side, encoding)
        if isinstance(side, Path)
        else _answer_vectors(side, target, read, progress)
        for side in sides
    )
    comparisons = []
    for name, benchmark in read.items():
        comparisons += compare_vectors(name, benchmark, first, second)
    return comparisons


def _find(name: str, storage: str | None) -> Path | Snapshot:
    """Return the file of this name, or else the finished study."""
    if Path(name).is_file():
        return Path(name)
    url = storage_url(storage)
    with storage_errors(url):
        studies = Catalogue(open_existing_storage(url)).names()
        if name not in studies:
            listed = ", ".join(studies) or "none"
            raise CtxoptError(f"There is no file or study {name!r}. The studies are: {listed}.")
        snapshot = open_study(url, name).snapshot()
    if snapshot.result is None:
        raise CtxoptError(
            f"The study {name!r} has not finished. Run it to its end, or export its provisional "
            "answer and compare that file."
        )
    return snapshot


def _answer_vectors(
    snapshot: Snapshot, target: str | None, benchmarks: Mapping[str, Benchmark], progress: Progress
) -> Vectors:
    """Train a study's answer, and warn of the items that it was chosen by."""
    has_several = len(snapshot.definition.targets) > 1
    by_form = snapshot.definition.space.blends_models  # as its trials were scored
    request = ExportRequest(target if has_several else None, forms=by_form)
    export = train_export(snapshot, request, progress)
    _log.info("%s: %s.", snapshot.name, export.configuration)
    splits = original_splits(snapshot.definition, export.target)
    seen: set[Hashable] = set()
    for split, (_, subset) in zip(splits, export.target.parts, strict=True):
        seen.update(unit for item in split.units_of(split.choosable_items(subset)) for unit in item)
    for name, benchmark in benchmarks.items():
        if overlap := sum(not seen.isdisjoint(item) for item in unit_keys(benchmark)):
            _log.warning(
                "%s chose its answer by %s of the items of %s, so its score there is optimistic.",
                snapshot.name,
                f"{overlap:,}",
                name,
            )
    return export.vectors
