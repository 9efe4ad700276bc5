"""Chooses a target's answer: what to use, whether the search found it or it is a baseline.

The answer is what the best procedure chooses from all the items. Which procedure is best is the
one choice that is made on held-out scores, which makes the answer's own a little optimistic.
"""

from collections.abc import Sequence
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
from ctxopt.study.results import CHOSEN_BY, SEARCH_SOURCE, Answer, Versus
from ctxopt.study.storage.snapshot import FoldSearch, Snapshot
from ctxopt.study.storage.trial_result import TrialResult

# The stand-in for a missing word can flatter vectors that lack many, and a user needs the words.
MIN_COVERAGE_SHARE = 0.9


@dataclass(frozen=True)
class _Procedure:
    """What the search or one baseline chooses, among the trials that cover enough items."""

    source: str
    choice: TrialResult  # from all the items
    fold_choices: list[TrialResult]
    merit: float  # by which procedures are ranked


def choose_answer(
    snapshot: Snapshot, target: Target, scorer: HeldOutScorer, *, provisional: bool
) -> Answer | None:
    """Return a target's answer, or None if no trial has a score yet."""
    searches = snapshot.searches_of(target)
    candidates = _candidates(snapshot, searches)
    coverage = {
        trial: target.covered_items(trial.outcomes)
        for _, by_fold in candidates
        for trials in by_fold
        for trial in trials
        if trial.score(target) is not None
    }
    needed = MIN_COVERAGE_SHARE * max(coverage.values(), default=0)
    eligible = {trial for trial, covered in coverage.items() if covered >= needed}

    procedures = []
    for source, by_fold in candidates:
        allowed = [[trial for trial in trials if trial in eligible] for trials in by_fold]
        if procedure := _apply(source, allowed, snapshot, target, scorer):
            procedures.append(procedure)
    if not procedures:
        return None

    def rank(procedure: _Procedure) -> float:
        if not target.holds_out:
            return procedure.merit
        space, chosen = snapshot.definition.space, procedure.choice.configuration
        return procedure.merit - space.needed_lead(chosen, choosing_items(target, fold=None))

    best = max(procedures, key=rank)
    return Answer(
        configuration=best.choice.configuration.text,
        source=best.source,
        held_out=scorer.score(one_each(best.fold_choices)),
        score=best.choice.score(target),
        covered=coverage[best.choice],
        chosen_by=CHOSEN_BY[target.split_method],
        provisional=provisional,
        versus=_versus(snapshot, target, best, scorer),
        steps=gain_steps(snapshot, target, best.fold_choices, scorer),
    )


def _candidates(
    snapshot: Snapshot, searches: Sequence[FoldSearch]
) -> list[tuple[str, list[list[TrialResult]]]]:
    """Return each procedure's name, and the trials that each fold lets it choose among."""
    found = [(SEARCH_SOURCE, [search.proposed for search in searches])]
    of_fold = [fold_candidates(snapshot, search) for search in searches]
    for name in snapshot.definition.baselines:
        found.append((name, [snapshot.trials_of(candidates[name]) for candidates in of_fold]))
    return found


def _apply(
    source: str,
    allowed: Sequence[Sequence[TrialResult]],
    snapshot: Snapshot,
    target: Target,
    scorer: HeldOutScorer,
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


def _versus(
    snapshot: Snapshot, target: Target, best: _Procedure, scorer: HeldOutScorer
) -> dict[str, Versus]:
    """Return the answer's held-out gain over each baseline that has a held-out score."""
    choices = [fold_choices(snapshot, search) for search in snapshot.searches_of(target)]
    versus = {}
    for name in snapshot.definition.baselines:
        if all(name in chosen for chosen in choices):
            theirs = [chosen[name] for chosen in choices]
            if found := scorer.compare(one_each(best.fold_choices), one_each(theirs)):
                covered = min(target.covered_items(trial.outcomes) for trial in theirs)
                versus[name] = Versus(
                    found.gain, found.interval, verdict([found.interval]), covered
                )
    return versus
