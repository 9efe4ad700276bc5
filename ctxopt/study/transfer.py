"""Trains a study's winners and baselines on another corpus, as in Table 6 of the bag paper."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from joblib import Parallel, delayed

from ctxopt.corpus.settings import Reading
from ctxopt.errors import CtxoptError, TrainingError
from ctxopt.evaluation.split import BenchmarkSplit
from ctxopt.evaluation.target import Target, TrialOutcomes, mean_score
from ctxopt.ingredients.configuration import Configuration
from ctxopt.limits import check_limits
from ctxopt.progress import Progress
from ctxopt.settings import apply_overrides
from ctxopt.study.amounts import check_changed_limits
from ctxopt.study.create import corpus_notes
from ctxopt.study.definition import StudyDefinition
from ctxopt.study.estimate import default_workers
from ctxopt.study.glossary import with_glossary
from ctxopt.study.inputs import Inputs, is_retrieval
from ctxopt.study.results import StudyResult
from ctxopt.study.settings import StudySettings
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.study.targets import whole_splits
from ctxopt.study.transfer_halves import original_splits, split_like

MIN_SCORED_ITEMS = 3
# These describe the study's own data, so they do not carry over.
_RESET = {
    "objective": None,
    "evaluation.test": None,
    "contexts.scheme": None,
    "reading.encoding": "utf-8",
    "reading.text_column": None,
    "reading.id_column": None,
    "reading.documents": None,
    "reading.format": None,
    "reading.version": Reading().version,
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
    if result is None or not all(target.search_best for target in result.results):
        raise CtxoptError(f"The study {snapshot.name!r} has no winners yet. Run it to its end.")
    keys = apply_overrides(definition.settings.model_dump(), _RESET)
    if apply_overrides({}, overrides).get("reading", {}).get("language"):
        apply_overrides(keys, {"contexts.stop_words": None, "reading.tokenise": None})
    settings = StudySettings.parse(apply_overrides(keys, overrides))
    check_changed_limits(settings, definition.settings)
    check_limits([("--workers", workers or 0)])
    settings, inputs = with_glossary(settings, Inputs.new(settings, progress), progress)
    notes = corpus_notes(inputs.models.source(), is_retrieval(settings))

    rows, columns, match_notes = _rows(snapshot, result, inputs)
    workers = workers or default_workers(settings.training)
    outcomes, errors = _train_all(rows, inputs, workers, progress)
    return TransferResult(
        configurations={row.name: [each.text for each in row.shown()] for row in rows},
        scores={row.name: row.scores(found) for row, found in zip(rows, outcomes, strict=True)},
        coverage={column.name: (column.scored_items, column.total_items) for column in columns},
        held_out=columns[0].holds_out,
        notes=[*notes, *match_notes, *errors],
    )


@dataclass(frozen=True)
class _Row:
    """A baseline or a target's winners, and the columns as they are split for it."""

    name: str
    overall: Configuration  # scored where the study has seen none of a column's items
    by_fold: list[Configuration]  # each scored on the half of a column that its fold never saw
    columns: list[Target]

    def shown(self) -> list[Configuration]:
        """Return what the first column scores."""
        return self.by_fold if self.columns[0].holds_out else [self.overall]

    def configurations(self) -> list[Configuration]:
        """Return all that has to be trained."""
        return [each for column in self.columns for each in self._scored_in(column)]

    def splits(self) -> list[BenchmarkSplit]:
        """Return the benchmarks of the columns."""
        return list({each.benchmark: each.parts[0].split for each in self.columns}.values())

    def scores(self, outcomes: Mapping[Configuration, TrialOutcomes]) -> dict[str, float | None]:
        """Return the row's cells."""
        return {column.name: self._cell(column, outcomes) for column in self.columns}

    def _scored_in(self, column: Target) -> list[Configuration]:
        if not column.holds_out:
            return [self.overall]
        folds = len(column.search_names)
        return self.by_fold if len(self.by_fold) == folds else self.by_fold * folds

    def _cell(
        self, column: Target, outcomes: Mapping[Configuration, TrialOutcomes]
    ) -> float | None:
        scores = []
        for fold, configuration in enumerate(self._scored_in(column)):
            items = column.parts[0].fold(fold)
            scored = items.held_out if column.holds_out else items.development
            if configuration not in outcomes or len(scored) < MIN_SCORED_ITEMS:
                return None
            score = column.held_out_score if column.holds_out else column.development_score
            scores.append(score(outcomes[configuration], fold))
        return mean_score(scores)


