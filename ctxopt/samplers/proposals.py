"""A search is a function from the scores known so far to what it proposes next."""

from collections.abc import Callable, Generator, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

Config = TypeVar("Config", bound=Hashable)
WORST = float("-inf")


class Infeasible(float):
    """The score of a trial that breaks a constraint, with the sum by which it breaks them."""

    violation: float = 0.0


def with_constraints(score: float, constraints: Iterable[float]) -> float:
    """Return a score, as Infeasible if any of its trial's constraint values is above 0."""
    violation = sum(max(value, 0) for value in constraints)
    if not violation:
        return score
    infeasible = Infeasible(score)
    infeasible.violation = violation
    return infeasible


def if_feasible(score: float) -> float:
    """Return a score, or WORST if it is infeasible."""
    return WORST if isinstance(score, Infeasible) else score


@dataclass(frozen=True)
class SearchState(Generic[Config]):
    """The state of a search. Higher scores are better, and WORST marks a failure."""

    needed: Sequence[Config]  # to be scored next; none once the search has ended
    asked: Sequence[Config]  # all that it has asked for and got
    best: Config | None
    kept: Sequence[Config] = ()  # for Algorithm 1: the full pool, and then the kept children


Search = Callable[[Mapping[Config, float]], SearchState[Config]]
SearchGenerator = Generator[tuple[Sequence[Config], Config | None], Sequence[float], Config | None]
"""Yields the configurations that it wants and its best so far, and is sent their scores."""


def best_of(configs: Sequence[Config], scores: Mapping[Config, float]) -> Config | None:
    """Return the first of the best configurations, or None if all failed."""
    succeeded = [config for config in configs if scores[config] > WORST]
    return max(succeeded, key=lambda config: scores[config], default=None)


class GeneratorSearch(Generic[Config]):
    """Makes a Search of a seeded SearchGenerator, by answering it from the known scores.

    The generator is kept where it stands between calls. That only saves time: it starts
    again if a score that it was given has changed, and after pickling.
    """

    def __init__(self, start: Callable[[], SearchGenerator[Config]]) -> None:
        self._start = start
        self._generator: SearchGenerator[Config] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._start,)

    def __call__(self, scores: Mapping[Config, float]) -> SearchState[Config]:
        # Set aside while it is answered, so that an interrupt leaves none half answered.
        generator, self._generator = self._generator, None
        if generator is None or any(scores.get(c) != score for c, score in self._told.items()):
            generator = self._start()
            self._told: dict[Config, float] = {}
            self._wanted, self._best = next(generator)
        while self._wanted and all(config in scores for config in self._wanted):
            self._told |= {config: scores[config] for config in self._wanted}
            try:
                self._wanted, self._best = generator.send([scores[c] for c in self._wanted])
            except StopIteration as end:
                self._wanted, self._best = (), end.value
        self._generator = generator
        needed = [config for config in dict.fromkeys(self._wanted) if config not in scores]
        return SearchState(needed, list(self._told), self._best)
