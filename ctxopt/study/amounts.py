"""What has a limit in the settings of a search and a study, and in a run's options."""

import math

import psutil

from ctxopt.errors import CtxoptError
from ctxopt.limits import Amounts, check_limits
from ctxopt.progress import bytes_text
from ctxopt.search_space.settings import SpaceSettings
from ctxopt.search_space.spaces import space_type
from ctxopt.study.baselines import named_baselines
from ctxopt.study.model_amounts import base_amounts, configuration_amounts, section_amounts
from ctxopt.study.settings import StudySettings

_IDLE_WORKER_BYTES = 100_000_000  # less than any worker takes before it has opened a corpus


def search_amounts(settings: SpaceSettings) -> Amounts:
    """Yield the amounts of a search and of its grid, whose cells are counted and not listed."""
    yield from section_amounts("search", dict(settings.search))
    yield "the number of search weights", len(settings.search.weights or ())
    for axis, values in settings.grid.items():
        yield "the number of values on an axis", len(values)
        for value in values:
            yield from section_amounts("training", {axis: value})
    space = space_type(settings)
    if settings.grid and space.sampler_in(settings) == "grid":
        axes = space(settings, {}).choices.values()
        yield "the number of cells in a grid", math.prod(map(len, axes))


def study_amounts(settings: StudySettings) -> Amounts:
    """Yield the amounts of a study. A list's length comes before any work on its entries."""
    evaluation = settings.evaluation
    yield from base_amounts(settings)
    yield from search_amounts(settings)
    yield from section_amounts("evaluation", dict(evaluation))
    yield "the number of targets", len(settings.targets)
    yield "the number of baselines", len(evaluation.baselines or ())
    yield "the number of baseline sizes", len(evaluation.baseline_sizes)
    for configurations in named_baselines(settings).values():
        for configuration in configurations:
            yield from configuration_amounts(configuration)


def check_changed_limits(settings: StudySettings, stored: StudySettings) -> None:
    """Refuse what is past a limit in the settings of training, unless a stored study has it too."""
    known = set(base_amounts(stored))
    check_limits(amount for amount in base_amounts(settings) if amount not in known)


def check_run_options(
    workers: int | None, max_trials: int | None, timeout: float | None, *, is_local: bool
) -> None:
    """Refuse options past their limits, and more local workers than could even start."""
    check_limits([("--workers", workers or 0), ("--max-trials", max_trials or 0)])
    if timeout is not None and math.isnan(timeout):
        raise CtxoptError("The timeout is a number of seconds, not NaN.")
    free = psutil.virtual_memory().available
    if is_local and workers and workers * _IDLE_WORKER_BYTES > free:
        raise CtxoptError(
            f"{workers} workers need over {bytes_text(workers * _IDLE_WORKER_BYTES)} of memory, "
            f"and {bytes_text(free)} is free. Lower --workers."
        )
