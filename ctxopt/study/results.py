"""What a study found, worked out from Optuna's record alone."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from statistics import mean
from typing import Any

from ctxopt.contexts.spec import Bags
from ctxopt.evaluation.interval import gain_interval
from ctxopt.study.blueprint import Target
from ctxopt.study.course import Course, FoldState
from ctxopt.study.recipe import Recipe, Run

GAIN_SHOWN = "gain shown"


@dataclass(frozen=True)
class Comparison:
    """The fold winners against the baseline that each development half chose."""

    held_out: float
    gain: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class TargetResult:
    """`held_out` estimates the search. `recommended_score`, a maximum, is optimistic."""

    target: str
    benchmark: str
    scored: int
    total: int
    trainings: int
    recommended: str | None = None
    recommended_training: dict[str, Any] = field(default_factory=dict)
    recommended_score: float | None = None
    fold_winners: list[str] = field(default_factory=list)
    pools: list[str] = field(default_factory=list)
    held_out: float | None = None
    baselines: dict[str, float] = field(default_factory=dict)
    fold_baselines: list[str] = field(default_factory=list)
    gain: float | None = None
    interval: tuple[float, float] | None = None
    verdict: str | None = None
    reseeded: Comparison | None = None

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.recommended or "").changed(self.recommended_training)


@dataclass(frozen=True)
class StudyResult:
    name: str
    finished: bool
    trainings: int
    training_seconds: float
    results: list[TargetResult]
    failed: dict[str, str]  # the reason, by configuration
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def verdict(*intervals: tuple[float, float]) -> str:
    if all(low > 0 for low, _ in intervals):
        return GAIN_SHOWN
    return "below the baseline" if all(high < 0 for _, high in intervals) else "no gain shown"


def summarise(course: Course) -> StudyResult:
    finished = course.current_stage() is None
    folds, trained, blueprint = course.folds(), course.trained(), course.record.blueprint
    results = [
        _target_result(
            course, [f for f in folds if f.target.name == target.name], trained, finished
        )
        for target in blueprint.targets
    ]
    failures = [run for run in course.record.failures() if run.recipe not in trained]
    fresh = [run for run in course.record.runs() if not run.reused]
    notes = [*(_pool_note(course, fold, trained) for fold in folds), _release_note(fresh)]
    return StudyResult(
        course.record.name,
        finished,
        len(fresh),
        sum(run.seconds for run in fresh),
        results,
        {str(run.recipe): run.trial.user_attrs["error"] for run in failures},
        [*blueprint.notes, *filter(None, notes)],
    )


def _target_result(
    course: Course, folds: list[FoldState], trained: dict[Recipe, Run], finished: bool
) -> TargetResult:
    target, stick = folds[0].target, folds[0].target.yardstick
    asked = {recipe: trained[recipe] for f in folds for recipe in f.asked if recipe in trained}
    result = TargetResult(
        target.name,
        stick.name,
        scored=len(stick.items(target.subset)),
        total=int(stick.subsets[target.subset].sum()),
        trainings=len(asked),
        pools=[str(fold.kept[0]) for fold in folds if fold.kept],
    )
    winners = [trained[fold.winner] for fold in folds if fold.winner]
    if len(winners) < len(folds):
        return result
    # Of equal scores, the cheaper is recommended.
    best = min(asked.values(), key=lambda run: (-run.score(target), run.pairs, str(run.recipe)))
    result = replace(
        result,
        recommended=best.recipe.contexts,
        recommended_training=dict(best.recipe.changes),
        recommended_score=best.score(target),
        fold_winners=[str(run.recipe) for run in winners],
    )
    if stick.split == "none":
        return result
    picks = [course.picks(fold, trained) for fold in folds]
    result = replace(
        result,
        held_out=_held_out(target, [[run] for run in winners]),
        baselines={
            name: _held_out(target, [[pick[name]] for pick in picks])
            for name in course.record.blueprint.baselines
            if all(name in pick for pick in picks)
        },
    )
    if not finished or not all(picks):
        return result
    rivals = [next(iter(pick.values())) for pick in picks]
    seed = course.record.blueprint.settings.seed
    found = _compare(target, [[run] for run in winners], [[run] for run in rivals], seed)
    again = [
        [[trained[r] for r in course.reseeded(run.recipe) if r in trained] for run in runs]
        for runs in (winners, rivals)
    ]
    reseeded = _compare(target, again[0], again[1], seed) if all(again[0] + again[1]) else None
    return replace(
        result,
        fold_baselines=[next(iter(pick)) for pick in picks],
        gain=found.gain,
        interval=found.interval,
        verdict=verdict(*(c.interval for c in (found, reseeded) if c)),
        reseeded=reseeded,
    )


def _held_out(target: Target, runs_by_fold: Sequence[Sequence[Run]]) -> float:
    return mean(
        mean(run.held_out(target, search) for run in runs)
        for search, runs in zip(target.folds, runs_by_fold, strict=True)
    )


def _compare(
    target: Target, winners: list[list[Run]], baselines: list[list[Run]], seed: int
) -> Comparison:
    stick = target.yardstick
    rivals = [
        ([run.outcomes(stick.name) for run in ours], [run.outcomes(stick.name) for run in theirs])
        for ours, theirs in zip(winners, baselines, strict=True)
    ]
    held_out = _held_out(target, winners)
    interval = gain_interval(stick, target.subset, rivals, seed)
    return Comparison(held_out, held_out - _held_out(target, baselines), interval)


def _release_note(runs: Sequence[Run]) -> str | None:
    releases = dict.fromkeys(run.release for run in runs)
    if len(releases) < 2:
        return None
    return (
        f"The trials come from ctxopt {' and '.join(releases)}, whose trainers may differ a "
        "little. For a strict comparison, create the study afresh."
    )


def _pool_note(course: Course, fold: FoldState, trained: dict[Recipe, Run]) -> str | None:
    settings = course.record.blueprint.settings
    threshold = settings.search.threshold
    alone = {
        recipe.contexts: trained[recipe].trial.user_attrs[fold.search]
        for recipe in fold.asked
        if recipe in trained and recipe.contexts in course.space.axes
    }
    if fold.kept:
        pool = settings.contexts.spec(fold.kept[0].contexts)
        assert isinstance(pool, Bags)
        if added := [bag for bag in pool.rates if alone[bag] < threshold]:
            return (
                f"{fold.search}: search.min_pool added {', '.join(added)} to the pool, "
                f"though below the threshold {threshold:g}."
            )
    elif alone and not fold.needed and not fold.winner:
        best = max(alone, key=alone.__getitem__)
        return (
            f"{fold.search}: the pool is empty. The best bag, {best}, scores {alone[best]:.3f}, "
            f"below search.threshold={threshold:g}. Lower it, or set search.min_pool."
        )
    return None
