"""The search spaces: Optuna parameters on one side, recipes on the other, and their samplers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, cast

from optuna.samplers import RandomSampler, TPESampler

from ctxopt.contexts.spec import Bags
from ctxopt.contexts.windows import Window
from ctxopt.samplers import BeamSearchSampler, GridSampler, GuidedSampler
from ctxopt.samplers.beam import Variant
from ctxopt.samplers.borrowed import BorrowedSampler
from ctxopt.samplers.claiming import ClaimingSampler, Fitness
from ctxopt.study.blueprint import Blueprint
from ctxopt.study.recipe import Recipe
from ctxopt.study.settings import PAPER_GRID

Params = Mapping[str, Any]


class Space(ABC):
    axes: Mapping[str, Sequence[Any]]

    def __init__(self, blueprint: Blueprint) -> None:
        self._blueprint, self._settings = blueprint, blueprint.settings

    @abstractmethod
    def recipe(self, params: Params) -> Recipe: ...

    def canonical(self, params: Params) -> dict[str, Any] | None:
        """Return the parameters that stand for these, or None if there is nothing to train."""
        return dict(params)

    def sampler(self) -> ClaimingSampler[Any]:
        """Each (target, fold) is a search that sees the score on its development half alone."""
        names = [search for target in self._blueprint.targets for search in target.folds]
        searches: dict[str, Fitness] = {name: partial(_attribute, name) for name in names}
        kind, search, seed = self._settings.sampler_name, self._settings.search, self._settings.seed
        if kind in ("tpe", "random"):
            make = partial(TPESampler if kind == "tpe" else RandomSampler, seed=seed)
            return BorrowedSampler(
                self.axes, make, search.trials, self.canonical, searches, search.lease
            )
        if kind == "grid":
            return GridSampler(self.axes, key=self.recipe, searches=searches, lease=search.lease)
        if kind == "guided":
            return GuidedSampler(
                list(self.axes),
                costs=self._blueprint.bag_pairs,
                max_trials=search.trials,
                seed=seed,
                searches=searches,
                lease=search.lease,
            )
        return BeamSearchSampler(
            list(self.axes),
            search.threshold,
            variant=cast(Variant, kind),
            min_pool=search.min_pool,
            searches=searches,
            lease=search.lease,
        )


def _attribute(name: str, trial: Any) -> float:
    return float(trial.user_attrs[name])


class BagSpace(Space):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        weights = sorted(set(self._settings.search.weights or ()))
        self.axes = dict.fromkeys(blueprint.bag_pairs, weights or [False, True])

    def recipe(self, params: Params) -> Recipe:
        return Recipe(str(Bags({bag: float(rate) for bag, rate in params.items() if rate})))

    def canonical(self, params: Params) -> dict[str, Any] | None:
        return dict(params) if any(params.values()) else None


class WindowSpace(Space):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        self.axes = self._settings.grid

    def recipe(self, params: Params) -> Recipe:
        window = Window(**{axis: params[axis] for axis in PAPER_GRID}).canonical()
        base = self._settings.training.model_dump()
        changes = {key: value for key, value in params.items() if base.get(key, value) != value}
        return Recipe(str(window)).changed(changes)

    def canonical(self, params: Params) -> dict[str, Any]:
        same = {"weighting": self.axes["weighting"][0]} if params["size"] == 1 else {}
        return {**params, **same}


class ListSpace:
    """A fixed list of recipes, such as the baselines."""

    def __init__(self, recipes: Sequence[Recipe], lease: float) -> None:
        self._recipes = {str(recipe): recipe for recipe in recipes}
        self._lease = lease
        self.axes = {"configuration": list(self._recipes)}

    def recipe(self, params: Params) -> Recipe:
        return self._recipes[params["configuration"]]

    def sampler(self) -> GridSampler:
        return GridSampler(self.axes, searches={"list": lambda trial: 0.0}, lease=self._lease)


def space_of(blueprint: Blueprint) -> Space:
    return (BagSpace if blueprint.settings.space == "bags" else WindowSpace)(blueprint)
