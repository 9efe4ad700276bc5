"""Samplers whose configurations are sets of names, with one boolean parameter for each name."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from optuna import Study
from optuna.samplers import BaseSampler

from ctxopt.samplers.claiming import DEFAULT_SEARCH, ClaimingSampler, Fitness
from ctxopt.samplers.proposals import WORST, Infeasible, best_of, if_feasible

Subset = frozenset[str]


def in_tie_order(subsets: Iterable[Subset]) -> list[Subset]:
    """Sort subsets by which wins a tie: fewer members first, then name order."""
    return sorted(subsets, key=lambda subset: (len(subset), sorted(subset)))


class SubsetSampler(ClaimingSampler[Subset]):
    """A sampler whose configurations are subsets of `names`."""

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
        """Return a search's winner, or its best subset so far.

        It meets the trials' constraints. If the winner does not, it is the best subset that does.

        Args:
            study: The study that this sampler ran.
            search: One of the names in `searches`, if those were given.

        Returns:
            The chosen names. The examples of the samplers show its use.

        Raises:
            ValueError: The search is unknown, or has no winner.
        """
        states = self.search_states(study)
        if search not in states:
            raise ValueError(f"Name one of the searches: {', '.join(states)}.")
        state = states[search]
        scores = self._scores_of(study, search)
        feasible = {subset: if_feasible(score) for subset, score in scores.items()}
        is_constrained = any(isinstance(score, Infeasible) for score in scores.values())
        best = state.best
        if is_constrained and (best is None or feasible[best] == WORST):
            best = best_of(in_tie_order(state.asked), feasible)
        if best is not None:
            return best
        if state.needed:
            raise ValueError("The search has no winner yet. Run more trials.")
        if is_constrained:
            raise ValueError("The search has no winner: no subset that it tried is feasible.")
        raise ValueError("The search has no winner: its pool is empty, or its trials failed.")
