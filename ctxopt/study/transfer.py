"""Trains a study's winners and baselines on another corpus, as in Table 6 of the bag paper."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from joblib import Parallel, delayed

from ctxopt.errors import CtxoptError, TrainingError
from ctxopt.evaluation.benchmark import Benchmark
from ctxopt.evaluation.split import BenchmarkSplit
from ctxopt.evaluation.target import Target, TrialOutcomes, mean_score
from ctxopt.progress import Progress
from ctxopt.search_space.configuration import Configuration
from ctxopt.settings import apply_overrides
from ctxopt.study.create import corpus_notes
from ctxopt.study.estimate import default_workers
from ctxopt.study.inputs import Inputs
from ctxopt.study.results import StudyResult
from ctxopt.study.settings import StudySettings
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.study.targets import split_benchmarks

MIN_SCORED_ITEMS = 3
# These describe the study's own data, so they do not carry over.
_RESET = {
    "objective": None,
    "evaluation.test": None,
    "contexts.scheme": None,
    "reading.encoding": "utf-8",
}


@dataclass(frozen=True)
class TransferResult:
    """A table with a row for each winner and baseline, and a column for each benchmark subset."""

    configurations: dict[str, list[str]]  # by row: its configuration, or that of each fold
    scores: dict[str, dict[str, float | None]]  # by row and column; None is no score
    coverage: dict[str, tuple[int, int]]  # by column: the items scored, and all items
    held_out: bool
    notes: list[str]


def transfer(
    snapshot: Snapshot, overrides: Mapping[str, Any], workers: int | None, progress: Progress
) -> TransferResult:
    """Score a finished study's choices under settings that name other data."""
    definition, result = snapshot.definition, snapshot.result
    if result is None or not all(target.recommended for target in result.results):
        raise CtxoptError(f"The study {snapshot.name!r} has no winners yet. Run it to its end.")
    keys = apply_overrides(definition.settings.model_dump(), _RESET)
    settings = StudySettings.parse(apply_overrides(keys, overrides))
    inputs = Inputs.new(settings, progress)
    splits = split_benchmarks(inputs, settings.seed)
    notes = corpus_notes(inputs.models.base_source())

    original = definition.targets[0].split
    held_out = _is_translation(splits[0], original)
    if held_out:
        splits[0] = _with_halves_of(original, splits[0], inputs.benchmarks[splits[0].name])
        notes.append(
            f"{splits[0].name} has the rows of {original.name}, so each fold's winner is scored on "
            "the half that did not choose it, and a cell is the mean of the two folds."
        )
    rows = _rows(snapshot, result, by_fold_in=original.name if held_out else None)
    configurations = list(dict.fromkeys(each for row in rows.values() for each in row))
    workers = workers or default_workers(settings.training)
    outcomes, errors = _train_all(configurations, inputs, splits, workers, progress)

    columns = _columns(splits)
    scores: dict[str, dict[str, float | None]] = {name: {} for name in rows}
    for name, row in rows.items():
        for column in columns:
            by_halves = held_out and column.split is splits[0]
            scores[name][column.name] = _cell([outcomes.get(c) for c in row], column, by_halves)
    return TransferResult(
        configurations={name: [each.text for each in row] for name, row in rows.items()},
        scores=scores,
        coverage={column.name: (column.scored_items, column.total_items) for column in columns},
        held_out=held_out,
        notes=[*notes, *errors],
    )


def _rows(
    snapshot: Snapshot, result: StudyResult, by_fold_in: str | None
) -> dict[str, list[Configuration]]:
    """Return what each row trains. A target in the benchmark `by_fold_in` has its fold winners."""
    rows = {}
    for name, configurations in snapshot.definition.baselines.items():
        for configuration in configurations:
            label = name if len(configurations) == 1 else configuration.model.contexts.text
            rows[label] = [configuration]
    parse = snapshot.definition.settings.configuration
    for target in result.results:
        texts = target.fold_winners if target.benchmark == by_fold_in else [target.recommended_text]
        rows[f"best for {target.target}"] = [parse(text) for text in texts]
    return rows


def _columns(splits: Sequence[BenchmarkSplit]) -> list[Target]:
    return [
        Target(subset if len(splits) == 1 else f"{split.name} {subset}", split, subset)
        for split in splits
        for subset in split.headline_subsets
    ]


def _train_all(
    configurations: Sequence[Configuration],
    inputs: Inputs,
    splits: Sequence[BenchmarkSplit],
    workers: int,
    progress: Progress,
) -> tuple[dict[Configuration, TrialOutcomes], list[str]]:
    """Return the outcomes of each configuration that trains, and a message for each other."""

    def train(configuration: Configuration) -> TrialOutcomes | TrainingError:
        try:
            return inputs.outcomes(inputs.models.train(configuration).vectors, splits)
        except TrainingError as error:
            return error

    pool = Parallel(workers, backend="threading", return_as="generator")
    trainings = pool(delayed(train)(configuration) for configuration in configurations)
    outcomes, errors = {}, []
    for done, (configuration, found) in enumerate(zip(configurations, trainings, strict=True), 1):
        progress(f"{done} of {len(configurations)} trainings done", done / len(configurations))
        if isinstance(found, TrainingError):
            errors.append(f"{configuration}: {found}")
        else:
            outcomes[configuration] = found
    return outcomes, errors


def _cell(row: Sequence[TrialOutcomes | None], column: Target, by_halves: bool) -> float | None:
    """Return a row's mean score: on the held-out halves, or else on all items."""
    trained = [outcomes for outcomes in row if outcomes is not None]
    sizes = [len(fold.held_out) for fold in column.folds] if by_halves else [column.scored_items]
    if len(trained) < len(row) or min(sizes) < MIN_SCORED_ITEMS:
        return None
    if by_halves:
        by_fold = trained if len(trained) == 2 else trained * 2
        return mean_score(column.held_out_score(each, fold) for fold, each in enumerate(by_fold))
    split = column.split
    return mean_score(split.subset_scores(each[split.name])[column.subset] for each in trained)


def _is_translation(new: BenchmarkSplit, original: BenchmarkSplit) -> bool:
    """Return whether a benchmark has the original's classes row by row, as a translation does."""
    return original.method == "drawn" and (new.kind, new.classes) == (
        original.kind,
        original.classes,
    )


def _with_halves_of(
    original: BenchmarkSplit, new: BenchmarkSplit, benchmark: Benchmark
) -> BenchmarkSplit:
    """Give a translation the original's halves, less any item that would stand in both.

    That happens when two pairs have the same translation.
    """
    identities = benchmark.identities()
    places = set(zip(identities, original.halves, strict=True))
    covered = [
        is_covered and (identity, 1 - half) not in places
        for is_covered, identity, half in zip(new.covered, identities, original.halves, strict=True)
    ]
    return replace(new, halves=original.halves, covered=covered)
