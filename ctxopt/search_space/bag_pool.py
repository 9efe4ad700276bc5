"""Configurations as sets of bags, and the pool of bags from which a search starts."""

from collections.abc import Mapping

from ctxopt.contexts import custom
from ctxopt.contexts.bags import Bags
from ctxopt.contexts.context import Context
from ctxopt.contexts.union import Union, parts_of
from ctxopt.ingredients.configuration import Configuration
from ctxopt.ingredients.sgns import Sgns


class BagPool:
    """The bags that a study searches.

    Attributes:
        costs: The pairs of each bag.
        full: All of them together, which is the pool of a sampler that forms none.
    """

    def __init__(self, costs: Mapping[str, float], threshold: float, is_formed: bool) -> None:
        self.costs = costs
        self.full = bag_configuration(dict.fromkeys(costs, True))
        self._threshold = threshold
        self._is_formed = is_formed  # by the sampler, from the bags that reach the threshold

    def search_note(
        self, pool: Configuration | None, scores: Mapping[Configuration, float], has_ended: bool
    ) -> str | None:
        """Say if the pool was topped up with bags below the threshold, or is empty."""
        threshold = self._threshold
        singles = {bag: bag_configuration({bag: True}) for bag in sorted(self.costs)}
        alone = {bag: scores[single] for bag, single in singles.items() if single in scores}
        if pool is not None:
            pooled = bag_rates(pool)
            added = [bag for bag in pooled if bag not in alone or alone[bag] < threshold]
            if added:
                return (
                    f"search.min_pool added {', '.join(added)} to the pool, "
                    f"though below the threshold {threshold:g}."
                )
        elif has_ended and alone and self._is_formed:
            best = max(alone, key=lambda bag: alone[bag])
            return (
                f"the pool is empty. The best bag, {best}, scores {alone[best]:.3f}, "
                f"below search.threshold={threshold:g}. Lower it, or set search.min_pool."
            )
        return None


def bag_configuration(rates: Mapping[str, float]) -> Configuration:
    """Return the training on some bags, each sampled at its rate."""
    return Configuration.blend({Sgns(bag_contexts(rates)): 1})


def is_custom(bag: str) -> bool:
    """Return whether a bag is a user's extractor."""
    return bag.startswith(custom.PREFIX)


def bag_contexts(rates: Mapping[str, float]) -> Context:
    """Return the contexts of some bags, each sampled at its rate."""
    parts: list[Context] = [
        custom.Custom.of(bag.removeprefix(custom.PREFIX), rate)
        for bag, rate in rates.items()
        if is_custom(bag)
    ]
    arcs = {bag: rate for bag, rate in rates.items() if not is_custom(bag)}
    if arcs or not parts:
        parts.append(Bags.of(arcs))
    return Union.of(parts)


def bag_rates(configuration: Configuration) -> dict[str, float]:
    """Return the rate of each bag in a configuration, which may have other contexts too."""
    rates: dict[str, float] = {}
    for contexts in (each.contexts for each in configuration.ingredients if isinstance(each, Sgns)):
        for part in parts_of(contexts):
            if isinstance(part, Bags):
                rates |= part.rates
            elif isinstance(part, custom.Custom):
                rates[custom.PREFIX + part.name] = part.rate
    return rates
