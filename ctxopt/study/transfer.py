"""Trains a study's winners and baselines on another corpus, as in Table 6 of the bag paper."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import mean
from typing import Any

from joblib import Parallel, delayed

from ctxopt.corpus.store import Report
from ctxopt.errors import CtxoptError, TrainingError
from ctxopt.evaluation.benchmark import Benchmark, Outcomes
from ctxopt.evaluation.yardstick import UNDEFINED, Yardstick
from ctxopt.settings import apply_overrides
from ctxopt.study.course import Course
from ctxopt.study.forecast import default_workers
from ctxopt.study.materials import Materials
from ctxopt.study.objective import measure
from ctxopt.study.planning import build_yardsticks, corpus_notes
from ctxopt.study.recipe import Recipe
from ctxopt.study.results import summarise
from ctxopt.study.settings import StudySettings


@dataclass(frozen=True)
class TransferResult:
    """Scores and coverage go by column, a subset of a benchmark. None stands for no score."""

    configurations: dict[str, list[str]]  # by row: its SPEC, or that of each fold
    scores: dict[str, dict[str, float | None]]
    coverage: dict[str, tuple[int, int]]
    held_out: bool
    notes: list[str]


def transfer(
    course: Course, overrides: Mapping[str, Any], workers: int | None, report: Report
) -> TransferResult:
    blueprint, summary = course.record.blueprint, summarise(course)
    if not summary.finished or not all(result.recommended for result in summary.results):
        raise CtxoptError(f"The study {summary.name!r} has no winners yet. Run it to its end.")
    # These describe the study's own data.
    reset = {"objective": None, "evaluation.test": None, "contexts.scheme": None}
    document = apply_overrides(
        blueprint.settings.model_dump(), reset | {"reading.encoding": "utf-8"}
    )
    settings = StudySettings.parse(apply_overrides(document, overrides))
    materials = Materials.open(settings, report)
    sticks = build_yardsticks(materials, settings.seed)
    notes = corpus_notes(materials.source)

    steering = blueprint.targets[0].yardstick
    held_out = _is_translation(sticks[0], steering)
    if held_out:
        sticks[0] = _with_halves_of(sticks[0], materials.benchmarks[sticks[0].name], steering)
        notes.append(
            f"{sticks[0].name} has the rows of {steering.name}, so each fold's winner is scored on "
            "the half that did not choose it, and a cell is the mean of the two folds."
        )
    rows = {
        name if len(specs) == 1 else spec: [course.as_baseline(spec)]
        for name, specs in blueprint.baselines.items()
        for spec in specs
    }
    for result in summary.results:
        winners = [f.winner for f in course.folds() if f.target.name == result.target and f.winner]
        by_fold = held_out and result.benchmark == steering.name
        rows[f"best for {result.target}"] = winners if by_fold else [result.recipe]

    recipes = list(dict.fromkeys(recipe for row in rows.values() for recipe in row))
    pool = Parallel(workers or default_workers(settings.training), "threading", "generator")
    trainings = pool(delayed(_outcomes)(materials, recipe, settings) for recipe in recipes)
    outcomes = {}
    for done, (recipe, found) in enumerate(zip(recipes, trainings, strict=True), 1):
        report(f"{done} of {len(recipes)} trainings done", done / len(recipes))
        if isinstance(found, str):
            notes.append(f"{recipe}: {found}")
        else:
            outcomes[recipe] = found

    columns = {
        subset if len(sticks) == 1 else f"{stick.name} {subset}": (stick, subset)
        for stick in sticks
        for subset in stick.headline_subsets
    }

    def cell(row: list[Recipe], stick: Yardstick, subset: str) -> float | None:
        parts = [stick.items(subset)]
        if held_out and stick is sticks[0]:
            parts = [fold.held_out for fold in stick.folds(subset)]
        if min(map(len, parts)) < 3 or not outcomes.keys() >= set(row):
            return None
        scores = [
            stick.score(outcomes[row[n % len(row)]][stick.name], subset, parts[n % len(parts)])
            for n in range(max(len(row), len(parts)))
        ]
        return None if UNDEFINED in scores else mean(scores)

    return TransferResult(
        {name: list(map(str, row)) for name, row in rows.items()},
        {
            name: {c: cell(row, *column) for c, column in columns.items()}
            for name, row in rows.items()
        },
        {
            c: (len(s.items(subset)), int(s.subsets[subset].sum()))
            for c, (s, subset) in columns.items()
        },
        held_out,
        notes,
    )


def _outcomes(
    materials: Materials, recipe: Recipe, settings: StudySettings
) -> dict[str, Outcomes] | str:
    try:
        return measure(materials, recipe, settings.training).outcomes
    except TrainingError as error:
        return str(error)


def _is_translation(new: Yardstick, old: Yardstick) -> bool:
    """The same benchmark and its translations have the same classes, row by row."""
    return old.split == "drawn" and new.kind == old.kind and list(new.classes) == list(old.classes)


def _with_halves_of(new: Yardstick, benchmark: Benchmark, old: Yardstick) -> Yardstick:
    """Two pairs can share a translation. If that then stands in both halves, it is left out."""
    identities = benchmark.identities()
    places = set(zip(identities, old.halves, strict=True))
    covered = [
        known and (identity, 1 - half) not in places
        for known, identity, half in zip(new.covered, identities, old.halves, strict=True)
    ]
    return replace(new, halves=old.halves, covered=covered)
