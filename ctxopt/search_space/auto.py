"""The space of blends: a weight for each candidate model, and the post-processing of the whole."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, ClassVar

from optuna.distributions import CategoricalDistribution

from ctxopt.corpus.lemmas import lemma_source, no_lemmas_reason
from ctxopt.errors import CtxoptError
from ctxopt.ingredients.configuration import Configuration
from ctxopt.ingredients.factory import ModelFactory
from ctxopt.samplers.blends import Preset
from ctxopt.search_space.blends import SPREAD, WHITEN, Blends
from ctxopt.search_space.candidates import (
    AUTO,
    PRESETS,
    REFERENCE,
    VERB_MODEL,
    VERBS,
    FittedModel,
    default_whitening,
    fit_candidates,
    named_settings,
    source_unit,
    with_auto_defaults,
)
from ctxopt.search_space.scheduling import schedule
from ctxopt.search_space.settings import SpaceSettings
from ctxopt.search_space.sources import budget_notes, make_tables, other_tables, source_weight
from ctxopt.search_space.space import Allowance, Params, Preparation, SearchSpace, SomeSettings

DEFAULT_BUDGET = 600.0
SOURCES_SHARE = 0.35  # of the time, for making their tables


class AutoSpace(SearchSpace):
    """Each candidate's parameter is its weight in the blend, with 0 for one that is left out."""

    samplers = ("blend",)
    description = (
        "blends of models that were trained in different ways. A blend sets its models' vectors "
        "side by side, each with a weight"
    )
    own_keys = ("search.models", "search.fixed", "pretrained")
    blends_models = True
    joins_terms = True
    blends_type: ClassVar[type[Blends]] = Blends
    tables = ("models",)
    figures = ("steps", "gains")

    blends: Blends

    def __init__(self, settings: SpaceSettings, facts: Mapping[str, Any]) -> None:
        super().__init__(settings, facts)
        self.blends = self.blends_type(settings, facts)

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
        corpus, fixed = models.source().corpus, settings.search.fixed or ()
        deadline = time.monotonic() + allowance.seconds
        seconds = SOURCES_SHARE * allowance.seconds
        sources = make_tables(models, source_unit(models, fixed), allowance.progress, seconds)
        others = other_tables(sources, models)
        allowance = allowance._replace(seconds=deadline - time.monotonic())

        def fit(epoch_share: float) -> list[FittedModel]:
            left_out = [VERB_MODEL] if settings.needs_all_words else []
            fitted = fit_candidates(models, fixed, epoch_share)
            return [each for each in fitted if each.name not in left_out]

        found = schedule(models, fit, settings.search.models, allowance)
        own_weights = [candidate.default_weight for candidate in found.candidates]
        candidates = [
            FittedModel(name, source.text, 0, None, source_weight(own_weights, len(sources)))
            for name, source in sources.items()
        ]
        candidates += [FittedModel(name, other.text, 0, None, 0) for name, other in others.items()]
        facts = {
            "candidates": [asdict(candidate) for candidate in candidates + found.candidates],
            "seconds_per_work": found.seconds_per_work,
            WHITEN: default_whitening(corpus.tokens),
            SPREAD: 0.0,
            "preset_blends": [] if sources else _presets(found.candidates),
        }
        notes = found.notes + budget_notes(sources)
        if lemma_source(corpus, settings.reading) is None:
            notes = [f"Only word forms are tried. {no_lemmas_reason(settings.reading)}", *notes]
        return Preparation(facts=facts, notes=notes)

    @classmethod
    def default_blend_name(cls) -> str:
        return cls.blends_type.default_name

    @classmethod
    def without_corpus(cls, settings: SpaceSettings) -> SearchSpace:
        raise CtxoptError(f"The space {settings.space} needs corpus=, to which it fits its models.")

    @classmethod
    def default_baselines(cls, settings: SpaceSettings) -> list[str]:
        return [AUTO, REFERENCE]

    @property
    def distributions(self) -> dict[str, CategoricalDistribution]:
        blends = self.blends
        choices = {**dict.fromkeys(blends.models, blends.weight_values), **blends.option_values}
        return {name: CategoricalDistribution(values) for name, values in choices.items()}

    def configuration(self, params: Params) -> Configuration:
        return self.blends.configuration(params)

    def canonical(self, params: Params) -> dict[str, Any] | None:
        return dict(params) if any(params[name] for name in self.blends.models) else None

    def logged_parameters(self, params: Params) -> dict[str, Any]:
        """Return `weight.NAME` for each model, and `spread`. Every run has `whiten` already."""
        weights = {f"weight.{name}": params[name] for name in self.blends.models}
        return weights | ({SPREAD: params[SPREAD]} if SPREAD in params else {})

    def typical_configuration(self) -> Configuration:
        return self.blends.alone(next(iter(self.blends.models)))

    def largest_configuration(self) -> Configuration:
        return self.blends.default


def _presets(candidates: Sequence[FittedModel]) -> list[Preset]:
    """Return the presets that the candidates allow, each without the models that are missing."""
    names, presets = {candidate.name for candidate in candidates}, []
    for purpose, (weights, options) in PRESETS.items():
        present = {name: weights[name] for name in weights if name in names}
        if present and (purpose != VERBS or VERB_MODEL in names):
            presets.append(Preset(present, options))
    return presets
