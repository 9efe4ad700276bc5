"""Samplers whose configurations are sets of names, with one boolean parameter for each name."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from optuna import Study
from optuna.samplers import BaseSampler

from ctxopt.samplers.claiming import DEFAULT_SEARCH, ClaimingSampler, Fitness

Subset = frozenset[str]


def in_tie_order(subsets: Iterable[Subset]) -> list[Subset]:
    """Ties go to fewer members, then to name order."""
    return sorted(subsets, key=lambda subset: (len(subset), sorted(subset)))


class SubsetSampler(ClaimingSampler[Subset]):
    def __init__(
        self,
        names: Sequence[str],
        searches: Mapping[str, Fitness] | None,
        fallback: BaseSampler | None,
        lease: float,
    ) -> None:
        if isinstance(names, str) or len(set(names)) < len(names):
            raise ValueError(f"Give a list of different names, not {names!r}.")
        self._names = tuple(names)
        super().__init__(dict.fromkeys(names, (False, True)), searches, fallback, lease)

    def params_of(self, config: Subset) -> dict[str, Any]:
        return {name: name in config for name in self._names}

    def _to_config(self, params: Mapping[str, Any]) -> Subset:
        return frozenset(name for name in self._names if params[name])

    def best_subset(self, study: Study, search: str = DEFAULT_SEARCH) -> Subset:
        """Return a search's winner, or its best so far. Raises ValueError if it has none."""
        plans = self.plans(study)
        if search not in plans:
            raise ValueError(f"Name one of the searches: {', '.join(plans)}.")
        plan = plans[search]
        if plan.best is not None:
            return plan.best
        if plan.needed:
            raise ValueError("The search has no winner yet. Run more trials.")
        raise ValueError("The search has no winner: its pool is empty, or its trials failed.")
