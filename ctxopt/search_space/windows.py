"""The window paper's space: a grid over a window's shape, and over any training settings."""

from statistics import mean
from typing import Any

from optuna.distributions import CategoricalDistribution

from ctxopt.contexts.windows import Window, WindowShape
from ctxopt.ingredients.configuration import Configuration
from ctxopt.ingredients.factory import ModelFactory
from ctxopt.ingredients.sgns import Sgns
from ctxopt.search_space.settings import TRAINING_AXES, SpaceSettings
from ctxopt.search_space.space import Allowance, Params, Preparation, SearchSpace

# Table 1 of the window paper
PAPER_GRID: dict[str, list[Any]] = {
    "size": [1, 2, 5, 10],
    "weighting": ["linear", "sqrt"],
    "position": ["left", "right", "symmetric"],
    "cross": ["no", "yes"],
    "stop": ["keep", "remove"],
}


class WindowSpace(SearchSpace):
    """Each axis of the `grid` section is a parameter. An axis that it omits is the paper's."""

    samplers = ("grid", "tpe", "random")
    description = "the shape of the window, which says from which nearby words a word learns"
    own_keys = ("grid",)
    tables = ("means",)
    figures = ("parameters", "windows")

    @classmethod
    def prepare(
        cls, settings: SpaceSettings, models: ModelFactory, allowance: Allowance
    ) -> Preparation:
        """Write the whole grid out, and load the stop words, so that the study stores both."""
        grid = PAPER_GRID | settings.grid
        if "remove" in grid["stop"]:
            models.source().stop_words()
        return Preparation(settings={"grid": grid})

    @classmethod
    def default_baselines(cls, settings: SpaceSettings) -> list[str]:
        return ["window:size=5"]  # word2vec's default

    @property
    def distributions(self) -> dict[str, CategoricalDistribution]:
        grid = PAPER_GRID | self.settings.grid
        return {axis: CategoricalDistribution(values) for axis, values in grid.items()}

    def configuration(self, params: Params) -> Configuration:
        shape = WindowShape(**{axis: params[axis] for axis in params if axis in PAPER_GRID})
        own_settings = {
            axis: value
            for axis, value in params.items()
            if axis in TRAINING_AXES and value != getattr(self.settings.training, axis)
        }
        return Configuration.blend({Sgns(Window.of(shape)).with_settings(own_settings): 1})

    def canonical(self, params: Params) -> dict[str, Any]:
        """Give size 1 the first weighting, since all weightings are the same there."""
        if params["size"] == 1:
            return {**params, "weighting": self.choices["weighting"][0]}
        return dict(params)

    def typical_configuration(self) -> Configuration:
        return self.configuration({"size": round(mean(self.choices["size"]))})

    def largest_configuration(self) -> Configuration:
        dims = self.choices.get("dim", [self.settings.training.dim])
        return self.configuration({"dim": max(dims)})
