"""Runs a study's workers, and tells observers of each result."""

import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field

from ctxopt.corpus.store import Report
from ctxopt.errors import CtxoptError
from ctxopt.study.course import Course
from ctxopt.study.crews import DaskCluster, LocalCrew
from ctxopt.study.forecast import default_workers, progress_line
from ctxopt.study.materials import Materials
from ctxopt.study.worker import Job

POLL_SECONDS = 0.5


@dataclass(frozen=True)
class Shift:
    """One call of `study run`."""

    workers: int | None = None
    max_trials: int | None = None
    timeout: float | None = None
    dask: str | None = None
    runner: str = field(default_factory=lambda: uuid.uuid4().hex)


def run_shift(course: Course, shift: Shift, report: Report, observe: Callable[[], None]) -> None:
    if course.current_stage() is None or shift.max_trials == 0:
        return
    record, settings = course.record, course.record.blueprint.settings
    # Refuse changed files, and rebuild a lost cache, once rather than in every worker.
    Materials.open(settings, report, record.blueprint)
    cluster = DaskCluster(shift.dask) if shift.dask else None
    workers = shift.workers or (cluster.threads if cluster else default_workers(settings.training))
    workers = max(1, min(workers, shift.max_trials or workers))
    quotas = [shift.max_trials and len(range(n, shift.max_trials, workers)) for n in range(workers)]
    jobs = [Job(record.url, record.name, shift.runner, quota, shift.timeout) for quota in quotas]
    crew = cluster.start(jobs) if cluster else LocalCrew(jobs)
    try:
        seen = -1
        while crew.is_working():
            if (ended := len(record.runs())) != seen:
                seen = ended
                report(*progress_line(course, workers))
                observe()
            time.sleep(POLL_SECONDS)
    finally:
        faults = crew.stop()
    if faults and course.current_stage() is not None:
        raise CtxoptError(f"{faults[0]} Finished trials are kept: resume with `ctxopt study run`.")
