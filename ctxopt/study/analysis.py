"""Works out a study's result from its trials, and from what its searches chose."""

from collections.abc import Sequence
from dataclasses import replace

from ctxopt.evaluation.target import Target
from ctxopt.study.answer import choose_answer
from ctxopt.study.baselines import fold_choices, reseeded
from ctxopt.study.procedures import Choices, HeldOutScorer, one_each, search_choice, verdict
from ctxopt.study.results import (
    GAIN_SHOWN,
    NO_GAIN_SHOWN,
    StudyResult,
    TargetResult,
)
from ctxopt.study.storage.snapshot import FoldSearch, Snapshot
from ctxopt.study.storage.trial_result import TrialResult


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
    results = [_target_result(snapshot, target, finished) for target in definition.targets]
    if finished:
        notes.append(_skipped_note(snapshot))
    return StudyResult(
        name=snapshot.name,
        finished=finished,
        trainings=len(trainings),
        training_seconds=sum(trial.measurement.seconds for trial in trainings),
        results=results,
        failed=failed,
        notes=[*definition.notes, *filter(None, notes)],
    )


def _target_result(snapshot: Snapshot, target: Target, finished: bool) -> TargetResult:
    searches = snapshot.searches_of(target)
    scorer = HeldOutScorer(target, snapshot.definition.settings.seed)
    proposed = {trial for search in searches for trial in search.proposed}
    choices = [fold_choices(snapshot, search) for search in searches]
    result = TargetResult(
        target=target.name,
        benchmark=target.benchmark,
        scored=target.scored_items,
        total=target.total_items,
        trainings=sum(trial.configuration.is_single for trial in proposed),
        pools=[search.pool.text for search in searches if search.pool],
        baselines=_baseline_scores(snapshot, scorer, choices) if target.holds_out else {},
        answer=choose_answer(snapshot, target, scorer, provisional=not finished),
    )
    winners = [search.winner for search in searches if search.winner]
    best = search_choice(snapshot.definition.space, target, proposed)
    if best is None or len(winners) < len(searches):
        return result
    result = replace(
        result,
        search_best=best.configuration.text,
        fold_winners=[trial.configuration.text for trial in winners],
        held_out=scorer.score(one_each(winners)),
    )
    choices = [  # a search is set against what else could be exported
        {name: trial for name, trial in chosen.items() if trial.configuration.can_be_exported}
        for chosen in choices
    ]
    if not finished or not all(choices) or _lacks_default_blend(snapshot, result):
        return result
    return _with_gain(result, snapshot, scorer, winners, choices)


def _lacks_default_blend(snapshot: Snapshot, result: TargetResult) -> bool:
    """Return whether a search of blends has no score for the blend that it started from.

    A gain over any other baseline would then credit the search with what the default gives.
    """
    name = snapshot.definition.space.default_blend_name()
    return name is not None and result.baselines.get(name) is None


def _baseline_scores(
    snapshot: Snapshot, scorer: HeldOutScorer, choices: Sequence[dict[str, TrialResult]]
) -> dict[str, float | None]:
    """Return the held-out score of each baseline that has been trained."""
    scores: dict[str, float | None] = {}
    for name, configurations in snapshot.definition.baselines.items():
        if all(name in chosen for chosen in choices):
            scores[name] = scorer.score(one_each(chosen[name] for chosen in choices))
        elif snapshot.trials_of(configurations):
            scores[name] = None
    return scores


def _with_gain(
    result: TargetResult,
    snapshot: Snapshot,
    scorer: HeldOutScorer,
    winners: Sequence[TrialResult],
    choices: Sequence[dict[str, TrialResult]],
) -> TargetResult:
    """Add the verdict on the search: each fold's winner against its best baseline."""
    names = [next(iter(chosen)) for chosen in choices]
    rivals = [chosen[name] for chosen, name in zip(choices, names, strict=True)]
    first = scorer.compare(one_each(winners), one_each(rivals))
    if first is None:
        return result

    def under_fresh_seeds(trials: Sequence[TrialResult]) -> Choices:
        settings = snapshot.definition.settings
        return [snapshot.trials_of(reseeded(trial.configuration, settings)) for trial in trials]

    again = scorer.compare(under_fresh_seeds(winners), under_fresh_seeds(rivals))
    strongest = _strongest_baseline(result, choices)
    if strongest and verdict([first.interval]) == GAIN_SHOWN:
        # A search that only finds a baseline must not gain from a fold's unlucky choice of another.
        its_trials = [chosen[strongest] for chosen in choices]
        check = scorer.compare(one_each(winners), one_each(its_trials))
        if check and verdict([check.interval]) != GAIN_SHOWN:
            names, rivals, first = [strongest] * len(choices), its_trials, check
    if not snapshot.definition.settings.evaluation.reseeds:
        found = verdict([first.interval])
    elif again:
        found = verdict([first.interval, again.interval])
    else:
        found = NO_GAIN_SHOWN  # the fresh seeds failed, and so confirm nothing
    return replace(
        result,
        fold_baselines=names,
        comparator=scorer.score(one_each(rivals)),
        gain=first.gain,
        interval=first.interval,
        verdict=found,
        reseeded=again,
    )


def _strongest_baseline(
    result: TargetResult, choices: Sequence[dict[str, TrialResult]]
) -> str | None:
    """Return the baseline with the best held-out score, of those that every fold could choose."""
    scores = {
        name: score
        for name, score in result.baselines.items()
        if score is not None and all(name in chosen for chosen in choices)
    }
    return max(scores, key=scores.__getitem__, default=None)


def _search_note(snapshot: Snapshot, search: FoldSearch) -> str | None:
    scores = {}
    for trial in search.proposed:
        score = trial.development_score(search.name)
        if score is not None:
            scores[trial.configuration] = score
    if search.has_ended and search.proposed and not scores:
        return f"{search.name}: no trial has a defined score. Too few of the words were trained."
    bags = snapshot.definition.space.pool
    note = bags.search_note(search.pool, scores, search.has_ended) if bags else None
    return f"{search.name}: {note}" if note else None


def _skipped_note(snapshot: Snapshot) -> str | None:
    ended = [*snapshot.trials, *snapshot.failures]
    tried = {model for trial in ended for model in trial.configuration.ingredients}
    blends = snapshot.definition.space.blends
    models = blends.models if blends else {}
    if skipped := [name for name, model in models.items() if model not in tried]:
        return f"The budget had no time for these models: {', '.join(skipped)}."
    return None


def _trainer_note(trainings: Sequence[TrialResult]) -> str | None:
    if len({t.measurement.trainer_version - t.configuration.version for t in trainings}) < 2:
        return None
    releases = dict.fromkeys(trial.measurement.versions["ctxopt"] for trial in trainings)
    return (
        f"The trials come from ctxopt {' and '.join(releases)}, whose trainers may differ a "
        "little. For a strict comparison, create the study afresh."
    )
