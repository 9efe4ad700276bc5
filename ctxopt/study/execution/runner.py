"""One `study run`: checks the inputs, starts a pool of workers, and reports until they stop."""

import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from ctxopt.errors import CtxoptError
from ctxopt.progress import Progress, duration_text
from ctxopt.study.budget import Budget
from ctxopt.study.estimate import default_workers
from ctxopt.study.execution.deadline import is_spent
from ctxopt.study.execution.pools import DaskPool, LocalPool, WorkerPool
from ctxopt.study.execution.progress_line import scores_line, trainings_line
from ctxopt.study.execution.worker import Job
from ctxopt.study.inputs import InputCheck, Inputs
from ctxopt.study.stages import Stages
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.study.storage.stored_study import StoredStudy

POLL_SECONDS = 0.5
_STORE_SPENT_SECONDS = 2
_RESTARTS = 12  # of killed workers, whose share of a budget would be lost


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
    stages, budget = Stages(stored), stored.budget()
    if stages.advance() is None or options.max_trials == 0:
        return
    faults = []
    if not is_spent(budget, stored):
        faults = _run_workers(stored, budget, url, options, progress, on_new_trials)
    stored.check_still_there()
    if budget.is_limited:
        stored.write_spent(budget.spent())
    # A worker that was killed just after a trial has not stored what follows from it.
    if stages.advance() is None:
        return
    # Workers read what was spent from the storage, and so their clocks lag a little, never lead.
    if is_spent(budget, stored):
        stages.end_early()
    elif faults:
        raise CtxoptError(f"{faults[0]} Finished trials are kept: resume with `ctxopt study run`.")


def _run_workers(
    stored: StoredStudy,
    budget: Budget,
    url: str,
    options: RunOptions,
    progress: Progress,
    on_new_trials: Callable[[Snapshot], None],
) -> list[str]:
    """Run a pool of workers to its end, and return what went wrong with any of them."""
    check = Inputs.of_study(stored.definition, options.checks, progress).check()
    job = Job(url, stored.name, options.runner_id, timeout=options.timeout, checks=[check])
    pool: WorkerPool
    if options.dask:
        pool = DaskPool(options.dask)
    else:
        restarts = _RESTARTS if budget.is_limited else 0
        pool = LocalPool(default_workers(stored.definition.settings.training), restarts)
    jobs = _share_out(job, options.workers or pool.capacity, options.max_trials)
    try:
        pool.start(jobs)
        _watch(stored, budget, pool, len(jobs), progress, on_new_trials)
    finally:
        faults = pool.stop()
    return faults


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
    budget: Budget,
    pool: WorkerPool,
    workers: int,
    progress: Progress,
    on_new_trials: Callable[[Snapshot], None],
) -> None:
    """Report on the workers until they stop, or the budget is spent."""
    seen, stored_at = -1, 0.0
    while pool.is_working():
        with stored.deletion_as_error():
            snapshot = stored.snapshot()
            if budget.is_limited and budget.spent() > stored_at + _STORE_SPENT_SECONDS:
                stored_at = budget.spent()
                stored.write_spent(stored_at)
        if is_spent(budget, stored, share=1):  # and a worker has not stopped by itself
            return
        if budget.is_limited:
            left = duration_text(max(budget.left(), 0))
            progress(f"{left} left: {scores_line(snapshot)}", budget.spent() / budget.seconds)
        if len(snapshot.trials) != seen:
            seen = len(snapshot.trials)
            if not budget.is_limited:
                progress(*trainings_line(snapshot, workers))
            on_new_trials(snapshot)
        time.sleep(POLL_SECONDS)
