"""Estimates a new study's trials, time, memory and disk, and refuses one that cannot fit."""

import math
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from joblib import cpu_count

from ctxopt.cache import cache_folder
from ctxopt.contexts.pair_table import MAX_COPIED_PAIRS, PAIR_BYTES
from ctxopt.errors import CtxoptError, TrainingError
from ctxopt.progress import bytes_text
from ctxopt.search_space.configuration import Configuration, Model
from ctxopt.search_space.models import ModelFactory
from ctxopt.search_space.sampling import expected_search_trials
from ctxopt.study.baselines import fixed_baselines
from ctxopt.study.definition import StudyDefinition
from ctxopt.training.settings import Training
from ctxopt.training.trainer import train

_PROCESS_BYTES = 200 * 2**20 + PAIR_BYTES * MAX_COPIED_PAIRS
_ROW_OVERHEAD_FLOATS = 16  # a row's padding, and the tables that have an entry for it
_STORED_TRIAL_BYTES, _STORED_ITEM_BYTES = 30_000, 6
_TIMED_SECONDS = 0.3


@dataclass(frozen=True)
class Estimate:
    """What a study is expected to take. The length of a search is a guess."""

    trials: int
    seconds: float
    workers: int
    worker_bytes: int
    disk_bytes: int


def default_workers(training: Training) -> int:
    """Return how many workers this machine's cores can run at once."""
    return max(1, int(cpu_count()) // training.threads)


def expected_trials(definition: StudyDefinition) -> int:
    """Return roughly how many trainings a whole study takes."""
    searches = len(definition.search_names)
    baselines = len(fixed_baselines(definition))
    reseeds = 2 * searches * definition.settings.evaluation.reseeds
    return expected_search_trials(definition.space, searches) + baselines + reseeds


def estimate_study(
    definition: StudyDefinition, models: ModelFactory, workers: int | None
) -> Estimate:
    """Estimate a study. With `workers` (0 is the default), it must fit this machine's memory."""
    training = definition.settings.training
    baselines = [configuration.model for configuration in fixed_baselines(definition)]
    largest = [definition.space.largest_configuration().model, *baselines]
    worker_bytes = _PROCESS_BYTES + max(_matrix_bytes(m, models, training) for m in largest)

    trials = expected_trials(definition)
    items = sum(len(split.classes) for split in definition.splits)
    disk_bytes = trials * (_STORED_TRIAL_BYTES + _STORED_ITEM_BYTES * items)
    disk_bytes += sum(models.size(model).disk_bytes for model in baselines)

    free_memory = psutil.virtual_memory().available
    runs_here = workers is not None
    workers = workers or default_workers(training)
    if runs_here:
        _check_memory(workers, worker_bytes, free_memory)
    _check_disk(disk_bytes)
    seconds = math.nan  # a study for a larger machine cannot be timed on this one
    if worker_bytes < free_memory:
        seconds = _training_seconds(definition.space.typical_configuration(), models, training)
    return Estimate(trials, trials * seconds / workers, workers, worker_bytes, disk_bytes)


def _matrix_bytes(model: Model, models: ModelFactory, base: Training) -> int:
    rows = len(models.source(model).words) + models.size(model).contexts
    return 4 * (model.training(base).dim + _ROW_OVERHEAD_FLOATS) * rows


def _check_memory(workers: int, worker_bytes: int, free: int) -> None:
    if workers * worker_bytes > free:
        advice = f"Use --workers {free // worker_bytes}" if worker_bytes < free else "Lower dim"
        raise CtxoptError(
            f"This study needs {bytes_text(workers * worker_bytes)} of memory, and "
            f"{bytes_text(free)} is free. {advice}, or raise training.min_count."
        )


def _check_disk(needed: int) -> None:
    for folder in (cache_folder(), Path.cwd()):
        free = shutil.disk_usage(folder).free
        if needed > free:
            raise CtxoptError(
                f"This study needs {bytes_text(needed)} on disk, and {folder} has "
                f"{bytes_text(free)} free."
            )


class _TimedEnough(Exception):
    """Ends a training that is run only to be timed."""


def _training_seconds(configuration: Configuration, models: ModelFactory, base: Training) -> float:
    """Time the first moments of a training, and scale them up to all of it."""
    stream = models.stream(configuration.model)
    started = time.perf_counter()
    times: list[float] = []
    shares: list[float] = []

    def note(message: str, share: float) -> None:
        times.append(time.perf_counter())
        shares.append(share)
        if times[-1] - times[0] > _TIMED_SECONDS:
            raise _TimedEnough

    with suppress(_TimedEnough, TrainingError):
        train(stream, configuration.model.training(base), note)
    if len(times) < 2 or shares[-1] <= shares[0]:
        return time.perf_counter() - started
    setting_up = times[0] - started
    return setting_up + (times[-1] - times[0]) / (shares[-1] - shares[0])
