"""The blends that the space `auto` searches, and how far one is trusted over the default."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from ctxopt.ingredients.configuration import Configuration
from ctxopt.ingredients.ingredient import Ingredient
from ctxopt.ingredients.pretrained import Pretrained
from ctxopt.samplers.blends import WEIGHTS, BlendProblem, Candidate, Options, Preset, Weights
from ctxopt.search_space.candidates import (
    AUTO,
    CORPUS_ONLY,
    FORM_PROBE,
    LEMMA_PROBE,
    REFERENCE,
    FittedModel,
)
from ctxopt.search_space.settings import SpaceSettings

MAX_DIMENSIONS = 1500  # of a blend's trained models before any cut, unless the default has more

WHITEN, SPREAD = "whiten", "spread"
SPREAD_VALUES = (0.0, 0.5, 1.0, 1.5)
_WHITEN_STEP, _SPREAD_STEP = 0.125, 0.5
_PRIOR_LOSS, _PRIOR_SPREAD = 0.15, 0.07  # see `needed_lead`
_STEP_DISTANCE = 0.1  # a step of either changes the cosines about as a tenth of the weight does
_WEIGHTS_WITH_SOURCES = (*WEIGHTS, 32, 64)  # one source can outweigh all the other models
# Of the default's parts and of the presets from the default. A source or a corpus may well be of no
# use at all, and a benchmark may well want what a preset was made for.
_ALTERNATIVE_DISTANCE = 0.15


class Blends:
    """A study's candidate models and their blends. `facts` are what `AutoSpace.prepare` stored.

    Attributes:
        models: The candidates, by their parameters' names.
        sources: The names of those that are pretrained.
        weight_values: The weights that a model may have.
        option_values: The values of `whiten`, and of `spread` if the study tries that.
        default: The blend from which each search starts.
        baselines: By name, those that the search trains anyway. None is one that was left out.
        part_names: Those of them that are parts of the default.
        planned_seconds: How long each model was expected to take when the study was created.
    """

    default_name: ClassVar[str] = AUTO
    single_baselines: ClassVar[tuple[str, ...]] = (REFERENCE,)
    whiten_values: ClassVar[tuple[float | None, ...]] = (None, 0.0, 0.125, 0.25, 0.375, 0.5)
    steps_meaning: ClassVar[str] = (
        "Each step adds to those before: skip-gram with tuned settings, lemmas if they are better, "
        "the best single model, the blend of models, and post-processing, which evens out its "
        "directions and how crowded its regions are."
    )
    # Of the difference that one item makes between two models that have nothing in common.
    item_deviation: ClassVar[float] = 1

    def __init__(self, settings: SpaceSettings, facts: Mapping[str, Any]) -> None:
        self._settings = settings
        self._candidates = [FittedModel(**fields) for fields in facts["candidates"]]
        self._start = {c.name: c.default_weight for c in self._candidates if c.default_weight}
        self.option_values: dict[str, Sequence[float | None]] = {WHITEN: self.whiten_values}
        if SPREAD in facts:
            self.option_values[SPREAD] = SPREAD_VALUES
        self._start_options: Options = tuple(facts[name] for name in self.option_values)
        self.models: dict[str, Ingredient] = {
            each.name: settings.configuration(each.text).ingredient for each in self._candidates
        }
        self.sources = [name for name, each in self.models.items() if isinstance(each, Pretrained)]
        self.weight_values = _WEIGHTS_WITH_SOURCES if self.sources else WEIGHTS
        self.default = self._blend(self._start)
        self._parts = self.default_parts(self._start)
        presets = facts.get("preset_blends", [])
        self._presets = [Preset(weights, tuple(options)) for weights, options in presets]
        self._alternatives = [
            *(self._blend(part) for part in self._parts.values()),
            *(self._blend(*preset) for preset in self._presets),
        ]
        self.baselines: dict[str, Configuration | None] = {self.default_name: self.default}
        for name in self.single_baselines:
            self.baselines[name] = self.alone(name) if name in self.models else None
        self.baselines |= {name: self._blend(part) for name, part in self._parts.items()}
        self.part_names = list(self._parts)
        speed: float = facts["seconds_per_work"]
        self.planned_seconds = {self.models[c.name]: c.work * speed for c in self._candidates}

    def default_parts(self, start: Weights) -> dict[str, Weights]:
        """Return the parts of the default that show what its sources add, as named baselines."""
        if not self.sources:
            return {}
        own = {name: weight for name, weight in start.items() if name not in self.sources}
        return {CORPUS_ONLY: own} | {name: {name: 1} for name in self.sources}

    def configuration(self, params: Mapping[str, Any]) -> Configuration:
        """Return the blend for a weight by model's name, and perhaps for its options."""
        weights = {model: params[name] for name, model in self.models.items() if params.get(name)}
        blend = Configuration.blend(weights).whitened(params.get(WHITEN), params.get(SPREAD))
        return blend.cut(self._settings.max_dim, self._settings)

    def _blend(self, weights: Weights, options: Options | None = None) -> Configuration:
        """Return a blend with some options, or else with those of the default."""
        named = zip(self.option_values, options or self._start_options, strict=True)
        return self.configuration({**weights, **dict(named)})

    def alone(self, name: str) -> Configuration:
        """Return the configuration of one model."""
        return self.configuration({name: 1})

    def problem(self) -> BlendProblem:
        """Return what the sampler `blend` searches."""
        return BlendProblem(
            candidates=[Candidate(each.name, each.work, each.like) for each in self._candidates],
            start=self._start,
            option_values=self.option_values,
            start_options=self._start_options,
            references=[REFERENCE],
            is_allowed=self._is_narrow_enough,
            other_starts=list(self._parts.values()),
            weight_values=self.weight_values,
            presets=self._presets,
        )

    def _is_narrow_enough(self, weights: Weights) -> bool:
        return self._width(weights) <= max(MAX_DIMENSIONS, self._width(self._start))

    def _width(self, weights: Weights) -> int:
        return sum(self.models[name].parameters(self._settings).get("dim", 0) for name in weights)

    def penalty(self, configuration: Configuration, items: int) -> float:
        """Return the distance from the default blend, over the root of the number of items.

        That is about one standard error of the difference between their scores. So a few items
        move the choice a little, and many move it far.
        """
        return self.item_deviation * self._distance(configuration) / math.sqrt(items)

    def needed_lead(self, configuration: Configuration, items: int) -> float:
        """Return the lead over the default blend from which a configuration is likely better.

        Before any score is seen, one at the distance 1 is taken to be worse by m = 0.15, give or
        take s = 0.07. A measured lead has a variance of about v / items, where v is the square of
        `item_deviation`. So by Bayes' rule it outweighs that belief from m v / (s² items) on.
        """
        variance = self.item_deviation**2 / items
        return self._distance(configuration) * _PRIOR_LOSS * variance / _PRIOR_SPREAD**2

    def _distance(self, configuration: Configuration) -> float:
        """Return how far a blend is from the default, directly or by way of a part or a preset."""
        indirect = (
            _ALTERNATIVE_DISTANCE + _distance(configuration, each) for each in self._alternatives
        )
        return min([_distance(configuration, self.default), *indirect])

    def gain_steps(self, chosen: Configuration) -> dict[str, list[Configuration]]:
        """Return the steps from word2vec to a fold's choice, each with what it picks among."""
        single = {name: self.alone(name) for name in self.models if name not in self.sources}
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
        if self.sources:
            steps["blend"] = [self._blend(self._parts[CORPUS_ONLY])]
            return steps | {"pretrained and search": [chosen]}
        steps["blend"] = [chosen.whitened(None)]
        steps["post-processing"] = [chosen]
        return steps


def _distance(configuration: Configuration, origin: Configuration) -> float:
    """Return the share of a blend's weight that has moved, and more for other options."""
    theirs = origin.shares
    shares = configuration.shares.items()
    moved = sum(max(share - theirs.get(model, 0), 0) for model, share in shares)
    steps = abs(_whiten_step(configuration) - _whiten_step(origin))
    steps += abs(_spread_step(configuration) - _spread_step(origin))
    return moved + _STEP_DISTANCE * steps


def _whiten_step(configuration: Configuration) -> float:
    """Return the place of a whitening among the values. A baseline's may lie between two."""
    whiten = configuration.post_processing.whiten
    return 0 if whiten is None else 1 + whiten / _WHITEN_STEP


def _spread_step(configuration: Configuration) -> float:
    return (configuration.post_processing.spread or 0) / _SPREAD_STEP
