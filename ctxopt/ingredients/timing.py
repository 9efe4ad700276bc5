"""Measures how long a table takes to make on this machine, as busy as it is now."""

import time
from contextlib import suppress
from statistics import mean

from ctxopt.errors import TrainingError
from ctxopt.ingredients.corpora import Corpora
from ctxopt.ingredients.ingredient import Ingredient
from ctxopt.progress import Progress, no_progress, run_tasks


class _TimedEnough(Exception):
    """Ends a build that is run only to be timed."""


def build_seconds(
    ingredient: Ingredient, corpora: Corpora, timed_seconds: float, workers: int = 1
) -> float:
    """Time the first moments of so many builds at once, and scale them up to a whole one."""
    ingredient.prepare(corpora)

    def time_one(_: Progress) -> float:
        started = time.perf_counter()
        times: list[float] = []
        shares: list[float] = []

        def note(message: str, share: float) -> None:
            times.append(time.perf_counter())
            shares.append(share)
            if times[-1] - times[0] > timed_seconds:
                raise _TimedEnough

        with suppress(_TimedEnough, TrainingError):
            ingredient.build(corpora, note)
        if len(times) < 2 or shares[-1] <= shares[0]:
            return time.perf_counter() - started
        setting_up = times[0] - started
        return setting_up + (times[-1] - times[0]) / (shares[-1] - shares[0])

    return mean(run_tasks([time_one] * workers, workers, no_progress, "timings"))
