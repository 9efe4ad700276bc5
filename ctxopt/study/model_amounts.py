"""What has a limit in the settings of a model. One training checks that without Optuna."""

from collections.abc import Mapping
from typing import Any

from ctxopt.contexts.word_lists import load_patterns
from ctxopt.ingredients.configuration import Configuration
from ctxopt.ingredients.corpora import BaseSettings
from ctxopt.limits import LIMITS, Amounts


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
