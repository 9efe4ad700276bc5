"""The blends that the space `auto` searches, and how far one is trusted over the default."""

import math
from collections.abc import Mapping
from typing import Any

from ctxopt.ingredients.configuration import Configuration
from ctxopt.ingredients.ingredient import Ingredient
from ctxopt.samplers.blends import BlendProblem, Candidate, Weights
from ctxopt.search_space.candidates import (
    AUTO,
    FORM_PROBE,
    LEMMA_PROBE,
    REFERENCE,
    FittedModel,
)
from ctxopt.search_space.settings import SpaceSettings

MAX_DIMENSIONS = 1200  # of a blend before any cut, unless the default has more

WHITEN = "whiten"
WHITEN_VALUES = (None, 0.0, 0.125, 0.25, 0.375, 0.5)
_WHITEN_STEP = 0.125
_PRIOR_LOSS, _PRIOR_SPREAD = 0.15, 0.07  # see `needed_lead`
_WHITEN_STEP_DISTANCE = 0.1  # a step changes about as many cosines as a tenth of the weight does


class Blends:
    """A study's candidate models and their blends. `facts` are what `AutoSpace.prepare` stored.

    Attributes:
        models: The candidates, by their parameters' names.
        default: The blend from which each search starts.
        baselines: By name, those that the search trains anyway. None is one that was left out.
        planned_seconds: How long each model was expected to take when the study was created.
    """

    def __init__(self, settings: SpaceSettings, facts: Mapping[str, Any]) -> None:
        self._settings = settings
        self._candidates = [FittedModel(**fields) for fields in facts["candidates"]]
        self._start = {c.name: c.default_weight for c in self._candidates if c.default_weight}
        self._start_whitening: float = facts[WHITEN]
        self.models: dict[str, Ingredient] = {
            each.name: settings.configuration(each.text).ingredient for each in self._candidates
        }
        self.default = self.configuration(self._start | {WHITEN: self._start_whitening})
        reference = self.alone(REFERENCE) if REFERENCE in self.models else None
        self.baselines = {AUTO: self.default, REFERENCE: reference}
        speed: float = facts["seconds_per_work"]
        self.planned_seconds = {self.models[c.name]: c.work * speed for c in self._candidates}

    def configuration(self, params: Mapping[str, Any]) -> Configuration:
        """Return the blend for a weight by model's name, and perhaps a whitening."""
        weights = {model: params[name] for name, model in self.models.items() if params.get(name)}
        blend = Configuration.blend(weights).whitened(params.get(WHITEN))
        return blend.cut(self._settings.max_dim, self._settings)

    def alone(self, name: str) -> Configuration:
        """Return the configuration of one model."""
        return self.configuration({name: 1})

    def problem(self) -> BlendProblem:
        """Return what the sampler `blend` searches."""
        return BlendProblem(
            candidates=[Candidate(each.name, each.work, each.like) for each in self._candidates],
            start=self._start,
            option=WHITEN,
            option_values=WHITEN_VALUES,
            start_option=self._start_whitening,
            references=[REFERENCE],
            is_allowed=self._is_narrow_enough,
        )

    def _is_narrow_enough(self, weights: Weights) -> bool:
        return self._width(self.configuration(weights)) <= max(
            MAX_DIMENSIONS, self._width(self.default)
        )

    def _width(self, configuration: Configuration) -> int:
        return configuration.width(self._settings) or 0

    def penalty(self, configuration: Configuration, items: int) -> float:
        """Return the distance from the default blend, over the root of the number of items.

        That is about one standard error of the difference between their scores. So a few items
        move the choice a little, and many move it far.
        """
        return self._distance(configuration) / math.sqrt(items)

    def needed_lead(self, configuration: Configuration, items: int) -> float:
        """Return the lead over the default blend from which a configuration is likely better.

        Before any score is seen, one at the distance 1 is taken to be worse by m = 0.15, give or
        take s = 0.07. A measured lead has a variance of about 1 / items. So by Bayes' rule it
        outweighs that belief from m / (s² items) on.
        """
        return self._distance(configuration) * _PRIOR_LOSS / (_PRIOR_SPREAD**2 * items)

    def _distance(self, configuration: Configuration) -> float:
        """Return the share of the default blend's weight that has moved, and more for whitening."""
        ours, default = configuration.shares, self.default.shares
        moved = sum(max(share - default.get(model, 0), 0) for model, share in ours.items())
        steps = abs(_whiten_step(configuration) - _whiten_step(self.default))
        return moved + _WHITEN_STEP_DISTANCE * steps

    def gain_steps(self, chosen: Configuration) -> dict[str, list[Configuration]]:
        """Return the steps from word2vec to a fold's choice, each with what it picks among."""
        single = {name: self.alone(name) for name in self.models}
        if REFERENCE not in single or chosen == single[REFERENCE]:
            return {}
        steps = {REFERENCE: [single.pop(REFERENCE)]}
        if FORM_PROBE in single:
            steps["training"] = [single[FORM_PROBE]]
            steps["unit"] = [single[FORM_PROBE], single[LEMMA_PROBE]]
        elif self.models[LEMMA_PROBE].unit(self._settings) == self._settings.reading.unit:
            steps["training"] = [single[LEMMA_PROBE]]
        else:
            steps["training and unit"] = [single[LEMMA_PROBE]]
        steps["contexts"] = list(single.values())
        steps["blend"] = [chosen.whitened(None)]
        steps["post-processing"] = [chosen]
        return steps


def _whiten_step(configuration: Configuration) -> float:
    """Return the place of a whitening among WHITEN_VALUES. A baseline's may lie between two."""
    whiten = configuration.post_processing.whiten
    return 0 if whiten is None else 1 + whiten / _WHITEN_STEP
