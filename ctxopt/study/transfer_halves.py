"""Splits another benchmark as a study's target was split, so that no winner meets its own items."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from ctxopt.data.catalogue import locate
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.halves import NEITHER, draw_halves
from ctxopt.evaluation.loading import find_benchmarks, read_benchmark
from ctxopt.evaluation.similarity import Similarity
from ctxopt.evaluation.split import BenchmarkSplit, unit_keys
from ctxopt.evaluation.target import Target
from ctxopt.files import fingerprint
from ctxopt.study.definition import StudyDefinition

# SimLex-999 correlates above 0.7 with its German and Italian translations, row by row.
_MIN_ROW_CORRELATION = 0.5


def original_splits(definition: StudyDefinition, target: Target) -> list[BenchmarkSplit]:
    """Return the splits of a target's benchmarks, with their units if those can be had.

    Format 1 stored no units, so they come from the benchmark's file if it is still there.
    """
    return [
        split if split.units else replace(split, units=_units_from_file(definition, split))
        for split, _ in target.parts
    ]


def _units_from_file(definition: StudyDefinition, split: BenchmarkSplit) -> list[list[int]]:
    settings = definition.settings
    try:
        files = find_benchmarks(settings.benchmarks, locate)
        read = [files[split.name]] if split.name in files else []
        if split.method == "given" and settings.evaluation.test:
            read += find_benchmarks([settings.evaluation.test], locate).values()
        if any(
            (path.name, fingerprint(path)) not in definition.benchmark_files for path, _ in read
        ):
            return []
        return [keys for file in read for keys in unit_keys(read_benchmark(*file))]
    except CtxoptError:
        return []


def split_like(
    originals: Sequence[BenchmarkSplit], new: BenchmarkSplit, seed: int
) -> BenchmarkSplit:
    """Return `new` with the originals' halves, if it is mostly their items or a translation.

    Otherwise nothing is held out, and the items that the study chose by are left out. Halving the
    rest would prove nothing, since it may be a translation whose rows are in another order.
    """
    half_of: dict[Hashable, int] = {}
    halved = [split for split in originals if split.method != "none"]
    for split in halved:
        if split.units:
            _note_halves(half_of, split.units, split.halves)
    placed = sum(any(half_of.get(unit, NEITHER) != NEITHER for unit in item) for item in new.units)
    is_matched = 2 * placed >= len(new.units)
    if not is_matched:
        for split in halved:
            if _has_the_rows_of(split, new):
                _note_halves(half_of, new.units, split.halves)
                is_matched = True

    has_test_file = originals[0].method == "given"
    seen = {unit for unit, half in half_of.items() if not (has_test_file and half == 1)}
    is_seen = [not seen.isdisjoint(item) for item in new.units]
    if not is_matched:
        left_out = [item for item, was_seen in enumerate(is_seen) if was_seen]
        return replace(new, method="none", left_out=left_out)
    if has_test_file:
        return replace(new, halves=[0 if was_seen else 1 for was_seen in is_seen], method="given")
    return replace(new, halves=draw_halves(new.units, new.classes, seed, half_of), method="drawn")


def _note_halves(
    half_of: dict[Hashable, int], units: Sequence[Sequence[int]], halves: Sequence[int]
) -> None:
    """Add the halves of some items' units. A unit that stands in both is put in neither."""
    for item, half in zip(units, halves, strict=True):
        if half != NEITHER:
            for unit in item:
                half_of[unit] = half if half_of.get(unit, half) == half else NEITHER


def _has_the_rows_of(original: BenchmarkSplit, new: BenchmarkSplit) -> bool:
    """Return whether two benchmarks have the same classes, and similar ratings, row by row."""
    if original.ratings is None or new.ratings is None or original.classes != new.classes:
        return False
    ours, theirs = np.array(original.ratings), np.array(new.ratings)
    for mask in original.subsets.values():
        steps = np.diff(theirs[mask])
        if len(steps) > 2 and ((steps >= 0).all() or (steps <= 0).all()):
            return False  # two files that are sorted by rating agree, whatever their items
    (correlation,) = Similarity.metric(ours.astype(np.float32), theirs, np.ones((1, len(ours))))
    return bool(correlation >= _MIN_ROW_CORRELATION)
