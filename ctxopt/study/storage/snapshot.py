"""A study at one moment, read from its storage. All that reports on a study starts from this."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ctxopt.evaluation.target import Target
from ctxopt.ingredients.configuration import Configuration
from ctxopt.study.definition import SEARCH, StudyDefinition
from ctxopt.study.results import StudyResult
from ctxopt.study.storage.presence import RunState
from ctxopt.study.storage.trial_result import TrialFailure, TrialResult


@dataclass(frozen=True)
class FoldSearch:
    """The search of one target and fold: a SearchRecord with its trials looked up."""

    name: str
    proposed: list[TrialResult]
    kept: list[TrialResult]
    pool: Configuration | None
    winner: TrialResult | None
    waiting_for: int

    @property
    def has_ended(self) -> bool:
        """Whether the winner is final."""
        return self.waiting_for == 0


@dataclass(frozen=True)
class Snapshot:
    """A study's definition, searches and trials, and its result if it has finished."""

    name: str
    definition: StudyDefinition
    searches: list[FoldSearch]
    trials: list[TrialResult]  # stage by stage
    failures: list[TrialFailure]
    result: StudyResult | None
    deleted_stages: list[str]  # whose helper study is gone
    run_state: RunState
    spent: float  # seconds of its budget

    @cached_property
    def trained(self) -> dict[Configuration, TrialResult]:
        """The first trial of each configuration."""
        return {trial.configuration: trial for trial in reversed(self.trials)}

    @property
    def trainings(self) -> list[TrialResult]:
        """The trials that are neither a copy of another, nor a search's blend of others."""
        return [
            trial
            for trial in self.trials
            if not trial.measurement.copy_of
            and (trial.configuration.is_single or trial.stage != SEARCH)
        ]

    def trials_in(self, stage: str) -> list[TrialResult]:
        """Return the trials of one stage."""
        return [trial for trial in self.trials if trial.stage == stage]

    def trials_of(self, configurations: Iterable[Configuration]) -> list[TrialResult]:
        """Return the trial of each of these configurations that has been trained."""
        return [self.trained[each] for each in configurations if each in self.trained]

    def searches_of(self, target: Target) -> list[FoldSearch]:
        """Return a target's searches, fold by fold."""
        return [search for search in self.searches if search.name in target.search_names]
