"""One `study run`: checks the inputs, starts a pool of workers, and reports until they stop."""

import math
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from statistics import mean

from ctxopt.errors import CtxoptError
from ctxopt.progress import Progress, duration_text
from ctxopt.study.baselines import baselines_to_train, reseeds_to_train
from ctxopt.study.estimate import default_workers, expected_trials
from ctxopt.study.execution.pools import DaskPool, LocalPool, WorkerPool
from ctxopt.study.execution.worker import Job
from ctxopt.study.inputs import InputCheck, Inputs
from ctxopt.study.stages import Stages
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.study.storage.stored_study import StoredStudy

POLL_SECONDS = 0.5
_RECENT_TRIALS = 10  # whose times predict the rest


@dataclass(frozen=True)
class RunOptions:
    """The options of one run. `runner_id` marks the trials that its workers run."""

    workers: int | None = None
    max_trials: int | None = None
    timeout: float | None = None
    dask: str | None = None
    checks: Sequence[InputCheck] = ()  # of the inputs, if the study has just been created
    runner_id: str = field(default_factory=lambda: uuid.uuid4().hex)


def run_study(
    stored: StoredStudy,
    url: str,
    options: RunOptions,
    progress: Progress,
    on_new_trials: Callable[[Snapshot], None],
) -> None:
    """Run a study until it has finished, or a limit of `options` is reached."""
    stages = Stages(stored)
    if stages.advance() is None or options.max_trials == 0:
        return
    check = Inputs.of_study(stored.definition, options.checks, progress).check()
    job = Job(url, stored.name, options.runner_id, timeout=options.timeout, checks=[check])
    pool: WorkerPool
    if options.dask:
        pool = DaskPool(options.dask)
    else:
        pool = LocalPool(default_workers(stored.definition.settings.training))
    jobs = _share_out(job, options.workers or pool.capacity, options.max_trials)
    try:
        pool.start(jobs)
        _watch(stored, pool, len(jobs), progress, on_new_trials)
    finally:
        faults = pool.stop()
    stored.check_still_there()
    # A worker that was killed just after a trial has not stored what follows from it.
    if stages.advance() is not None and faults:
        raise CtxoptError(f"{faults[0]} Finished trials are kept: resume with `ctxopt study run`.")


def _share_out(job: Job, workers: int, max_trials: int | None) -> list[Job]:
    """Return a job for each worker. Between them they run at most `max_trials` trials."""
    workers = max(workers, 1)
    if max_trials is None:
        return [job] * workers
    share, extra = divmod(max_trials, workers)
    quotas = [share + 1] * extra + [share] * (workers - extra)
    return [replace(job, max_trials=quota) for quota in quotas if quota]


def _watch(
    stored: StoredStudy,
    pool: WorkerPool,
    workers: int,
    progress: Progress,
    on_new_trials: Callable[[Snapshot], None],
) -> None:
    seen = -1
    while pool.is_working():
        with stored.deletion_as_error():
            snapshot = stored.snapshot()
        if len(snapshot.trials) != seen:
            seen = len(snapshot.trials)
            progress(*_progress_line(snapshot, workers))
            on_new_trials(snapshot)
        time.sleep(POLL_SECONDS)


def _progress_line(snapshot: Snapshot, workers: int) -> tuple[str, float]:
    """Return a line with the time left, and the share of the study that is done."""
    done, left = snapshot.trainings, _trainings_left(snapshot)
    line = f"{len(done)} trainings done"
    if done:
        recent = sorted(done, key=lambda trial: trial.ended)[-_RECENT_TRIALS:]
        seconds = math.ceil(left / workers) * mean(trial.measurement.seconds for trial in recent)
        line += f", about {left} to go in {duration_text(seconds)}"
    return line, len(done) / max(len(done) + left, 1)


def _trainings_left(snapshot: Snapshot) -> int:
    """Return the trainings that are known to be needed, or the plan's guess if that is more."""
    listed = [*baselines_to_train(snapshot), *reseeds_to_train(snapshot)]
    known = sum(configuration not in snapshot.trained for configuration in listed)
    proposed = max(search.waiting_for for search in snapshot.searches)
    if not proposed:
        return known
    return max(known + proposed, expected_trials(snapshot.definition) - len(snapshot.trainings))
