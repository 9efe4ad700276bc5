"""Coordinate ascent over the weights of a blend, whose models are slow to train and quick to mix.

A search scores the models of the starting blend, that blend, and the most promising preset. It
tries each weight and each option in turn, and keeps a change that scores better. Then it takes up
the other candidates, first those that resemble a model which did well, and at last tries all
changes until none helps.

Models are trained ahead of need, so no worker waits for a search's next step.
"""

import math
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ctxopt.samplers.claiming import Fitness
from ctxopt.samplers.grid import Cell, CellSampler
from ctxopt.samplers.proposals import (
    WORST,
    GeneratorSearch,
    Search,
    SearchGenerator,
    SearchState,
    best_of,
)

WEIGHTS = (0, 1, 2, 4, 8, 16)
_FEW_MEMBERS = 3  # in a blend of so few, one member is too large a step
Weights = Mapping[str, float]
Options = tuple[Any, ...]
"""A value for each of a problem's options, in their order."""
_Steps = Generator[tuple[Sequence[Cell], None], Sequence[float], None]


@dataclass(frozen=True)
class Candidate:
    """A model that may join the blend."""

    name: str  # of the parameter that holds its weight
    cost: float  # of its training, relative to the others
    like: str | None = None  # if it is no opening model, the one whose success speaks for it


class Preset(NamedTuple):
    """A blend that was made for one purpose."""

    weights: Weights
    options: Options


@dataclass(frozen=True)
class BlendProblem:
    """What is searched. A cell has each candidate's weight, and then each option's value.

    The candidates without `like` open every search, in their order. An option's values start with
    the one that leaves vectors as they are, and next to each other stand those that differ least.
    """

    candidates: Sequence[Candidate]
    start: Weights
    option_values: Mapping[str, Sequence[Any]]  # by the option's name
    start_options: Options
    references: Sequence[str] = ()  # candidates that are scored, and never blended
    is_allowed: Callable[[Weights], bool] = lambda weights: True
    other_starts: Sequence[Weights] = ()  # blends that are scored right after the starting one
    weight_values: Sequence[int] = WEIGHTS
    presets: Sequence[Preset] = ()  # of which each search trains one

    @property
    def no_options(self) -> Options:
        """The values that leave vectors as they are."""
        return tuple(values[0] for values in self.option_values.values())

    def cell(self, weights: Weights, options: Options) -> Cell:
        """Return the cell of a blend, without members that would pass the range of weights."""
        lightest = max(weights.values()) / self.weight_values[-1]
        kept = {name: weight for name, weight in weights.items() if weight >= lightest}
        least = min(kept.values())
        return (*(int(kept.get(each.name, 0) / least) for each in self.candidates), *options)

    def single(self, name: str) -> Cell:
        """Return the cell of one model as it was trained."""
        return self.cell({name: 1}, self.no_options)

    def weights(self, cell: Cell) -> dict[str, float]:
        """Return the members of a cell."""
        return {each.name: w for each, w in zip(self.candidates, cell, strict=False) if w}

    def options(self, cell: Cell) -> Options:
        """Return the values of a cell's options."""
        return cell[len(self.candidates) :]


class BlendSampler(CellSampler):
    """Runs `BlendSearch`. Blends go before trainings, at which the searches take turns."""

    def __init__(
        self, problem: BlendProblem, searches: Mapping[str, Fitness] | None, lease: float
    ) -> None:
        axes: dict[str, Sequence[Any]] = {
            each.name: problem.weight_values for each in problem.candidates
        }
        super().__init__({**axes, **problem.option_values}, searches, None, lease)
        self._problem = problem
        self._costs = {problem.single(each.name): each.cost for each in problem.candidates}

    def _new_search(self, sign: int) -> Search[Cell]:
        return BlendSearch(self._problem)

    def _in_order(self, states: Sequence[SearchState[Cell]]) -> list[Cell]:
        """Order trainings by the work that their search will have had, counting them in."""
        ranked = []
        for state in states:
            work = sum(self._costs.get(cell, 0) for cell in state.asked)
            for cell in state.needed:
                ranked.append((work if cell in self._costs else -1, cell))
                work += self._costs.get(cell, 0)
        return [cell for _, cell in sorted(ranked, key=lambda pair: pair[0])]


class BlendSearch:
    """One search: a function from the scores so far to its state."""

    def __init__(self, problem: BlendProblem) -> None:
        self._problem = problem
        self._steps = GeneratorSearch(self._start)

    def _start(self) -> SearchGenerator[Cell]:
        self._ascent = _Ascent(self._problem)
        return self._ascent.run()

    def __call__(self, scores: Mapping[Cell, float]) -> SearchState[Cell]:
        problem, state = self._problem, self._steps(scores)
        ahead = [problem.single(name) for name in self._ascent.opening + self._ascent.later]
        needed = [cell for cell in dict.fromkeys([*state.needed, *ahead]) if cell not in scores]
        # Every search asks for the opening models, so one may choose them before their turn.
        opening = [problem.single(name) for name in self._ascent.blendable]
        references = [problem.single(name) for name in self._ascent.references]
        asked = [cell for cell in dict.fromkeys([*state.asked, *opening]) if cell in scores]
        asked = [cell for cell in asked if cell not in references]
        return SearchState(needed, asked, best_of(asked, scores))


