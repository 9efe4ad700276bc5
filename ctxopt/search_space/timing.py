"""Measures how long a model takes to train on this machine, as busy as it is now."""

import time
from contextlib import suppress
from statistics import mean

from ctxopt.errors import TrainingError
from ctxopt.progress import Progress, no_progress, run_tasks
from ctxopt.search_space.configuration import Model
from ctxopt.search_space.models import ModelFactory
from ctxopt.training.trainer import train


class _TimedEnough(Exception):
    """Ends a training that is run only to be timed."""


def training_seconds(
    model: Model, models: ModelFactory, timed_seconds: float, workers: int = 1
) -> float:
    """Time the first moments of so many trainings at once, and scale them up to a whole one."""
    stream, settings = models.stream(model), model.training(models.settings.training)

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
            train(stream, settings, note)
        if len(times) < 2 or shares[-1] <= shares[0]:
            return time.perf_counter() - started
        setting_up = times[0] - started
        return setting_up + (times[-1] - times[0]) / (shares[-1] - shares[0])

    return mean(run_tasks([time_one] * workers, workers, no_progress, "timings"))
