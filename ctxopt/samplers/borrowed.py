"""Runs one of Optuna's own samplers once for each search, over trials that the searches share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import optuna
from optuna.samplers import BaseSampler

from ctxopt.samplers.claiming import Fitness
from ctxopt.samplers.grid import Cell, CellSampler
from ctxopt.samplers.plan import WORST, Dialogue, Replayed, Search, best_of

ROUND = 4  # proposals made at once; fixed, so that the number of workers changes nothing
MOST_PROPOSALS_EACH = 20


class BorrowedSampler(CellSampler):
    """Each search is a private in-memory study that sees its own scores alone.

    `make` returns a seeded sampler. `canonical` maps a proposal to the parameters that stand
    for it, or to None if it cannot be run. A search ends with `trials` different configurations.
    """

    def __init__(
        self,
        axes: Mapping[str, Sequence[Any]],
        make: Callable[[], BaseSampler],
        trials: int,
        canonical: Callable[[dict[str, Any]], dict[str, Any] | None],
        searches: Mapping[str, Fitness] | None,
        lease: float,
    ) -> None:
        super().__init__(axes, searches, None, lease)
        self._make, self._trials, self._canonical = make, trials, canonical

    def _new_search(self, sign: int) -> Search[Cell]:
        return Replayed(self._dialogue)

    def _dialogue(self) -> Dialogue[Cell]:
        study = optuna.create_study(direction="maximize", sampler=self._make())
        scores: dict[Cell, float] = {}
        for _ in range(self._trials * MOST_PROPOSALS_EACH // ROUND):
            size = min(ROUND, self._trials - len(scores))
            if not size:
                break
            asked = [study.ask(dict(self._space)) for _ in range(size)]
            proposals = [self._canonical(trial.params) for trial in asked]
            cells = [self._to_config(params) if params else () for params in proposals]
            if new := [cell for cell in dict.fromkeys(cells) if cell and cell not in scores]:
                scores |= zip(new, (yield new, best_of(list(scores), scores)), strict=True)
            for trial, cell in zip(asked, cells, strict=True):
                study.tell(trial, scores.get(cell, WORST))
        return best_of(list(scores), scores)
