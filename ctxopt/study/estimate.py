"""Estimates a new study's trials, time, memory and disk, and refuses one that cannot fit."""

import math
import shutil
from dataclasses import dataclass
from pathlib import Path

import psutil
from joblib import cpu_count

from ctxopt.cache import cache_folder
from ctxopt.cache_cap import cap_bytes
from ctxopt.errors import CtxoptError
from ctxopt.ingredients.factory import ModelFactory
from ctxopt.ingredients.timing import build_seconds
from ctxopt.progress import bytes_text
from ctxopt.search_space.sampling import expected_search_trials
from ctxopt.study.baselines import baselines_to_train, fixed_baselines, reseeds_to_train
from ctxopt.study.definition import StudyDefinition
from ctxopt.study.memory import kept_model_bytes, parent_bytes, worker_memory
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.training.settings import Training

_STORED_TRIAL_BYTES, _STORED_ITEM_BYTES = 30_000, 6
_TIMED_SECONDS = 0.3
_BLEND_SECONDS = 0.5  # to score a blend, store it and log it


@dataclass(frozen=True)
class Estimate:
    """What a study is expected to take. The length of a search is a guess."""

    trials: int
    seconds: float
    workers: int
    peak_bytes: int  # of the largest process, mapped files included
    worker_bytes: int  # what each worker needs for itself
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


def trainings_left(snapshot: Snapshot) -> int:
    """Return the trainings that are known to be needed, or the plan's guess if that is more."""
    listed = [*baselines_to_train(snapshot), *reseeds_to_train(snapshot)]
    known = sum(configuration not in snapshot.trained for configuration in listed)
    proposed = max(search.waiting_for for search in snapshot.searches)
    if not proposed:
        return known
    return max(known + proposed, expected_trials(snapshot.definition) - len(snapshot.trainings))


def estimate_study(
    definition: StudyDefinition, models: ModelFactory, workers: int | None
) -> Estimate:
    """Estimate a study. With `workers` (0 is the default), it must fit this machine's memory."""
    training = definition.settings.training
    memory = worker_memory(definition, models)

    trials = expected_trials(definition)
    items = sum(len(split.classes) for split in definition.splits)
    disk_bytes = trials * (_STORED_TRIAL_BYTES + _STORED_ITEM_BYTES * items)
    baselines = [model for each in fixed_baselines(definition) for model in each.ingredients]
    disk_bytes += int(min(kept_model_bytes(definition, models), cap_bytes()))
    disk_bytes += sum(model.cost(models).new_disk_bytes for model in baselines)

    free_memory = psutil.virtual_memory().available
    runs_here = workers is not None
    workers = workers or default_workers(training)
    if runs_here:
        _check_memory(workers, memory.private_bytes, free_memory)
    _check_disk(disk_bytes)
    seconds = math.nan  # a study for a larger machine cannot be timed on this one
    if blends := definition.space.blends:
        seconds = sum(blends.planned_seconds.values()) + trials * _BLEND_SECONDS
    elif memory.private_bytes < free_memory:
        typical = definition.space.typical_configuration().ingredient
        seconds = trials * build_seconds(typical, models, _TIMED_SECONDS)
    return Estimate(
        trials=trials,
        seconds=seconds / workers,
        workers=workers,
        peak_bytes=max(memory.total_bytes, parent_bytes(definition, models)),
        worker_bytes=memory.private_bytes,
        disk_bytes=disk_bytes,
    )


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
