"""Runs one of Optuna's own samplers once for each search, over trials that the searches share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import optuna
from optuna.samplers import BaseSampler

from ctxopt.samplers.claiming import Fitness
from ctxopt.samplers.grid import Cell, CellSampler
from ctxopt.samplers.proposals import WORST, GeneratorSearch, Search, SearchGenerator, best_of

ROUND_SIZE = 4  # proposals made at once; fixed, so that the number of workers changes nothing
MAX_PROPOSALS_PER_TRIAL = 20  # a small space may not hold enough different configurations


class SamplerAdapter(CellSampler):
    """Runs each search as a private in-memory study, which sees that search's scores alone.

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
        return GeneratorSearch(self._generator)

    def _generator(self) -> SearchGenerator[Cell]:
        study = optuna.create_study(direction="maximize", sampler=self._make())
        scores: dict[Cell, float] = {}
        for _ in range(self._trials * MAX_PROPOSALS_PER_TRIAL // ROUND_SIZE):
            size = min(ROUND_SIZE, self._trials - len(scores))
            if not size:
                break
            asked = [study.ask(dict(self._space)) for _ in range(size)]
            proposals = [self._canonical(trial.params) for trial in asked]
            cells = [self._to_config(params) if params else () for params in proposals]
            new = [cell for cell in dict.fromkeys(cells) if cell and cell not in scores]
            if new:
                new_scores = yield new, best_of(list(scores), scores)
                scores.update(zip(new, new_scores, strict=True))
            for trial, cell in zip(asked, cells, strict=True):
                study.tell(trial, scores.get(cell, WORST))
        return best_of(list(scores), scores)