class _Ascent:
    """The steps of one search. Each yields the cells that it needs, and is sent their scores."""

    def __init__(self, problem: BlendProblem) -> None:
        self._problem = problem
        self._scores: dict[Cell, float] = {}
        self._gains: dict[str, float] = {}  # of giving each model more weight, when first tried
        self._like = {each.name: each.like or each.name for each in problem.candidates}
        self.opening = [each.name for each in problem.candidates if not each.like]
        self.references = [name for name in self.opening if name in problem.references]
        self.blendable = [name for name in self.opening if name not in problem.references]
        self.later = [each.name for each in problem.candidates if each.like]

    def run(self) -> SearchGenerator[Cell]:
        # The first model gives an answer, and the references show what that is worth.
        yield from self._score([self._problem.single(self.opening[0])])
        if self.references:
            yield [self._problem.single(name) for name in self.references], None
        yield from self._build_start()
        yield from self._build_best_preset()
        for name in self.blendable:
            yield from self._score([self._problem.single(name)])
        yield from self._sweep(self.blendable)

        self.later.sort(key=lambda name: -self._gains.get(self._like[name], WORST))
        for name in self.later:
            yield from self._score([self._problem.single(name)])
            yield from self._change_weight(name)
        before = None
        while self._best != before:
            before = self._best
            yield from self._sweep(self.blendable + self.later)
        return None

    def _build_start(self) -> _Steps:
        """Blend the starting models as they come, so that an early end still has a blend."""
        problem = self._problem
        members: dict[str, float] = {}
        for name, weight in problem.start.items():
            yield from self._score([problem.single(name)])
            if self._is_trained(name):
                members[name] = weight
                yield from self._score([problem.cell(members, problem.start_options)])
        if members:
            yield from self._score([problem.cell(members, problem.no_options)])
        for weights in problem.other_starts:
            yield from self._build(weights, problem.start_options)

    def _build_best_preset(self) -> _Steps:
        """Judge each preset by the opening models that resemble its own, and complete the best."""
        problem = self._problem
        previews: dict[Cell, Preset] = {}
        for preset in problem.presets:
            weights = self._opening_weights(preset.weights)
            yield from self._score([problem.single(name) for name in weights])
            if trained := self._trained(weights):
                previews[problem.cell(trained, preset.options)] = preset
        yield from self._score(list(previews))
        if best := best_of(list(previews), self._scores):
            self.later.sort(key=lambda name: name not in previews[best].weights)
            yield from self._build(*previews[best])

    def _opening_weights(self, weights: Weights) -> dict[str, float]:
        """Give each model's weight to the opening model that it resembles, in powers of 2."""
        sums: dict[str, float] = {}
        for name, weight in weights.items():
            if (like := self._like[name]) in self.blendable:
                sums[like] = sums.get(like, 0) + weight
        return {name: 2 ** round(math.log2(total)) for name, total in sums.items()}

    def _build(self, weights: Weights, options: Options) -> _Steps:
        """Score a blend's models, and then the blend of those that could be trained."""
        problem = self._problem
        yield from self._score([problem.single(name) for name in weights])
        if trained := self._trained(weights):
            yield from self._score([problem.cell(trained, options)])

    def _sweep(self, names: Sequence[str]) -> _Steps:
        for name in names:
            yield from self._change_weight(name)
        yield from self._climb(self._with_next_options)

    def _change_weight(self, name: str) -> _Steps:
        if not self._is_trained(name):
            return
        before = self._best
        assert before is not None
        yield from self._climb(lambda cell: self._with_other_weights(cell, name))
        heavier = self._with_other_weights(before, name)[:1]
        for cell in heavier:
            self._gains.setdefault(name, self._scores[cell] - self._scores[before])

    def _climb(self, neighbours: Callable[[Cell], list[Cell]]) -> _Steps:
        """Move to the best neighbour for as long as it scores better."""
        before = None
        while self._best is not None and self._best != before:
            before = self._best
            yield from self._score(neighbours(before))
        yield from self._score_without_options()

    def _score_without_options(self) -> _Steps:
        """Score the best blend with its options off, which shows what they gain."""
        problem = self._problem
        if self._best is not None:
            yield from self._score([problem.cell(problem.weights(self._best), problem.no_options)])

    def _with_other_weights(self, cell: Cell, name: str) -> list[Cell]:
        """Return a cell with more of one model, then with less of it, and with none."""
        weights = self._problem.weights(cell)
        # A newcomer gets about the mean weight, since less could change nothing that is seen.
        mean = sum(weights.values()) / len(weights)
        entering: float = max(weight for weight in self._problem.weight_values if weight <= mean)
        changed = [weights | {name: 2 * weights[name] if name in weights else entering}]
        if len(weights) <= _FEW_MEMBERS:
            changed.append(weights | {name: weights[name] / 2 if name in weights else entering / 4})
        if name in weights and len(weights) > 1:
            changed.append({other: weights[other] for other in weights if other != name})
        allowed = filter(self._problem.is_allowed, changed)
        return [self._problem.cell(each, self._problem.options(cell)) for each in allowed]

    def _with_next_options(self, cell: Cell) -> list[Cell]:
        """Return a cell with each option in turn at the values next to its own."""
        problem, cells = self._problem, []
        for axis, values in enumerate(problem.option_values.values(), len(problem.candidates)):
            place = values.index(cell[axis])
            for value in values[max(place - 1, 0) : place + 2]:
                cells.append((*cell[:axis], value, *cell[axis + 1 :]))
        return cells

    def _score(self, cells: Sequence[Cell]) -> _Steps:
        new = [cell for cell in dict.fromkeys(cells) if cell not in self._scores]
        if new:
            scores = yield new, None
            self._scores.update(zip(new, scores, strict=True))

    def _trained(self, weights: Weights) -> dict[str, float]:
        """Return a blend without the models that could not be trained."""
        return {name: weights[name] for name in weights if self._is_trained(name)}

    def _is_trained(self, name: str) -> bool:
        return self._scores[self._problem.single(name)] > WORST

    @property
    def _best(self) -> Cell | None:
        return best_of(list(self._scores), self._scores)
