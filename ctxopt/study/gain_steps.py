"""Splits an answer's gain over a baseline into steps, such as lemmas, blending and whitening."""

from collections.abc import Sequence
from functools import partial

from ctxopt.evaluation.target import Target
from ctxopt.study.baselines import fixed_baselines
from ctxopt.study.procedures import HeldOutScorer, best_trial, one_each
from ctxopt.study.results import Step
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.study.storage.trial_result import TrialResult


def gain_steps(
    snapshot: Snapshot, target: Target, fold_choices: Sequence[TrialResult], scorer: HeldOutScorer
) -> list[Step]:
    """Return the held-out score after each step that the search space names.

    At each step a fold picks by its development half. If some fold lacks the trials of a step, that
    step is counted with the next.
    """
    blends = snapshot.definition.space.blends
    if not (blends and target.holds_out):
        return []
    options = [blends.gain_steps(choice.configuration) for choice in fold_choices]
    if not all(options):
        return []
    baselines = snapshot.trials_of(fixed_baselines(snapshot.definition))
    seen = [{*search.proposed, *baselines} for search in snapshot.searches_of(target)]

    steps: list[Step] = []
    names = []
    for number, name in enumerate(options[0]):
        names.append(name)
        picks = []
        for fold, by_step in enumerate(options):
            trials = [each for each in snapshot.trials_of(by_step[name]) if each in seen[fold]]
            score_of = partial(TrialResult.choosing_score, target=target, fold=fold)
            if pick := best_trial(trials, score_of):
                picks.append(pick)
        held_out = scorer.score(one_each(picks)) if len(picks) == len(options) else None
        if held_out is not None:
            gain = held_out - steps[-1].held_out if steps else 0.0
            steps.append(Step(" and ".join(names), held_out, gain))
            names = []
        elif number == 0:
            return []
    return steps
