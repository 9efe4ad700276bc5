"""The rows of scores on an exported model's card: its own, and those of the study's baselines."""

from collections.abc import Sequence

from ctxopt.embedder.provenance import CardScore
from ctxopt.evaluation.bootstrap import difference_interval, resampled_scores, score_interval
from ctxopt.evaluation.target import Target, TrialOutcomes, mean_score
from ctxopt.study.answer import baseline_choices
from ctxopt.study.procedures import HeldOutScorer, one_each
from ctxopt.study.results import Answer
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.study.storage.trial_result import TrialResult


def held_out_rows(snapshot: Snapshot, target: Target, answer: Answer) -> list[CardScore]:
    """Return the study's held-out scores, for a model that is just what its trial scored."""
    name, items = _name(target), "held out"
    scorer = HeldOutScorer(target, snapshot.definition.settings.seed)
    rows = [CardScore(name, "", items, answer.held_out, answer.interval)]
    for baseline, trials in baseline_choices(snapshot, target).items():
        if baseline != answer.source and (versus := answer.versus.get(baseline)):
            theirs = scorer.score(one_each(trials)), scorer.interval(one_each(trials))
            rows.append(
                CardScore(
                    name,
                    _without_paths(baseline, trials),
                    items,
                    *theirs,
                    versus.gain,
                    versus.interval,
                )
            )
    return rows


def own_rows(
    snapshot: Snapshot, target: Target, outcomes: TrialOutcomes, on_all: float | None
) -> list[CardScore]:
    """Return the scores of any other model: on the test file, or else on items that chose it."""
    name, seed = _name(target), snapshot.definition.settings.seed
    folds = range(len(target.search_names))
    items = "test file" if target.split_method == "given" else "all, none held out"
    score = (
        mean_score(target.held_out_score(outcomes, fold) for fold in folds)
        if target.holds_out
        else None
    )
    if score is None:
        return [CardScore(name, "", items, on_all)]
    resampled = resampled_scores(target, [[outcomes] for _ in folds], seed)
    rows = [CardScore(name, "", items, score, score_interval(resampled))]
    for baseline, trials in baseline_choices(snapshot, target).items():
        if (theirs := HeldOutScorer(target, seed).score(one_each(trials))) is not None:
            rival = resampled_scores(target, [[trial.outcomes] for trial in trials], seed)
            gain = score - theirs, difference_interval(resampled, rival)
            rows.append(
                CardScore(
                    name,
                    _without_paths(baseline, trials),
                    items,
                    theirs,
                    score_interval(rival),
                    *gain,
                )
            )
    return rows


def _without_paths(baseline: str, trials: Sequence[TrialResult]) -> str:
    """Return a baseline's name, which may be a text with the paths of its sources."""
    for ingredient in trials[0].configuration.ingredients:
        baseline = baseline.replace(ingredient.name, ingredient.without_paths().name)
    return baseline


def _name(target: Target) -> str:
    subsets = {subset for _, subset in target.parts} - {"all"}
    return ", ".join([target.benchmark, *subsets])
