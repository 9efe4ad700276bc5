"""Works out a study's result from its trials, and from what its searches chose."""

from collections.abc import Sequence
from dataclasses import replace

from ctxopt.evaluation.bootstrap import gain_interval
from ctxopt.evaluation.target import Target, mean_score
from ctxopt.study.baselines import fold_choices, reseeded
from ctxopt.study.results import (
    BELOW_BASELINE,
    GAIN_SHOWN,
    NO_GAIN_SHOWN,
    Comparison,
    StudyResult,
    TargetResult,
)
from ctxopt.study.storage.snapshot import FoldSearch, Snapshot
from ctxopt.study.storage.trial_result import TrialResult

TrialsByFold = Sequence[Sequence[TrialResult]]
"""For each fold, what it chose: one trial, or one for each fresh seed."""


def result_of(snapshot: Snapshot) -> StudyResult:
    """Return a finished study's stored result, or the result so far of any other."""
    return snapshot.result or analyse(snapshot, finished=False)


def analyse(snapshot: Snapshot, *, finished: bool) -> StudyResult:
    """Work out the result. Only that of a finished study has gains and verdicts."""
    definition, trainings = snapshot.definition, snapshot.trainings
    failed = {
        failure.configuration.text: failure.error
        for failure in snapshot.failures
        if failure.configuration not in snapshot.trained
    }
    notes = [_search_note(snapshot, search) for search in snapshot.searches]
    notes.append(_trainer_note(trainings))
    return StudyResult(
        name=snapshot.name,
        finished=finished,
        trainings=len(trainings),
        training_seconds=sum(trial.measurement.seconds for trial in trainings),
        results=[_target_result(snapshot, target, finished) for target in definition.targets],
        failed=failed,
        notes=[*definition.notes, *filter(None, notes)],
    )


def _target_result(snapshot: Snapshot, target: Target, finished: bool) -> TargetResult:
    searches = snapshot.searches_of(target)
    proposed = {trial.number: trial for search in searches for trial in search.proposed}
    result = TargetResult(
        target=target.name,
        benchmark=target.split.name,
        scored=target.scored_items,
        total=target.total_items,
        trainings=len(proposed),
        pools=[search.pool.text for search in searches if search.pool],
    )
    winners = [search.winner for search in searches if search.winner]
    best = _best_on_all_items(list(proposed.values()), target)
    if best is None or len(winners) < len(searches):
        return result
    result = replace(
        result,
        recommended=best.configuration.model.contexts.text,
        recommended_training=dict(best.configuration.model.own_settings),
        recommended_score=best.score(target),
        fold_winners=[trial.configuration.text for trial in winners],
    )
    if not target.holds_out:
        return result
    choices = [fold_choices(snapshot, search) for search in searches]
    result = replace(
        result,
        held_out=_held_out(target, [[trial] for trial in winners]),
        baselines=_baseline_scores(snapshot, target, choices),
    )
    if not finished or not all(choices):
        return result
    return _with_gain(result, snapshot, target, winners, choices)


def _best_on_all_items(trials: Sequence[TrialResult], target: Target) -> TrialResult | None:
    """Return the trial with the best defined score. Of equal ones, the cheaper wins."""
    ranks = {}
    for trial in trials:
        score = trial.score(target)
        if score is not None:
            ranks[-score, trial.measurement.pairs, trial.configuration.text] = trial
    return ranks[min(ranks)] if ranks else None


def _baseline_scores(
    snapshot: Snapshot, target: Target, choices: Sequence[dict[str, TrialResult]]
) -> dict[str, float | None]:
    """Return the held-out score of each baseline that has been trained."""
    scores: dict[str, float | None] = {}
    for name, configurations in snapshot.definition.baselines.items():
        if all(name in chosen for chosen in choices):
            scores[name] = _held_out(target, [[chosen[name]] for chosen in choices])
        elif snapshot.trials_of(configurations):
            scores[name] = None
    return scores


def _with_gain(
    result: TargetResult,
    snapshot: Snapshot,
    target: Target,
    winners: Sequence[TrialResult],
    choices: Sequence[dict[str, TrialResult]],
) -> TargetResult:
    """Add the comparison of each fold's winner with its best baseline."""
    settings = snapshot.definition.settings
    names = [next(iter(chosen)) for chosen in choices]
    rivals = [chosen[name] for chosen, name in zip(choices, names, strict=True)]
    first = _compare(target, [[t] for t in winners], [[t] for t in rivals], settings.seed)
    if first is None:
        return result

    def under_fresh_seeds(trials: Sequence[TrialResult]) -> TrialsByFold:
        return [snapshot.trials_of(reseeded(trial.configuration, settings)) for trial in trials]

    again = _compare(target, under_fresh_seeds(winners), under_fresh_seeds(rivals), settings.seed)
    intervals = [first.interval, again.interval] if again else [first.interval]
    return replace(
        result,
        fold_baselines=names,
        gain=first.gain,
        interval=first.interval,
        verdict=verdict(intervals),
        reseeded=again,
    )


def verdict(intervals: Sequence[tuple[float, float]]) -> str:
    """Return what some intervals of a gain show, if they all agree."""
    if all(low > 0 for low, _ in intervals):
        return GAIN_SHOWN
    if all(high < 0 for _, high in intervals):
        return BELOW_BASELINE
    return NO_GAIN_SHOWN


def _held_out(target: Target, chosen: TrialsByFold) -> float | None:
    """Return the mean, over the folds, of the held-out score of what each chose."""
    by_fold = []
    for fold, trials in enumerate(chosen):
        by_fold.append(mean_score(target.held_out_score(t.outcomes, fold) for t in trials))
    return mean_score(by_fold)


def _compare(
    target: Target, ours: TrialsByFold, theirs: TrialsByFold, seed: int
) -> Comparison | None:
    our_score, their_score = _held_out(target, ours), _held_out(target, theirs)
    if our_score is None or their_score is None:
        return None
    our_outcomes = [[trial.outcomes for trial in trials] for trials in ours]
    their_outcomes = [[trial.outcomes for trial in trials] for trials in theirs]
    interval = gain_interval(target, our_outcomes, their_outcomes, seed)
    return Comparison(our_score, our_score - their_score, interval)


def _search_note(snapshot: Snapshot, search: FoldSearch) -> str | None:
    scores = {}
    for trial in search.proposed:
        score = trial.measurement.development[search.name]
        if score is not None:
            scores[trial.configuration] = score
    if search.has_ended and search.proposed and not scores:
        return f"{search.name}: no trial has a defined score. Too few of the words were trained."
    note = snapshot.definition.space.search_note(search.pool, scores, search.has_ended)
    return note and f"{search.name}: {note}"


def _trainer_note(trainings: Sequence[TrialResult]) -> str | None:
    if len({trial.measurement.trainer_version for trial in trainings}) < 2:
        return None
    releases = dict.fromkeys(trial.measurement.versions["ctxopt"] for trial in trainings)
    return (
        f"The trials come from ctxopt {' and '.join(releases)}, whose trainers may differ a "
        "little. For a strict comparison, create the study afresh."
    )
