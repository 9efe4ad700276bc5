"""Estimates a study's trials, time, memory and disk. The length of a search is a guess."""

import math
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import mean

import psutil
from joblib import cpu_count

from ctxopt.contexts.spec import Bags
from ctxopt.contexts.stream import Stream
from ctxopt.contexts.table import MOST_COPIED_PAIRS
from ctxopt.corpus.cache import cache_folder
from ctxopt.errors import CtxoptError, TrainingError
from ctxopt.study.blueprint import Blueprint
from ctxopt.study.course import Course
from ctxopt.study.materials import Materials
from ctxopt.study.spaces import space_of
from ctxopt.training.settings import Training
from ctxopt.training.trainer import train

PROCESS_BYTES = 200 * 2**20 + 8 * MOST_COPIED_PAIRS
_TRIAL_BYTES, _ITEM_BYTES = 30_000, 6
_ALL_ARCS_BYTES = 16  # for each token: two pairs of two 32-bit ids


@dataclass(frozen=True)
class Forecast:
    trials: int
    seconds: float
    workers: int
    worker_bytes: int
    disk_bytes: int

    def __str__(self) -> str:
        return (
            f"about {self.trials:,} trainings in {duration(self.seconds)} on {self.workers} "
            f"worker{'s' * (self.workers > 1)}, with {size(self.worker_bytes)} of memory each, "
            f"and {size(self.disk_bytes)} more on disk"
        )


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def size(count: float) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{math.ceil(count / 1e6)} MB"


def default_workers(training: Training) -> int:
    return max(1, int(cpu_count()) // training.threads)


def expected_trials(blueprint: Blueprint) -> int:
    settings, space = blueprint.settings, space_of(blueprint)
    searches, bags = sum(len(t.folds) for t in blueprint.targets), len(blueprint.bag_pairs)
    pool = min(bags, max(settings.search.min_pool, bags // 2))
    cells = math.prod(map(len, space.axes.values()))
    if settings.sampler_name == "grid":
        combinations = product(*space.axes.values())
        count = len({space.recipe(dict(zip(space.axes, c, strict=True))) for c in combinations})
    else:
        each = {"beam": 3 * pool, "persistent": 4 * pool, "greedy": 2 * pool, "exhaustive": 2**pool}
        if settings.sampler_name in each:
            count = bags + searches * each[settings.sampler_name]
        elif settings.sampler_name == "guided":
            count = min(settings.search.trials, bags) + 3 * searches
        else:
            count = searches * settings.search.trials
    baselines = sum(map(len, blueprint.baselines.values()))
    return min(count, cells) + baselines + 2 * searches * settings.evaluation.reseeds


def forecast_study(blueprint: Blueprint, materials: Materials, workers: int | None) -> Forecast:
    """With `workers`, which may be 0 for the default, it must fit this machine's memory."""
    settings, source = blueprint.settings, materials.source
    if settings.space == "bags":
        typical = source.stream(Bags(dict.fromkeys(list(blueprint.bag_pairs)[::2], 1.0)))
        contexts = max(len(source.bag_table.context_counts) * 3 // 2, 4 * blueprint.words)
    else:
        sizes = settings.grid["size"]
        typical = source.stream(settings.contexts.spec(f"window:size={round(mean(sizes))}"))
        contexts = blueprint.words
    dim = max(settings.grid.get("dim", [settings.training.dim]))
    worker_bytes = PROCESS_BYTES + 4 * (dim + 16) * (blueprint.words + contexts)
    trials = expected_trials(blueprint)
    items = sum(len(yardstick.classes) for yardstick in blueprint.yardsticks)
    disk_bytes = trials * (_TRIAL_BYTES + _ITEM_BYTES * items)
    disk_bytes += _ALL_ARCS_BYTES * blueprint.tokens * ("deps-all" in blueprint.baselines)

    memory = psutil.virtual_memory().available
    here, workers = workers is not None, workers or default_workers(settings.training)
    if here and workers * worker_bytes > memory:
        advice = f"Use --workers {memory // worker_bytes}" if worker_bytes < memory else "Lower dim"
        raise CtxoptError(
            f"This study needs {size(workers * worker_bytes)} of memory, and {size(memory)} is "
            f"free. {advice}, or raise training.min_count."
        )
    for folder in (cache_folder(), Path.cwd()):
        if disk_bytes > (free := shutil.disk_usage(folder).free):
            raise CtxoptError(
                f"This study needs {size(disk_bytes)} on disk, and {folder} has {size(free)} free."
            )
    seconds = _training_seconds(typical, settings.training) if worker_bytes < memory else math.nan
    return Forecast(trials, trials * seconds / workers, workers, worker_bytes, disk_bytes)


def describe_plan(blueprint: Blueprint, forecast: Forecast) -> list[str]:
    settings = blueprint.settings
    axes = space_of(blueprint).axes
    scheme = f", scheme {settings.contexts.scheme}" if settings.space == "bags" else ""
    covered = [
        f"{name} ({len(stick.items(subset))} of {stick.subsets[subset].sum()} items covered)"
        for name, stick, subset in blueprint.targets
    ]
    return [
        f"Study      {settings.name}",
        f"Corpus     {blueprint.tokens:,} tokens, {blueprint.words:,} words pass the cut{scheme}",
        f"Search     {settings.sampler_name} over {', '.join(axes)}",
        f"Targets    {', '.join(covered)}",
        f"Baselines  {', '.join(blueprint.baselines) or 'none'}",
        f"Expect     {forecast}",
        *(f"Note       {note}" for note in blueprint.notes),
    ]


class _TimedEnough(Exception):
    pass


def _training_seconds(stream: Stream, training: Training) -> float:
    """Time the first moments of a training, and scale them up to all of it."""
    marks = [(time.perf_counter(), 0.0)]

    def note(message: str, share: float) -> None:
        marks.append((time.perf_counter(), share))
        if marks[-1][0] - marks[1][0] > 0.3:
            raise _TimedEnough

    with suppress(_TimedEnough, TrainingError):
        train(stream, training, note)
    (start, first), (end, last) = marks[len(marks) > 2], marks[-1]
    return start - marks[0][0] + (end - start) / max(last - first, 1e-9)


def progress_line(course: Course, workers: int) -> tuple[str, float]:
    """Return a line with the time left, and the share of the study that is done."""
    blueprint = course.record.blueprint
    runs = [run for run in course.record.runs() if not run.reused]
    needed = len({recipe for fold in course.folds() for recipe in fold.needed})
    if needed:
        later = sum(map(len, blueprint.baselines.values()))
        # A beam's next level is about as wide as this one.
        growth = 2 if blueprint.settings.sampler_name in ("beam", "persistent") else 1
        left = max(growth * needed + later, expected_trials(blueprint) - len(runs))
    else:
        stage = course.current_stage()
        left = sum(len(p.needed) for p in stage.sampler.plans(stage.study).values()) if stage else 0
    line = f"{len(runs)} trainings done"
    if runs:
        recent = mean(run.seconds for run in runs[-10:])
        line += f", about {left} to go in {duration(math.ceil(left / workers) * recent)}"
    return line, len(runs) / max(len(runs) + left, 1)