def _rows(
    snapshot: Snapshot, result: StudyResult, inputs: Inputs
) -> tuple[list[_Row], list[Target], list[str]]:
    """Return the table's rows, the baselines' columns, and notes on how those are split."""
    definition = snapshot.definition
    columns_by_target = [_columns(definition, target, inputs) for target in definition.targets]
    first = columns_by_target[0]
    rows = []
    for name, configurations in definition.baselines.items():
        for configuration in [each for each in configurations if each.can_be_exported]:
            label = name if len(configurations) == 1 else configuration.ingredient.name
            rows.append(_Row(label, configuration, [configuration], first))
    parse = definition.settings.configuration
    for target, columns in zip(result.results, columns_by_target, strict=True):
        winners = [parse(text) for text in target.fold_winners]
        name = f"best for {target.target}"
        rows.append(_Row(name, parse(target.search_best or ""), winners, columns))

    notes = []
    original = definition.targets[0].benchmark
    for name, split in {column.benchmark: column.parts[0].split for column in first}.items():
        if split.method != "none":
            notes.append(
                f"{name} has items of {original}, or their translations. Each fold's winner is "
                "scored on items that did not choose it, and a cell is the mean over the folds."
            )
        else:
            notes.append(
                f"{name} could not be given the halves of {original}. The "
                f"{len(split.left_out):,} items that the study is known to have seen are left out, "
                "and the rest are scored. They are not held out if they are a translation, which "
                "is matched only if it keeps the order of the rows."
            )
    return rows, first, notes


def _columns(definition: StudyDefinition, target: Target, inputs: Inputs) -> list[Target]:
    """Return a column for each headline subset, split like a target where they share items."""
    originals = original_splits(definition, target)
    splits = whole_splits(inputs, all_items=inputs.scoring == "model")
    columns = []
    for new in splits:
        split = split_like(originals, new, definition.settings.seed)
        split = split.narrowed(inputs.benchmarks[split.name])
        for subset in split.headline_subsets:
            name = subset if len(splits) == 1 else f"{split.name} {subset}"
            columns.append(Target.of(name, split, subset))
    return columns


def _train_all(
    rows: Sequence[_Row], inputs: Inputs, workers: int, progress: Progress
) -> tuple[list[dict[Configuration, TrialOutcomes]], list[str]]:
    """Return each row's outcomes by configuration, and a message for each that does not train."""
    configurations = list(dict.fromkeys(each for row in rows for each in row.configurations()))
    # Outcomes can depend on the halves, which most rows share.
    splits = [row.splits() for row in rows]
    firsts = [splits.index(each) for each in splits]

    def train(configuration: Configuration) -> dict[int, TrialOutcomes] | TrainingError:
        try:
            model = inputs.scored(inputs.models.build(configuration))
        except TrainingError as error:
            return error
        return {first: inputs.outcomes(model, splits[first]) for first in set(firsts)}

    pool = Parallel(workers, backend="threading", return_as="generator")
    trainings = pool(delayed(train)(configuration) for configuration in configurations)
    outcomes: list[dict[Configuration, TrialOutcomes]] = [{} for _ in rows]
    errors = []
    for done, (configuration, found) in enumerate(zip(configurations, trainings, strict=True), 1):
        progress(f"{done} of {len(configurations)} trainings done", done / len(configurations))
        if isinstance(found, TrainingError):
            errors.append(f"{configuration}: {found}")
        else:
            for of_row, first in zip(outcomes, firsts, strict=True):
                of_row[configuration] = found[first]
    return outcomes, errors
