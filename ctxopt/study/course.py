"""The course of a study: the search, then the baselines, then fresh seeds for the winners.

Each stage follows from the results of those before it, so every worker derives the same one.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from optuna import Study

from ctxopt.samplers.claiming import ClaimingSampler
from ctxopt.study.blueprint import POOL_ALL, Target
from ctxopt.study.recipe import Recipe, Run
from ctxopt.study.record import SEARCH, Record
from ctxopt.study.spaces import ListSpace, Space, space_of


class Stage(NamedTuple):
    study: Study
    space: Space | ListSpace
    sampler: ClaimingSampler[Any]


@dataclass(frozen=True)
class FoldState:
    """Where the search of one target and fold stands."""

    target: Target
    search: str
    winner: Recipe | None
    asked: list[Recipe]
    needed: list[Recipe]
    kept: list[Recipe]


class Course:
    def __init__(self, record: Record) -> None:
        self.record = record
        self._blueprint, self._settings = record.blueprint, record.blueprint.settings
        self.space = space_of(record.blueprint)
        self._stages = {SEARCH: self._stage(SEARCH, self.space)}

    def _stage(self, name: str, space: Space | ListSpace) -> Stage:
        study, sampler = self.record.studies[name], space.sampler()
        study.sampler = sampler
        return Stage(study, space, sampler)

    def current_stage(self) -> Stage | None:
        """Return the first stage with work left, or None when the study has finished."""
        for name in self.record.studies:
            if name not in self._stages:
                recipes = self._baselines() if name == "baselines" else self._reseeds()
                if not recipes:
                    continue
                self._stages[name] = self._stage(
                    name, ListSpace(recipes, self._settings.search.lease)
                )
            if not self._stages[name].sampler.is_finished(self._stages[name].study):
                return self._stages[name]
        return None

    def folds(self) -> list[FoldState]:
        study, _, sampler = self._stages[SEARCH]
        plans = sampler.plans(study)

        def recipes(configs: Iterable[Any]) -> list[Recipe]:
            return [self.space.recipe(sampler.params_of(c)) for c in configs if c is not None]

        return [
            FoldState(
                target,
                search,
                next(iter(recipes([plan.best])), None),
                recipes(plan.asked),
                recipes(plan.needed),
                recipes(plan.kept),
            )
            for target in self._blueprint.targets
            for search in target.folds
            for plan in [plans[search]]
        ]

    def trained(self) -> dict[Recipe, Run]:
        return {run.recipe: run for run in reversed(self.record.runs())}

    def candidates(self, fold: FoldState) -> dict[str, list[Recipe]]:
        """Return, by baseline, the recipes that the fold picks among."""
        found = {
            name: [self.as_baseline(spec) for spec in specs]
            for name, specs in self._blueprint.baselines.items()
        }
        if POOL_ALL in found:
            every_bag = self.space.recipe(dict.fromkeys(self.space.axes, True))
            found[POOL_ALL] = fold.kept[:1] or [every_bag]
        return found

    def as_baseline(self, spec: str) -> Recipe:
        """CBOW trains on windows alone, so other baselines keep to skip-gram."""
        cbow = self._settings.training.model == "cbow" and not spec.startswith(("window:", "bow:"))
        return Recipe(spec).changed({"model": "sgns"} if cbow else {})

    def picks(self, fold: FoldState, trained: dict[Recipe, Run]) -> dict[str, Run]:
        """Return each baseline's best run on the development half, the best baseline first."""

        def development_score(run: Run) -> float:
            return float(run.trial.user_attrs[fold.search])

        picks = {
            name: max(runs, key=development_score)
            for name, recipes in self.candidates(fold).items()
            if (runs := [trained[recipe] for recipe in recipes if recipe in trained])
        }
        return dict(sorted(picks.items(), key=lambda pick: -development_score(pick[1])))

    def reseeded(self, recipe: Recipe) -> list[Recipe]:
        first = self._settings.training.seed + 1
        seeds = range(first, first + self._settings.evaluation.reseeds)
        return [recipe.changed({"seed": seed}) for seed in seeds]

    def _baselines(self) -> list[Recipe]:
        folds = [fold for fold in self.folds() if fold.winner]
        return [r for fold in folds for recipes in self.candidates(fold).values() for r in recipes]

    def _reseeds(self) -> list[Recipe]:
        trained, rivals = self.trained(), []
        for fold in self.folds():
            if fold.winner:
                best_baseline = list(self.picks(fold, trained).values())[:1]
                rivals += [fold.winner, *(run.recipe for run in best_baseline)]
        return [fresh for recipe in rivals for fresh in self.reseeded(recipe)]
