"""Chooses a target's answer: what to use, whether the search found it or it is a baseline.

The answer is what the best procedure chooses from all the items. Which procedure is best is the
one choice that is made on held-out scores, which makes the answer's own a little optimistic.

Procedures are ranked with some caution: by coverage, by a development file, and in favour of the
default blend. None of that can make the answer one that is clearly worse than another.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ctxopt.evaluation.target import Target
from ctxopt.study.baselines import fold_candidates, fold_choices
from ctxopt.study.gain_steps import gain_steps
from ctxopt.study.procedures import (
    HeldOutScorer,
    best_trial,
    choosing_items,
    one_each,
    search_choice,
    verdict,
)
from ctxopt.study.results import (
    BELOW_BASELINE,
    CHOSEN_BY,
    CHOSEN_BY_TEST,
    SEARCH_SOURCE,
    Answer,
    Versus,
)
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.study.storage.trial_result import TrialResult

# The stand-in for a missing word can flatter vectors that lack many, and a user needs the words.
MIN_COVERAGE_SHARE = 0.9

_TrialsByFold = Sequence[Sequence[TrialResult]]


@dataclass(frozen=True)
class _Procedure:
    """What the search or one baseline chooses."""

    source: str
    choice: TrialResult  # from all the items
    fold_choices: list[TrialResult]
    merit: float  # by which procedures are ranked


def choose_answer(
    snapshot: Snapshot, target: Target, scorer: HeldOutScorer, *, provisional: bool
) -> Answer | None:
    """Return a target's answer, or None if no trial has a score yet."""
    candidates = _candidates(snapshot, target)
    coverage = {
        trial: trial.covered_items(target)
        for by_fold in candidates.values()
        for trials in by_fold
        for trial in trials
        if trial.score(target) is not None
    }
    needed = MIN_COVERAGE_SHARE * max(coverage.values(), default=0)
    well_covered = {trial for trial, covered in coverage.items() if covered >= needed}
    ranked = [
        procedure
        for allowed in (well_covered, coverage)
        for procedure in _ranked(candidates, allowed, snapshot, target, scorer)
    ]
    if not ranked:
        return None

    best = _first_unbeaten(ranked, snapshot, target, scorer)
    choices = {each.source: each.choice.configuration.text for each in reversed(ranked)}
    was_overruled_by_test = target.split_method == "given" and best is not ranked[0]
    return Answer(
        configuration=best.choice.configuration.text,
        full_configuration=best.choice.configuration.completed(snapshot.definition.settings).text,
        source=best.source,
        held_out=scorer.score(one_each(best.fold_choices)),
        interval=scorer.interval(one_each(best.fold_choices)),
        score=best.choice.score(target),
        covered=coverage[best.choice] if target.has_words else None,
        chosen_by=CHOSEN_BY_TEST if was_overruled_by_test else CHOSEN_BY[target.split_method],
        provisional=provisional,
        versus={
            name: Versus(
                found.gain,
                found.interval,
                verdict([found.interval]),
                min(each.covered_items(target) for each in theirs) if target.has_words else None,
                scorer.score(one_each(theirs)),
                scorer.interval(one_each(theirs)),
                choices.get(name),
            )
            for name, theirs in baseline_choices(snapshot, target).items()
            if (found := scorer.compare(one_each(best.fold_choices), one_each(theirs)))
        },
        steps=gain_steps(snapshot, target, best.fold_choices, scorer),
    )


def _candidates(snapshot: Snapshot, target: Target) -> dict[str, _TrialsByFold]:
    """Return, by procedure, the trials that each fold lets it choose among."""
    searches = snapshot.searches_of(target)
    found: dict[str, _TrialsByFold] = {SEARCH_SOURCE: [search.proposed for search in searches]}
    of_fold = [fold_candidates(snapshot, search) for search in searches]
    for name, configurations in snapshot.definition.baselines.items():
        if all(each.can_be_exported for each in configurations):
            found[name] = [snapshot.trials_of(candidates[name]) for candidates in of_fold]
    return found


def _ranked(
    candidates: dict[str, _TrialsByFold],
    allowed: Collection[TrialResult],
    snapshot: Snapshot,
    target: Target,
    scorer: HeldOutScorer,
) -> list[_Procedure]:
    """Return what each procedure makes of the allowed trials, the best first."""
    procedures = []
    for source, by_fold in candidates.items():
        kept = [[trial for trial in trials if trial in allowed] for trials in by_fold]
        if procedure := _apply(source, kept, snapshot, target, scorer):
            procedures.append(procedure)

    def rank(procedure: _Procedure) -> float:
        blends, chosen = snapshot.definition.space.blends, procedure.choice.configuration
        if not (blends and target.holds_out):
            return procedure.merit
        return procedure.merit - blends.needed_lead(chosen, choosing_items(target, fold=None))

    return sorted(procedures, key=rank, reverse=True)


def _apply(
    source: str, allowed: _TrialsByFold, snapshot: Snapshot, target: Target, scorer: HeldOutScorer
) -> _Procedure | None:
    """Return a procedure's choices, or None if some fold has nothing to choose."""

    def choose(trials: Sequence[TrialResult], fold: int | None) -> TrialResult | None:
        if source == SEARCH_SOURCE:
            return search_choice(snapshot.definition.space, target, trials, fold)
        return best_trial(trials, lambda trial: trial.choosing_score(target, fold))

    choice = choose([trial for trials in allowed for trial in trials], None)
    if choice is None:
        return None
    if target.split_method != "drawn":
        # Its score is on the development file, or on all items. A test file ranks nothing.
        merit = choice.score(target)
        return None if merit is None else _Procedure(source, choice, [choice], merit)

    by_fold = []
    for fold, search in enumerate(snapshot.searches_of(target)):
        chosen = choose(allowed[fold], fold)
        if source == SEARCH_SOURCE and search.winner in allowed[fold]:
            chosen = search.winner  # which need not have the best score
        if chosen is None:
            return None
        by_fold.append(chosen)
    merit = scorer.score(one_each(by_fold))
    return None if merit is None else _Procedure(source, choice, by_fold, merit)


def _first_unbeaten(
    ranked: Sequence[_Procedure], snapshot: Snapshot, target: Target, scorer: HeldOutScorer
) -> _Procedure:
    """Return the first procedure that is not clearly worse than another on held-out items."""
    rivals = [procedure.fold_choices for procedure in ranked]
    baselines = baseline_choices(snapshot, target).values()
    rivals += [trials for trials in baselines if trials[0].configuration.can_be_exported]
    for procedure in ranked:
        ours = one_each(procedure.fold_choices)
        comparisons = (scorer.compare(ours, one_each(theirs)) for theirs in rivals)
        if not any(each and verdict([each.interval]) == BELOW_BASELINE for each in comparisons):
            return procedure
    return max(ranked, key=lambda procedure: scorer.score(one_each(procedure.fold_choices)) or 0)


def baseline_choices(snapshot: Snapshot, target: Target) -> dict[str, list[TrialResult]]:
    """Return each fold's choice for every baseline that all folds have scored."""
    choices = [fold_choices(snapshot, search) for search in snapshot.searches_of(target)]
    return {
        name: [chosen[name] for chosen in choices]
        for name in snapshot.definition.baselines
        if all(name in chosen for chosen in choices)
    }
