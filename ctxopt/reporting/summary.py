"""A study as its tables and figures need it: its snapshot, its result, and views of its trials."""

from collections.abc import Callable
from functools import cached_property
from statistics import mean
from typing import Any

from ctxopt.evaluation.retrieval import Retrieval
from ctxopt.evaluation.target import Target
from ctxopt.reporting.status import study_status
from ctxopt.study.analysis import result_of
from ctxopt.study.definition import SEARCH
from ctxopt.study.faults import may_score_by_identity, stored_faults
from ctxopt.study.results import TargetResult
from ctxopt.study.small_data import small_corpus_warnings, small_target_warnings
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.study.storage.trial_result import TrialResult

_STORED_SMALL_TARGET = "usable items, too few to show"  # 0.3's words for one of the warnings


class Summary:
    """What every table, figure and page is made from. The result is worked out once."""

    def __init__(self, snapshot: Snapshot, is_running: bool | None = None) -> None:
        self.snapshot = snapshot
        self.definition = snapshot.definition
        self.result = result_of(snapshot)
        self.status = study_status(snapshot, is_running)

    def result_for(self, target: Target) -> TargetResult:
        """Return one target's part of the result."""
        return next(result for result in self.result.results if result.target == target.name)

    @cached_property
    def columns(self) -> list[Target]:
        """The targets, and then the other subsets that tables have room for."""
        columns = list(self.definition.targets)
        for split in self.definition.splits:
            for subset in split.headline_subsets:
                if any(
                    column.benchmark == split.name and column.parts[0].subset == subset
                    for column in columns
                ):
                    continue
                is_first = split is self.definition.splits[0]
                is_free = all(column.name != subset for column in columns)
                name = subset if is_first and is_free else f"{split.name}:{subset}"
                columns.append(Target.of(name, split, subset))
        return columns

    @cached_property
    def trial_by_text(self) -> dict[str, TrialResult]:
        """The first trial of each configuration, by its text."""
        return {configuration.text: trial for configuration, trial in self.snapshot.trained.items()}

    @cached_property
    def single_bags(self) -> dict[str, TrialResult]:
        """The trial of each bag that has been trained alone."""
        bags = [bag for bag in self.definition.space.choices if bag in self.trial_by_text]
        return {bag: self.trial_by_text[bag] for bag in bags}

    @cached_property
    def cells(self) -> list[tuple[dict[str, Any], TrialResult]]:
        """The searched cells of a grid. Cells that are the same configuration share a trial."""
        searched = {trial.configuration: trial for trial in self.snapshot.trials_in(SEARCH)}
        cells = self.definition.space.cells
        return [(cell, searched[each]) for cell, each in cells if each in searched]

    def cell_mean(self, value: Callable[[TrialResult], float | None], **where: Any) -> float | None:
        """Return the mean of a value over the cells with these parameters, where it is defined."""
        values = [value(trial) for cell, trial in self.cells if where.items() <= cell.items()]
        defined = [each for each in values if each is not None]
        return mean(defined) if defined else None

    def warnings(self) -> list[str]:
        """Return the reasons to doubt the scores, which a page gives before its answer."""
        definition = self.definition
        warnings = stored_faults(definition)
        if may_score_by_identity(definition):
            warnings.append(
                "Its scores on analogies such as cat : cats are too high, since ctxopt 0.3 let "
                "models of lemmas solve them without any training. Create the study afresh."
            )
        warnings += [
            f"An earlier release split {target.benchmark}, and did not keep word pairs out "
            f"of both halves. The held-out scores of {target.name} may be too high."
            for target in definition.targets
            if any(split.may_share_pairs for split, _ in target.parts)
        ]
        if definition.splits[0].kind != Retrieval.kind:
            warnings += small_corpus_warnings(definition.tokens)
        return warnings + small_target_warnings(definition.targets)

    def remarks(self) -> list[str]:
        """Return all that a reader should know beside the figures, the warnings first."""
        remarks = self.warnings()
        if self.definition.may_have_old_lemmas:
            remarks.append(
                "Any lemmas from a dictionary are those of ctxopt 0.3, which drop negation and "
                "take names for plurals. A new study has better ones."
            )
        for stage in self.snapshot.deleted_stages:
            remedy = "The result stands." if self.result.finished else "`study run` repeats them."
            remarks.append(f"The trials of its {stage} were deleted from Optuna. {remedy}")
        remarks += [f"{name} failed: {reason}" for name, reason in self.result.failed.items()]
        notes = [note for note in self.result.notes if _STORED_SMALL_TARGET not in note]
        return list(dict.fromkeys([*remarks, *notes]))
