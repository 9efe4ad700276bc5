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
) -> BenchmarkSplit | None:
    """Return `new` with the halves of the originals, or None if it has none of their items."""
    known = [split for split in originals if split.units and split.method != "none"]
    half_of: dict[Hashable, int] = {}
    for split in known:
        _note_halves(half_of, split.units, split.halves)
    shared = sum(any(unit in half_of for unit in item) for item in new.units)

    # A translation has few of the original's words, so its items are matched by their rows.
    translated = next((split for split in known if _has_the_rows_of(split, new)), None)
    if translated and 2 * shared < len(new.units):
        _note_halves(half_of, new.units, translated.halves)
    elif not shared:
        return None
    if known[0].method == "given":
        is_seen = [any(half_of.get(unit, 1) != 1 for unit in item) for item in new.units]
        return replace(new, halves=[0 if seen else 1 for seen in is_seen], method="given")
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
