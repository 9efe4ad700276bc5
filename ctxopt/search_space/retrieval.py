"""The space of blends for finding documents, which `auto` stands for on a retrieval benchmark."""

import time
from dataclasses import asdict
from functools import partial

from ctxopt.ingredients.configuration import Configuration
from ctxopt.ingredients.factory import ModelFactory
from ctxopt.ingredients.passage import StartedPassage
from ctxopt.samplers.blends import Weights
from ctxopt.search_space.auto import SOURCES_SHARE, AutoSpace
from ctxopt.search_space.blends import WHITEN, Blends
from ctxopt.search_space.candidates import CORPUS_ONLY, REFERENCE, named_values
from ctxopt.search_space.scheduling import schedule
from ctxopt.search_space.search_candidates import (
    AUTO_SEARCH,
    BM25,
    DEFAULT_MAX_DIM,
    DEFAULT_WEIGHTS,
    fit_search_candidates,
)
from ctxopt.search_space.settings import SpaceSettings
from ctxopt.search_space.sources import budget_notes, make_tables
from ctxopt.search_space.space import Allowance, Preparation, SomeSettings


class SearchBlends(Blends):
    """Blends of tables and BM25."""

    default_name = AUTO_SEARCH
    single_baselines = (BM25, REFERENCE)
    whiten_values = (None, 0.0, 0.125)
    steps_meaning = "Each step adds to those before: the default blend's vectors, and the search."
    item_deviation = 0.5  # that of a difference in nDCG@10 is about 0.3, and this errs on caution

    def default_parts(self, start: Weights) -> dict[str, Weights]:
        if not any(isinstance(self.models[name], StartedPassage) for name in start):
            return {}
        return {
            CORPUS_ONLY: {name: w for name, w in DEFAULT_WEIGHTS.items() if name in self.models}
        }

    def gain_steps(self, chosen: Configuration) -> dict[str, list[Configuration]]:
        """Return the steps from BM25 to a fold's choice."""
        if BM25 not in self.models or chosen == self.alone(BM25):
            return {}
        return {BM25: [self.alone(BM25)], "vectors": [self.default], "search": [chosen]}


class RetrievalSpace(AutoSpace):
    """Its parameters are those of `auto`, and BM25 is one of the models."""

    description = (
        "blends for finding documents. A blend sets its models' vectors side by side, and joins "
        "their score with BM25's, each with a weight"
    )
    blends_type = SearchBlends
    joins_terms = False

    @classmethod
    def with_defaults(cls, settings: SomeSettings) -> SomeSettings:
        update = {"max_dim": settings.max_dim or DEFAULT_MAX_DIM}
        return super().with_defaults(settings).model_copy(update=update)

    @classmethod
    def prepare(
        cls, settings: SpaceSettings, models: ModelFactory, allowance: Allowance
    ) -> Preparation:
        """Fit the candidates to the documents, the machine and the budget."""
        fixed, deadline = settings.search.fixed or (), time.monotonic() + allowance.seconds
        unit = named_values(settings, fixed).get("unit", "stem")
        sources = make_tables(models, unit, allowance.progress, SOURCES_SHARE * allowance.seconds)
        allowance = allowance._replace(seconds=deadline - time.monotonic())
        fit = partial(fit_search_candidates, models, fixed, sources)
        found = schedule(models, fit, settings.search.models, allowance)
        facts = {
            "candidates": [asdict(candidate) for candidate in found.candidates],
            "seconds_per_work": found.seconds_per_work,
            WHITEN: None,
        }
        return Preparation(facts=facts, notes=found.notes + budget_notes(sources))

    @classmethod
    def default_baselines(cls, settings: SpaceSettings) -> list[str]:
        return [AUTO_SEARCH, BM25, REFERENCE]
