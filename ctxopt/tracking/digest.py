"""A study at one moment, as the tables and figures need it."""

from collections.abc import Callable
from functools import cached_property
from itertools import product
from statistics import mean
from typing import Any

from ctxopt.contexts.spec import Bags
from ctxopt.study.course import Course
from ctxopt.study.recipe import Recipe, Run
from ctxopt.study.record import SEARCH
from ctxopt.study.results import GAIN_SHOWN, TargetResult, summarise


class Digest:
    def __init__(self, course: Course) -> None:
        self.course = course
        self.blueprint = course.record.blueprint
        self.settings = self.blueprint.settings
        self.result = summarise(course)
        self.folds = course.folds()
        self.trained = course.trained()
        self.searched = course.record.runs([SEARCH])

    @cached_property
    def columns(self) -> dict[str, Callable[[Run], float]]:
        """The targets, and then the other scores that tables have room for."""
        subsets = {name: tuple(pair) for name, pair in self.blueprint.target_subsets.items()}
        for stick in self.blueprint.yardsticks:
            for subset in stick.headline_subsets:
                if (stick.name, subset) not in subsets.values():
                    steers = stick is self.blueprint.yardsticks[0] and subset not in subsets
                    subsets[subset if steers else f"{stick.name}:{subset}"] = stick.name, subset

        def column(benchmark: str, subset: str) -> Callable[[Run], float]:
            return lambda run: run.scores[benchmark][subset]

        return {name: column(*pair) for name, pair in subsets.items()}

    def rates(self, recipe: Recipe) -> dict[str, float]:
        """Return the bags of a recipe with their weights, or none for other contexts."""
        spec = self.settings.contexts.spec(recipe.contexts)
        return dict(spec.rates) if isinstance(spec, Bags) else {}

    @cached_property
    def single_bags(self) -> dict[str, Run]:
        bags = [bag for bag in self.blueprint.bag_pairs if Recipe(bag) in self.trained]
        return {bag: self.trained[Recipe(bag)] for bag in bags}

    @cached_property
    def cells(self) -> list[tuple[dict[str, Any], Run]]:
        """The trained cells of a window study, with those that repeat another."""
        axes, space = self.settings.grid, self.course.space
        cells = (dict(zip(axes, cell, strict=True)) for cell in product(*axes.values()) if cell)
        runs = {run.recipe: run for run in self.searched}
        return [(cell, runs[recipe]) for cell in cells if (recipe := space.recipe(cell)) in runs]

    def cell_mean(self, value: Callable[[Run], float], **where: Any) -> float | None:
        values = [value(run) for cell, run in self.cells if where.items() <= cell.items()]
        return mean(values) if values else None

    def answers(self) -> list[str]:
        """Return a sentence for each target."""
        return [self._answer(result) for result in self.result.results]

    def _answer(self, result: TargetResult) -> str:
        if result.recommended is None:
            state = "found no winner" if self.result.finished else "has no winner yet"
            return f"For {result.target}, the search {state}."
        advice = "use" if result.verdict == GAIN_SHOWN else "the search's best is"
        text = f"For {result.target}, {advice} {result.recipe}"
        if result.held_out is None:
            return f"{text}. Its score of {result.recommended_score:.3f} is not held out."
        text += f". The fold winners score {result.held_out:.3f} on held-out items"
        if result.interval is None:
            return f"{text}."
        rivals = " / ".join(dict.fromkeys(result.fold_baselines))
        return (
            f"{text}, {result.gain:+.3f} against {rivals} "
            f"(95% interval {span(result.interval)}): {result.verdict}."
        )

    def remarks(self) -> list[str]:
        state = [] if self.result.finished else ["The study has not finished, so all may change."]
        failed = [f"{name} failed: {reason}" for name, reason in self.result.failed.items()]
        return [*state, *failed, *self.result.notes]


def span(interval: tuple[float, float]) -> str:
    return f"{interval[0]:+.3f} to {interval[1]:+.3f}"
