"""What the reruns of both papers share: a study that resumes, estimates, and Markdown tables."""

import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import chdir
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from timing import CTXOPT

import ctxopt
from ctxopt.api.printing import summarise_study
from ctxopt.evaluation.benchmark import Numbers
from ctxopt.evaluation.bootstrap import difference_interval, resampled_scores
from ctxopt.evaluation.target import Target
from ctxopt.reporting.summary import Summary
from ctxopt.study.procedures import HeldOutScorer, one_each
from ctxopt.study.storage.trial_result import TrialResult

SEED = 1


@dataclass(frozen=True)
class Estimate:
    """A score with its resamples. Those of one target are paired, and so can be subtracted."""

    value: float
    resampled: Numbers

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.resampled - other.resampled)

    @property
    def interval(self) -> tuple[float, float]:
        return difference_interval(self.resampled, np.zeros(1))

    def as_score(self) -> str:
        """Return the value, and half the width of its 95% interval."""
        low, high = self.interval
        return signs(f"{self.value:.3f} ±{(high - low) / 2:.2f}")

    def as_difference(self) -> str:
        """Return the value with its sign, and its 95% interval."""
        low, high = self.interval
        return signs(f"{self.value:+.3f} ({low:+.3f} to {high:+.3f})")


def mean_of(estimates: Iterable[Estimate]) -> Estimate:
    values, resampled = zip(*((each.value, each.resampled) for each in estimates), strict=True)
    return Estimate(float(np.mean(values)), np.mean(resampled, axis=0))


class Estimator:
    """Estimates the scores of a study's trials on one of its targets."""

    def __init__(self, target: Target) -> None:
        self.target = target
        ((split, subset),) = target.parts
        self._whole = Target.of(target.name, split.all_held_out(), subset)
        self.on_all_items = cache(self._on_all_items)

    def _on_all_items(self, trial: TrialResult) -> Estimate:
        return _estimate(self._whole, [trial])

    def held_out(self, by_fold: Sequence[TrialResult]) -> Estimate:
        """Return the mean score of each fold's choice on that fold's held-out half."""
        return _estimate(self.target, by_fold)


def _estimate(target: Target, by_fold: Sequence[TrialResult]) -> Estimate:
    value = HeldOutScorer(target, SEED).score(one_each(by_fold))
    if value is None:
        sys.exit(f"{by_fold[0].configuration.text} has no score on {target.name}. Use more text.")
    outcomes = [[trial.outcomes] for trial in by_fold]
    return Estimate(value, resampled_scores(target, outcomes, SEED))


def run_study(workspace: Path, name: str, flags: Sequence[str]) -> Summary:
    """Create and run a study, unless the workspace has it. One that is unfinished is resumed."""
    workspace.mkdir(parents=True, exist_ok=True)
    with chdir(workspace):
        if name not in ctxopt.list_studies():
            create = [*CTXOPT, "study", "create", f"--name={name}", "--no-run", *flags]
            subprocess.run(create, check=True, stdout=sys.stderr)
        if not summarise_study(name, None).result.finished:
            subprocess.run([*CTXOPT, "study", "run", name], check=True, stdout=sys.stderr)
        return summarise_study(name, None)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n## {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(row)} |", flush=True)


def signs(figures: str) -> str:
    """Return figures with minus signs for their hyphens."""
    return figures.replace("-", "−")
