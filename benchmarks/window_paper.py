"""Reruns the grid of Lison and Kutuzov 2017, and prints its tables with the paper's in brackets."""

import os
from pathlib import Path
from typing import Any

import typer
from reruns import Estimate, Estimator, mean_of, print_table, run_study, signs

from ctxopt.reporting.formats import cell_text
from ctxopt.reporting.summary import Summary

COLUMNS = ("SimLex-999", "semantic analogies")
# The paper's Tables 2 to 4: for each column, OpenSubtitles and then Gigaword.
PAPER = {
    ("position", "left"): ("0.40, 0.43", "0.35, 0.64"),
    ("position", "right"): ("0.43, 0.44", "0.35, 0.65"),
    ("position", "symmetric"): ("0.43, 0.45", "0.45, 0.68"),
    ("cross", "no"): ("0.44", "0.34"),
    ("cross", "yes"): ("0.40", "0.43"),
    ("stop", "keep"): ("0.41, 0.44", "0.34, 0.64"),
    ("stop", "remove"): ("0.42, 0.44", "0.43, 0.68"),
}
# A parameter, and two of its values whose means the paper's findings set against each other.
CONTRASTS = [
    ("size", 10, 2),
    ("position", "right", "left"),
    ("position", "symmetric", "left"),
    ("position", "symmetric", "right"),
    ("cross", "yes", "no"),
    ("weighting", "sqrt", "linear"),
    ("stop", "remove", "keep"),
]


class Grid:
    """The cells of a finished study of windows."""

    def __init__(self, summary: Summary) -> None:
        self._cells = summary.cells
        self._estimators = [Estimator(target) for target in summary.definition.targets]

    def means(self, axis: str, value: Any) -> list[Estimate]:
        """Return, for each target, the mean score of the cells with this value."""
        trials = [trial for cell, trial in self._cells if cell[axis] == value]
        return [mean_of(map(each.on_all_items, trials)) for each in self._estimators]


def print_means(summary: Summary, grid: Grid) -> None:
    rows = []
    for axis, values in summary.definition.space.choices.items():
        for value in values:
            cells = [mean.as_score() for mean in grid.means(axis, value)]
            for column, papers in enumerate(PAPER.get((axis, value), ())):
                cells[column] += f" [{papers}]"
            rows.append([axis, str(value), *cells])
    print_table("Means by parameter (Tables 2 to 4)", ["parameter", "value", *COLUMNS], rows)


def print_contrasts(summary: Summary, grid: Grid) -> None:
    rows = []
    for axis, first, second in CONTRASTS:
        by_target = zip(grid.means(axis, first), grid.means(axis, second), strict=True)
        differences = [(a - b).as_difference() for a, b in by_target]
        pairs = [
            summary.cell_mean(lambda trial: trial.measurement.updates, **{axis: value})
            for value in (first, second)
        ]
        rows.append([axis, f"{first} less {second}", *differences, f"{pairs[0] / pairs[1]:.2f}"])
    header = ["parameter", "values", *COLUMNS, "ratio of pairs trained"]
    print_table("Differences", header, rows)


def print_gains(summary: Summary) -> None:
    rows = []
    for column, result in zip(COLUMNS, summary.result.results, strict=True):
        low, high = result.interval
        gain = signs(f"{result.gain:+.3f} ({low:+.3f} to {high:+.3f})")
        best = f"`{result.search_best}`"
        scored = f"{result.scored:,} of {result.total:,}"
        rows.append([column, scored, best, cell_text(result.held_out), gain])
    header = ["target", "items", "best cell", "held out", "gain over `window:size=5`"]
    print_table("The best cells", header, rows)


def main(corpus: str, simlex: Path, analogies: Path, workspace: Path = Path("reruns")) -> None:
    flags = [f"--corpus={os.path.abspath(corpus)}", "--space=windows", "--unit=lemma_pos"]
    flags += [f"--benchmark={path.absolute()}" for path in (simlex, analogies)]
    summary = run_study(workspace, "window-paper", [*flags, "--target=all,semantic"])
    print(f"{summary.result.trainings} trainings in {summary.result.training_seconds:.0f} s")
    grid = Grid(summary)
    print_means(summary, grid)
    print_contrasts(summary, grid)
    print_gains(summary)


if __name__ == "__main__":
    typer.run(main)
