"""One `study run`: checks the inputs, starts a pool of workers, and reports until they stop."""

import time
import uuid
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from typing import Protocol

from ctxopt.errors import CtxoptError
from ctxopt.interrupts import uninterrupted
from ctxopt.progress import Progress, duration_text
from ctxopt.study.estimate import default_workers
from ctxopt.study.execution.abandoned import (
    fail_dead_trials,
    release_abandoned_trials,
    waits_for_a_lease,
)
from ctxopt.study.execution.clock import RunClock
from ctxopt.study.execution.deadline import is_spent
from ctxopt.study.execution.pools import DaskPool, LocalPool, WorkerPool
from ctxopt.study.execution.progress_line import scores_line, trainings_line
from ctxopt.study.execution.worker import Job
from ctxopt.study.inputs import InputCheck, Inputs
from ctxopt.study.stages import Stages
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.study.storage.stored_study import StoredStudy
from ctxopt.user_code.given import for_workers

POLL_SECONDS = 0.5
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


class Follower(Protocol):
    """What logs a run while it goes on, and has more to do when it has ended."""

    def follow(self, snapshot: Snapshot) -> None:
        """Take note of the study as it is now, and return at once."""

    def ending_seconds(self) -> float:
        """Return how long the run would still take if its workers stopped now."""


def run_study(
    stored: StoredStudy, url: str, options: RunOptions, progress: Progress, follower: Follower
) -> None:
    """Run a study until it has finished, or a limit of `options` is reached."""
    with nullcontext() if stored.has_result() else stored.running(options.runner_id):
        _run_stages(stored, url, options, progress, follower)


def _run_stages(
    stored: StoredStudy, url: str, options: RunOptions, progress: Progress, follower: Follower
) -> None:
    release_abandoned_trials(stored)
    stages = Stages(stored)
    if stages.advance() is not None and options.max_trials != 0:
        clock = RunClock(stored)
        faults = _Run(stored, options, clock, progress, follower).run_workers(url)
        # A worker that was killed just after a trial has not stored what follows from it.
        if stages.advance() is not None:
            # Workers read what was spent from the storage, so their clocks lag, and never lead.
            if is_spent(clock.budget, stored):
                stages.end_early()
            elif faults:
                advice = "Finished trials are kept: resume with `ctxopt study run`."
                if stored.definition.settings.given_functions:
                    advice = (
                        "Finished trials are kept, and `Study.run` resumes the study. "
                        "An edited function needs a new study."
                    )
                raise CtxoptError(f"{faults[0]} {advice}")
    release_abandoned_trials(stored)  # the study may have finished without them


@dataclass(frozen=True)
class _Run:
    """The parent's part in a run."""

    stored: StoredStudy
    options: RunOptions
    clock: RunClock
    progress: Progress
    follower: Follower

    def run_workers(self, url: str) -> list[str]:
        """Run a pool of workers to its end, and return what went wrong with any of them."""
        if is_spent(self.clock.budget, self.stored):
            return []
        definition, options = self.stored.definition, self.options
        functions = for_workers(definition.settings.given_functions, self.stored.name)
        check = Inputs.of_study(definition, options.checks, self.progress).check()
        job = Job(url, self.stored.name, options.runner_id, timeout=options.timeout, checks=[check])
        job = replace(job, functions=functions)
        pool: WorkerPool
        if options.dask:
            pool = DaskPool(options.dask)
        else:
            restarts = _RESTARTS if self.clock.budget.is_limited else 0
            pool = LocalPool(default_workers(definition.settings.training), restarts)
        jobs = _share_out(job, options.workers or pool.capacity, options.max_trials)
        try:
            pool.start(jobs)
            self._watch(pool, len(jobs))
        except BaseException:
            with suppress(Exception):  # the storage may be what failed
                self._stop(pool)
            raise
        return self._stop(pool)

    def _watch(self, pool: WorkerPool, workers: int) -> None:
        """Report on the workers until they stop, or the budget is spent."""
        budget, seen = self.clock.budget, -1
        while True:
            is_working = pool.is_working()
            with self.stored.deletion_as_error():
                self.stored.check_still_there()
                fail_dead_trials(self.stored)
                if not is_working:
                    return
                snapshot = self.stored.snapshot()
                if budget.is_limited:
                    self.clock.tick(
                        is_held_up=waits_for_a_lease(self.stored, self.options.runner_id),
                        ending_seconds=self.follower.ending_seconds(),
                    )
            if is_spent(budget, self.stored, share=1):  # and a worker has not stopped by itself
                return
            if budget.is_limited:
                spent = budget.spent()
                left = duration_text(max(budget.seconds - spent, 0))
                self.progress(f"{left} left: {scores_line(snapshot)}", spent / budget.seconds)
            elif len(snapshot.trials) != seen:
                seen = len(snapshot.trials)
                self.progress(*trainings_line(snapshot, workers))
            self.follower.follow(snapshot)
            time.sleep(POLL_SECONDS)

    def _stop(self, pool: WorkerPool) -> list[str]:
        """Stop the workers, and leave the study ready for another run. Return their faults."""
        with uninterrupted():
            faults = pool.stop()
            self.stored.check_still_there()
            release_abandoned_trials(self.stored)
            self.clock.store()
        return faults


def _share_out(job: Job, workers: int, max_trials: int | None) -> list[Job]:
    """Return a job for each worker. Between them they run at most `max_trials` trials."""
    workers = max(workers, 1)
    if max_trials is None:
        return [job] * workers
    share, extra = divmod(max_trials, workers)
    quotas = [share + 1] * extra + [share] * (workers - extra)
    return [replace(job, max_trials=quota) for quota in quotas if quota]
