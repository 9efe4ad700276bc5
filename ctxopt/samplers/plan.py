"""A search is a function from the scores known so far to a plan: what it needs next."""

from collections.abc import Callable, Generator, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

Config = TypeVar("Config", bound=Hashable)
WORST = float("-inf")


@dataclass(frozen=True)
class Plan(Generic[Config]):
    """The state of a search. Higher scores are better, and WORST marks a failure."""

    needed: Sequence[Config]  # to be scored next; none once the search has ended
    asked: Sequence[Config]  # all that it has asked for and got
    best: Config | None
    kept: Sequence[Config] = ()  # for Algorithm 1: the full pool, and then the kept children


Search = Callable[[Mapping[Config, float]], Plan[Config]]
Dialogue = Generator[tuple[Sequence[Config], Config | None], Sequence[float], Config | None]
"""Yields the configurations that it wants and its best so far, and is sent their scores."""


def best_of(configs: Sequence[Config], scores: Mapping[Config, float]) -> Config | None:
    """Return the first of the best configurations, or None if all failed."""
    return max((c for c in configs if scores[c] > WORST), key=scores.__getitem__, default=None)


class Replayed(Generic[Config]):
    """Makes a Search of a seeded Dialogue, by answering it from the known scores.

    The dialogue is kept where it stands between calls. That only saves time: it starts
    again if a score that it was given has changed, and after pickling.
    """

    def __init__(self, start: Callable[[], Dialogue[Config]]) -> None:
        self._start = start
        self._dialogue: Dialogue[Config] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._start,)

    def __call__(self, scores: Mapping[Config, float]) -> Plan[Config]:
        dialogue, self._dialogue = self._dialogue, None  # an interrupt leaves none half answered
        if dialogue is None or any(scores.get(c) != score for c, score in self._told.items()):
            dialogue = self._start()
            self._told: dict[Config, float] = {}
            self._wanted, self._best = next(dialogue)
        while self._wanted and all(config in scores for config in self._wanted):
            self._told |= {config: scores[config] for config in self._wanted}
            try:
                self._wanted, self._best = dialogue.send([scores[c] for c in self._wanted])
            except StopIteration as end:
                self._wanted, self._best = (), end.value
        self._dialogue = dialogue
        needed = [config for config in dict.fromkeys(self._wanted) if config not in scores]
        return Plan(needed, list(self._told), self._best)
