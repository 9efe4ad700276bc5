"""The space of blends: a weight for each candidate model, and how much to whiten the whole."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from functools import cached_property
from typing import Any

from optuna.distributions import CategoricalDistribution

from ctxopt.corpus.lemmas import lemma_source, no_lemmas_reason
from ctxopt.errors import CtxoptError
from ctxopt.samplers.blends import WEIGHTS, BlendProblem, Candidate, Weights
from ctxopt.search_space.candidates import (
    AUTO,
    FORM_PROBE,
    LEMMA_PROBE,
    REFERENCE,
    FittedModel,
    blend_of,
    default_whitening,
    named_settings,
    with_auto_defaults,
)
from ctxopt.search_space.configuration import Configuration, Model
from ctxopt.search_space.models import ModelFactory
from ctxopt.search_space.scheduling import schedule
from ctxopt.search_space.settings import SpaceSettings
from ctxopt.search_space.space import Allowance, Params, Preparation, SearchSpace, SomeSettings

DEFAULT_BUDGET = 600.0
MAX_DIMENSIONS = 1200  # of a blend, unless the default has more

_WHITEN = "whiten"
_WHITEN_VALUES = (None, 0.0, 0.125, 0.25, 0.375, 0.5)
_WHITEN_STEP = 0.125
_PRIOR_LOSS, _PRIOR_SPREAD = 0.15, 0.07  # see `needed_lead`
_WHITEN_STEP_DISTANCE = 0.1  # a step changes about as many cosines as a tenth of the weight does


class AutoSpace(SearchSpace):
    """Each candidate's parameter is its weight in the blend, with 0 for one that is left out."""

    samplers = ("blend",)
    description = (
        "blends of models that were trained in different ways. A blend sets its models' vectors "
        "side by side, each with a weight"
    )
    own_keys = ("search.models", "search.fixed")
    blends_models = True
    tables = ("models",)
    figures = ("steps", "gains")

    @classmethod
    def with_defaults(cls, settings: SomeSettings) -> SomeSettings:
        """Add the budget, and note the keys that the user has named, before others get values."""
        search = settings.search
        if search.fixed is None:
            search = search.model_copy(update={"fixed": named_settings(settings)})
        update = {"budget": settings.budget or DEFAULT_BUDGET, "search": search}
        return with_auto_defaults(settings).model_copy(update=update)

    @classmethod
    def prepare(
        cls, settings: SpaceSettings, models: ModelFactory, allowance: Allowance
    ) -> Preparation:
        """Fit the candidates to the corpus, the machine and the budget."""
        corpus = models.base_source().corpus
        found = schedule(models, settings.search.fixed or (), settings.search.models, allowance)
        facts = {
            "candidates": [asdict(candidate) for candidate in found.candidates],
            "seconds_per_work": found.seconds_per_work,
            _WHITEN: default_whitening(corpus.tokens),
        }
        notes = found.notes
        if lemma_source(corpus, settings.reading) is None:
            notes = [f"Only word forms are tried. {no_lemmas_reason(settings.reading)}", *notes]
        return Preparation(facts=facts, notes=notes)

    @classmethod
    def without_corpus(cls, settings: SpaceSettings) -> SearchSpace:
        raise CtxoptError("The space auto needs corpus=, to which it fits its models.")

    @classmethod
    def default_baselines(cls, settings: SpaceSettings) -> list[str]:
        return [AUTO, REFERENCE]

    @cached_property
    def _candidates(self) -> list[FittedModel]:
        return [FittedModel(**fields) for fields in self.facts["candidates"]]

    @cached_property
    def models(self) -> dict[str, Model]:
        texts = {each.name: each.text for each in self._candidates}
        return {name: self.settings.configuration(text).model for name, text in texts.items()}

    @cached_property
    def _default(self) -> Configuration:
        return blend_of(self._candidates, self.settings).whitened(self.facts[_WHITEN])

    @property
    def distributions(self) -> dict[str, CategoricalDistribution]:
        weights = dict.fromkeys(self.models, CategoricalDistribution(WEIGHTS))
        return weights | {_WHITEN: CategoricalDistribution(_WHITEN_VALUES)}

    def configuration(self, params: Params) -> Configuration:
        weights = {model: params[name] for name, model in self.models.items() if params.get(name)}
        return Configuration.blend(weights).whitened(params.get(_WHITEN))

    def canonical(self, params: Params) -> dict[str, Any] | None:
        return dict(params) if any(params[name] for name in self.models) else None

    def logged_parameters(self, params: Params) -> dict[str, Any]:
        """Return `weight.NAME` for each model. Every run has `whiten` already."""
        return {f"weight.{name}": params[name] for name in self.models}

    def parameters_of(self, configuration: Configuration) -> dict[str, Any]:
        weights = dict(configuration.members)
        params = {name: f"{weights.get(model, 0):g}" for name, model in self.models.items()}
        return params | {_WHITEN: configuration.post_processing.whiten}

    def typical_configuration(self) -> Configuration:
        return self.configuration({self._candidates[0].name: 1})

    def largest_configuration(self) -> Configuration:
        return self._default

    def own_baselines(self) -> dict[str, Configuration | None]:
        reference = self.configuration({REFERENCE: 1}) if REFERENCE in self.models else None
        return {AUTO: self._default, REFERENCE: reference}

    def planned_seconds(self) -> Mapping[Model, float]:
        speed = self.facts["seconds_per_work"]
        return {self.models[each.name]: each.work * speed for each in self._candidates}

    def blend_problem(self) -> BlendProblem:
        return BlendProblem(
            candidates=[Candidate(each.name, each.work, each.like) for each in self._candidates],
            start={
                each.name: each.default_weight for each in self._candidates if each.default_weight
            },
            option=_WHITEN,
            option_values=_WHITEN_VALUES,
            start_option=self.facts[_WHITEN],
            references=[REFERENCE],
            is_allowed=self._is_narrow_enough,
        )

    def _is_narrow_enough(self, weights: Weights) -> bool:
        training = self.settings.training
        limit = max(MAX_DIMENSIONS, self._default.dim(training))
        return self.configuration(weights).dim(training) <= limit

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
        ours, default = configuration.shares, self._default.shares
        moved = sum(max(share - default.get(model, 0), 0) for model, share in ours.items())
        steps = abs(_whiten_step(configuration) - _whiten_step(self._default))
        return moved + _WHITEN_STEP_DISTANCE * steps

    def gain_steps(self, chosen: Configuration) -> dict[str, list[Configuration]]:
        single = {name: self.configuration({name: 1}) for name in self.models}
        if REFERENCE not in single or chosen == single[REFERENCE]:
            return {}
        steps = {REFERENCE: [single.pop(REFERENCE)]}
        if FORM_PROBE in single:
            steps["training"] = [single[FORM_PROBE]]
            steps["unit"] = [single[FORM_PROBE], single[LEMMA_PROBE]]
        elif self.models[LEMMA_PROBE].reading(self.settings.reading) == self.settings.reading:
            steps["training"] = [single[LEMMA_PROBE]]
        else:
            steps["training and unit"] = [single[LEMMA_PROBE]]
        steps["contexts"] = list(single.values())
        steps["blend"] = [chosen.whitened(None)]
        steps["post-processing"] = [chosen]
        return steps


def _whiten_step(configuration: Configuration) -> float:
    """Return the place of a whitening among _WHITEN_VALUES. A baseline's may lie between two."""
    whiten = configuration.post_processing.whiten
    return 0 if whiten is None else 1 + whiten / _WHITEN_STEP
