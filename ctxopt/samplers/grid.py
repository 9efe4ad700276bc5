"""A grid that runs every cell exactly once. Optuna's own repeats and loses cells under workers."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from enum import Enum
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from optuna.samplers import BaseSampler

from ctxopt.samplers.claiming import ClaimingSampler, Fitness
from ctxopt.samplers.proposals import Search, SearchState, best_of

Cell = tuple[Any, ...]


class _Special(Enum):
    NAN = "nan"


def _comparable(value: Any) -> Any:
    """Return a value as cells hold it: hashable, and equal to itself after it has been stored."""
    if isinstance(value, list | tuple):
        return tuple(map(_comparable, value))
    return _Special.NAN if isinstance(value, float) and math.isnan(value) else value


def _plain(values: Iterable[Any]) -> list[Any]:
    """Return an axis with Python's numbers in place of NumPy's, which no storage takes."""
    return [value.item() if isinstance(value, np.generic) else value for value in values]


class CellSampler(ClaimingSampler[Cell]):
    """A sampler whose configurations are cells: tuples with a value for each axis."""

    @cached_property
    def _values(self) -> dict[str, dict[Any, Any]]:
        """By axis, the value that each entry of a cell stands for."""
        return {
            name: {_comparable(value): value for value in distribution.choices}
            for name, distribution in self._space.items()
        }

    def params_of(self, config: Cell) -> dict[str, Any]:
        entries = zip(self._values.items(), config, strict=True)
        return {name: values.get(entry, entry) for (name, values), entry in entries}

    def _to_config(self, params: Mapping[str, Any]) -> Cell:
        return tuple(_comparable(params[name]) for name in self._space)


class GridSampler(CellSampler):
    """Runs each cell of `axes`, which the objective suggests with any `suggest` method.

    Args:
        axes: The values of each parameter.
        key: Of the cells for which this returns the same value, only the first is run.
        max_cells: More cells than this are refused, since they are listed in memory. With None,
            any number is taken.
        searches: Several searches over the same trials: by name, a function of a complete trial,
            higher being better. The default is one search on the trial's value.
        fallback: The sampler of any other parameters. The default is `RandomSampler`.
        lease: The seconds after which a silent worker is taken for dead.

    Raises:
        ValueError: There is no axis, an axis has no value, or there are too many cells.

    Example:
        >>> sampler = GridSampler({"size": [1, 2, 5]})
        >>> study = optuna.create_study(sampler=sampler)
        >>> study.optimize(lambda trial: trial.suggest_categorical("size", [1, 2, 5]))
        >>> [trial.value for trial in study.trials]
        [1.0, 2.0, 5.0]
    """

    def __init__(
        self,
        axes: Mapping[str, Sequence[Any]],
        *,
        key: Callable[[dict[str, Any]], Hashable] | None = None,
        max_cells: int | None = 1_000_000,
        searches: Mapping[str, Fitness] | None = None,
        fallback: BaseSampler | None = None,
        lease: float = 30.0,
    ) -> None:
        count = math.prod(map(len, axes.values()))
        if max_cells is not None and count > max_cells:
            raise ValueError(f"This grid has {count:,} cells, and max_cells is {max_cells:,}.")
        plain_axes = {name: _plain(values) for name, values in axes.items()}
        super().__init__(plain_axes, searches, fallback, lease)
        cells: dict[Hashable, Cell] = {}
        for cell in product(*self._values.values()):
            cells.setdefault(key(self.params_of(cell)) if key else cell, cell)
        self._cells = list(cells.values())

    def _new_search(self, sign: int) -> Search[Cell]:
        return self._sweep

    def _sweep(self, scores: Mapping[Cell, float]) -> SearchState[Cell]:
        done = [cell for cell in self._cells if cell in scores]
        return SearchState([c for c in self._cells if c not in scores], done, best_of(done, scores))
