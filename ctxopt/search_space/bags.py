"""The bag paper's space: subsets of the context bags, with one Optuna parameter for each bag."""

from collections.abc import Mapping, Sequence
from typing import Any

from optuna.distributions import CategoricalDistribution

from ctxopt.contexts import custom
from ctxopt.contexts.arc_pairs import arc_table
from ctxopt.contexts.bags import count_bags, parse_bags
from ctxopt.errors import CtxoptError
from ctxopt.ingredients.configuration import Configuration
from ctxopt.ingredients.factory import ModelFactory
from ctxopt.samplers.beam import MAX_EXHAUSTIVE
from ctxopt.search_space.bag_pool import (
    BagPool,
    bag_configuration,
    bag_contexts,
    is_custom,
)
from ctxopt.search_space.sampling import forms_a_pool
from ctxopt.search_space.settings import SpaceSettings
from ctxopt.search_space.space import POOL_ALL, Allowance, Params, Preparation, SearchSpace


class BagSpace(SearchSpace):
    """A bag's parameter is a boolean, or with `search.weights` the rate at which it is sampled.

    A user's extractor counts as one more bag, whose name is `custom:NAME`.
    """

    samplers = ("beam", "greedy", "persistent", "exhaustive", "guided", "tpe", "random")
    description = (
        "sets of context bags. A bag is a group of syntactic relations, and a word learns only "
        "from the words that the chosen bags link it to"
    )
    own_keys = ("search.bags", "search.weights")
    needs_heads = True
    tables = ("bags",)
    figures = ("single-bags", "effects", "lattice")

    pool: BagPool

    def __init__(self, settings: SpaceSettings, facts: Mapping[str, Any]) -> None:
        super().__init__(settings, facts)
        is_formed = forms_a_pool(self.sampler_name)
        self.pool = BagPool(facts["bag_pairs"], settings.search.threshold, is_formed)

    @classmethod
    def check(cls, settings: SpaceSettings) -> None:
        bags, weights = _chosen_bags(settings), settings.search.weights
        if settings.training.model == "cbow":
            raise CtxoptError('The model cbow needs space = "windows".')
        if weights and settings.sampler not in ("tpe", "random"):
            raise CtxoptError("Weights are searched by the samplers tpe and random.")
        if weights and not any(weights):
            raise CtxoptError("search.weights needs a weight above 0.")
        if settings.sampler == "exhaustive" and len(bags) > MAX_EXHAUSTIVE:
            raise CtxoptError(
                f"An exhaustive search is limited to {MAX_EXHAUSTIVE} bags, and this has "
                f"{len(bags)}. Choose some with search.bags."
            )

    @classmethod
    def prepare(
        cls, settings: SpaceSettings, models: ModelFactory, allowance: Allowance
    ) -> Preparation:
        """Count the pairs of each bag, and leave out the bags that have none."""
        source = models.source()
        in_corpus = arc_table(source, bagged=True).group_pairs()
        bags = _chosen_bags(settings)
        for bag in filter(is_custom, bags):
            in_corpus[bag] = bag_contexts({bag: 1}).size(source).pairs
        bag_pairs = {bag: in_corpus[bag] for bag in bags if in_corpus.get(bag)}
        if not bag_pairs:
            unmapped = list(count_bags(source.corpus, source.scheme).unmapped)
            raise CtxoptError(
                f"The pool would be empty: no bag has pairs at min_count={source.min_count} under "
                f"the scheme {source.scheme.name}. "
                f"Labels in no bag: {', '.join(unmapped[:10]) or 'none'}. "
                "Lower training.min_count, or set contexts.scheme or contexts.bags."
            )
        empty = ", ".join(bag for bag in bags if bag not in bag_pairs)
        notes = [f"These bags have no pairs and are left out: {empty}."] if empty else []
        return Preparation(facts={"bag_pairs": bag_pairs}, notes=notes)

    @classmethod
    def without_corpus(cls, settings: SpaceSettings) -> SearchSpace:
        return cls(settings, {"bag_pairs": dict.fromkeys(_chosen_bags(settings), 1)})

    @classmethod
    def default_baselines(cls, settings: SpaceSettings) -> list[str]:
        coord = ["coord"] if "conjlr" in settings.contexts.bag_names else []
        return ["bow", "posit", *coord, "sp", "deps-all", POOL_ALL]

    @property
    def distributions(self) -> dict[str, CategoricalDistribution]:
        weights = sorted(set(self.settings.search.weights or ()))
        return dict.fromkeys(self.pool.costs, CategoricalDistribution(weights or [False, True]))

    def configuration(self, params: Params) -> Configuration:
        return bag_configuration({bag: rate for bag, rate in params.items() if rate})

    def canonical(self, params: Params) -> dict[str, Any] | None:
        return dict(params) if any(params.values()) else None

    def logged_parameters(self, params: Params) -> dict[str, Any]:
        """Return `bag.NAME` as numbers, which the parallel-coordinates plot draws best."""
        return {
            f"bag.{bag}": int(rate) if isinstance(rate, bool) else rate
            for bag, rate in params.items()
        }

    def typical_configuration(self) -> Configuration:
        every_other_bag = list(self.choices)[::2]
        return self.configuration(dict.fromkeys(every_other_bag, True))

    def largest_configuration(self) -> Configuration:
        return self.pool.full


def _chosen_bags(settings: SpaceSettings) -> Sequence[str]:
    """Return the bags that `search.bags` names, or all of them, in the table's order."""
    extractors = [custom.PREFIX + name for name in settings.contexts.extractors]
    bags, named = settings.contexts.bag_names, settings.search.bags
    if named is None:
        return [*bags, *extractors]
    chosen = set(named)
    terms = [term for term in named if term not in extractors]
    if terms or not named:
        chosen.update(dict(parse_bags("+".join(terms), bags, "search.bags", extractors).rates))
    return [bag for bag in [*bags, *extractors] if bag in chosen]
