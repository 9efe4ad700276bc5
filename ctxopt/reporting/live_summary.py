"""The summary of a study that is still running, made often and at little cost."""

from dataclasses import replace

from ctxopt.evaluation.target import Target
from ctxopt.reporting.status import study_status
from ctxopt.reporting.summary import Summary
from ctxopt.study.answer import choose_answer
from ctxopt.study.definition import StudyDefinition
from ctxopt.study.procedures import Choices, HeldOutScorer
from ctxopt.study.results import StudyResult, TargetResult
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.study.storage.trial_result import TrialResult


class _LastingScorer(HeldOutScorer):
    """A scorer that keeps its scores, as well as its resamples."""

    def __init__(self, target: Target, seed: int) -> None:
        super().__init__(target, seed)
        self._scores: dict[tuple[tuple[TrialResult, ...], ...], float | None] = {}

    def score(self, choices: Choices) -> float | None:
        key = tuple(map(tuple, choices))
        if key not in self._scores:
            self._scores[key] = super().score(choices)
        return self._scores[key]


class LiveSummaries:
    """Summarises the snapshots of one `StoredStudy`. Only choices that are new are resampled."""

    def __init__(self, definition: StudyDefinition) -> None:
        seed = definition.settings.seed
        self._scorers = [(target, _LastingScorer(target, seed)) for target in definition.targets]

    def of(self, snapshot: Snapshot) -> Summary:
        """Return a summary. While the study runs, it has the answers and nothing on the search."""
        if snapshot.result or snapshot.run_state != "running":
            return Summary(snapshot)
        results = [
            TargetResult(
                target.name,
                target.benchmark,
                target.scored_items,
                target.total_items,
                trainings=0,
                answer=choose_answer(snapshot, target, scorer, provisional=True),
            )
            for target, scorer in self._scorers
        ]
        trainings = snapshot.trainings
        seconds = sum(trial.measurement.seconds for trial in trainings)
        notes = snapshot.definition.notes
        result = StudyResult(snapshot.name, False, len(trainings), seconds, results, {}, notes)
        summary = Summary(replace(snapshot, result=result))
        summary.snapshot, summary.status = snapshot, study_status(snapshot)
        return summary
