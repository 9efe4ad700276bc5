"""What has a limit in the settings of a model, a configuration and a search."""

import math
from collections.abc import Mapping
from typing import Any

from ctxopt.contexts.word_lists import load_patterns
from ctxopt.limits import LIMITS, Amounts
from ctxopt.search_space.configuration import Configuration
from ctxopt.search_space.models import BaseSettings
from ctxopt.search_space.settings import SpaceSettings
from ctxopt.search_space.spaces import space_type


def section_amounts(section: str, values: Mapping[str, Any]) -> Amounts:
    """Yield those values of a study file's section that have a limit."""
    for key, value in values.items():
        if f"{section}.{key}" in LIMITS and value is not None:
            yield f"{section}.{key}", value


def base_amounts(settings: BaseSettings) -> Amounts:
    """Yield the amounts of the settings that hold for every model."""
    yield from section_amounts("training", dict(settings.training))
    given = settings.contexts.patterns
    patterns = load_patterns(given) if isinstance(given, str) else given
    yield "the number of patterns", len(patterns)
    for pattern in patterns:
        yield "the number of words in a pattern", len(pattern.split())


def configuration_amounts(configuration: Configuration) -> Amounts:
    """Yield the amounts of a configuration and of its models' own settings."""
    yield "the number of models in a blend", len(configuration.members)
    for model, _ in configuration.members:
        yield from section_amounts("training", dict(model.own_settings))


def search_amounts(settings: SpaceSettings) -> Amounts:
    """Yield the amounts of a search and of its grid, whose cells are counted and not listed."""
    yield from section_amounts("search", dict(settings.search))
    yield "the number of search weights", len(settings.search.weights or ())
    for axis, values in settings.grid.items():
        yield "the number of values on an axis", len(values)
        for value in values:
            yield from section_amounts("training", {axis: value})
    space = space_type(settings)
    if settings.grid and space.sampler_in(settings) == "grid":
        axes = space(settings, {}).choices.values()
        yield "the number of cells in a grid", math.prod(map(len, axes))
