"""Hands a claimed value to the objective in the form that its `suggest` call asks for."""

from typing import Any

from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution

from ctxopt.samplers.optuna_internals import contains


def as_suggested(name: str, value: Any, distribution: BaseDistribution) -> Any:
    """Return a value as a member of a distribution, such as True as 1 for `suggest_int`."""
    try:
        internal = distribution.to_internal_repr(value)
    except ValueError:
        internal = None
    if internal is None or not _allows(distribution, internal):
        raise ValueError(
            f"The sampler chose {name}={value!r}, but the objective suggests {name!r} from "
            f"{distribution}. Let that allow each of the sampler's values."
        )
    return distribution.to_external_repr(internal)


def _allows(distribution: BaseDistribution, internal: float) -> bool:
    if isinstance(distribution, CategoricalDistribution):
        return True
    if isinstance(distribution, IntDistribution) and not internal.is_integer():
        return False
    return contains(distribution, internal)
