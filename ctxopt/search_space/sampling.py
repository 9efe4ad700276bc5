"""Builds the sampler that a study names over its space, and guesses how long it will search."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any, cast, get_args

from optuna.samplers import RandomSampler, TPESampler

from ctxopt.samplers import BeamSearchSampler, GridSampler, GuidedSampler
from ctxopt.samplers.adapter import SamplerAdapter
from ctxopt.samplers.beam import Variant
from ctxopt.samplers.blends import BlendSampler
from ctxopt.samplers.claiming import ClaimingSampler, Fitness
from ctxopt.search_space.space import SearchSpace

_OPTUNA_SAMPLERS = {"tpe": TPESampler, "random": RandomSampler}
# The trials that one search usually takes for each bag of its pool.
_TRIALS_PER_POOLED_BAG = {"beam": 3, "persistent": 4, "greedy": 2}
_GUIDED_TRIALS_AFTER_OPENING = 3
_BLENDS_PER_MODEL = 4


def forms_a_pool(sampler_name: str) -> bool:
    """Return whether a sampler is Algorithm 1 of the bag paper, or a variant of it."""
    return sampler_name in get_args(Variant)


def make_sampler(space: SearchSpace, searches: Mapping[str, Fitness]) -> ClaimingSampler[Any]:
    """Return a sampler that runs each of `searches` over the same trials."""
    name, search, seed = space.sampler_name, space.settings.search, space.settings.seed
    if name in _OPTUNA_SAMPLERS:
        make = partial(_OPTUNA_SAMPLERS[name], seed=seed)
        return SamplerAdapter(
            space.choices, make, search.trials, space.canonical, searches, search.lease
        )
    if name == "grid":
        return GridSampler(
            space.choices,
            key=space.configuration,
            max_cells=None,  # a new study's grid has been checked, and a stored one must open
            searches=searches,
            lease=search.lease,
        )
    if space.blends:
        return BlendSampler(space.blends.problem(), searches, search.lease)
    if name == "guided":
        return GuidedSampler(
            list(space.choices),
            costs=space.pool.costs if space.pool else None,
            max_trials=search.trials,
            seed=seed,
            searches=searches,
            lease=search.lease,
        )
    return BeamSearchSampler(
        list(space.choices),
        search.threshold,
        variant=cast(Variant, name),
        min_pool=search.min_pool,
        searches=searches,
        lease=search.lease,
    )


def expected_search_trials(space: SearchSpace, searches: int) -> int:
    """Return roughly how many trials so many searches take between them. A grid's is exact."""
    name, search = space.sampler_name, space.settings.search
    if name == "grid":
        return len({configuration for _, configuration in space.cells})
    if space.blends:
        return len(space.blends.models) * (1 + searches * _BLENDS_PER_MODEL)
    bags = len(space.choices)
    pool = min(bags, max(search.min_pool, bags // 2))
    if name in _OPTUNA_SAMPLERS:
        count = searches * search.trials
    elif name == "guided":
        count = min(search.trials, bags) + searches * _GUIDED_TRIALS_AFTER_OPENING
    elif name == "exhaustive":
        count = bags + searches * 2**pool
    else:
        count = bags + searches * pool * _TRIALS_PER_POOLED_BAG[name]
    cells = math.prod(len(values) for values in space.choices.values())
    return min(count, cells)
