"""Starts and stops workers: processes on this machine, or tasks on a Dask cluster."""

import json
import logging
import math
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, Protocol

from ctxopt.cache import cache_folder, folder_bytes
from ctxopt.errors import CtxoptError
from ctxopt.interrupts import uninterrupted
from ctxopt.progress import bytes_text
from ctxopt.study.execution.worker import STOPPING_SECONDS, Job, check_inputs, work
from ctxopt.study.inputs import InputCheck
from ctxopt.study.storage.attributes import to_json
from ctxopt.study.storage.connection import redact

_ONE_BLAS_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")

_log = logging.getLogger("ctxopt")


class WorkerPool(Protocol):
    """Somewhere to run workers."""

    capacity: int  # how many it runs unless the user says otherwise

    def start(self, jobs: Sequence[Job]) -> None:
        """Start a worker for each job."""

    def is_working(self) -> bool:
        """Return whether any worker is still running."""

    def stop(self) -> list[str]:
        """End the workers, and return what went wrong with any of them."""


class LocalPool:
    """Workers as child processes. Each runs `worker.main`.

    So many `restarts` times, a worker that is killed gets a successor, unless its job has limits.
    """

    def __init__(self, capacity: int, restarts: int = 0) -> None:
        self.capacity = capacity
        self._restarts = restarts
        self._restartable: dict[subprocess.Popen[bytes], Job] = {}
        self._processes: list[subprocess.Popen[bytes]] = []

    def start(self, jobs: Sequence[Job]) -> None:
        earlier = len(self._processes)
        for _ in jobs:
            with uninterrupted(), _ctrl_c_blocked():
                process = subprocess.Popen(
                    # -P: in a source checkout, the folder must not shadow the installed package.
                    [sys.executable, "-P", "-m", "ctxopt.study.execution.worker"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=_ONE_BLAS_THREAD | dict(os.environ),
                    bufsize=0,
                )
                self._processes.append(process)
        # A job with large functions fills the pipe, and waits for its worker's imports.
        for process, job in zip(self._processes[earlier:], jobs, strict=True):
            if job.max_trials is None and job.timeout is None:
                self._restartable[process] = job
            assert process.stdin
            with suppress(BrokenPipeError):  # it has died already, which `stop` reports
                process.stdin.write(json.dumps(to_json(job)).encode() + b"\n")

    def is_working(self) -> bool:
        running = [process for process in self._processes if process.poll() is None]
        killed = [each for each in self._restartable if (each.returncode or 0) < 0]
        successors = [self._restartable.pop(process) for process in killed][: self._restarts]
        self._restarts -= len(successors)
        self.start(successors)
        return bool(running or successors)

    def stop(self) -> list[str]:
        stopped_by_us = [process for process in self._processes if process.poll() is None]
        for process in self._processes:
            assert process.stdin
            process.terminate()  # one that is still in its imports ends at once
            process.stdin.close()
        deadline = time.monotonic() + STOPPING_SECONDS
        faults = []
        for process in self._processes:
            with process:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(max(deadline - time.monotonic(), 0))
                process.kill()
                assert process.stdout
                message = process.stdout.read().decode(errors="replace")
            if process.returncode and (message or process not in stopped_by_us):
                faults.append(message or _how_it_ended(process.returncode))
        return faults


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """Block Ctrl-C for a new process to inherit. In its imports it would print a traceback."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _how_it_ended(code: int) -> str:
    if code < 0:
        return f"A worker was ended by signal {-code}, perhaps for lack of memory."
    return f"A worker stopped with status {code}."


class DaskPool:
    """Workers as tasks on an existing Dask cluster.

    Dask starts a task again if its process dies. The lease frees the trial that it held, and a
    variable on the scheduler tells the task how many of its trials it has run.
    """

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client, Event
        except ImportError:
            raise CtxoptError("--dask needs Dask. Install ctxopt with its `dask` extra.") from None
        try:
            self._client = Client(address, set_as_default=False, timeout=10)
        except (OSError, ValueError) as error:
            message = f"Cannot reach the Dask scheduler {address}: {error}"
            raise CtxoptError(redact(message, address)) from None
        self.capacity: int = sum(self._client.nthreads().values())
        self._stop = Event(client=self._client)
        self._tasks: list[Any] = []
        self._deadline = math.inf

    def start(self, jobs: Sequence[Job]) -> None:
        from distributed import Variable

        if jobs[0].timeout is not None:
            self._deadline = time.monotonic() + jobs[0].timeout
        self._warn_of_memory_limit(jobs[0])
        checks = self._check_each_host(jobs[0])
        for job in jobs:
            counter = Variable(client=self._client)
            counter.set(0)
            arguments = replace(job, checks=checks), self._stop.name, counter.name
            self._tasks.append(self._client.submit(_run_task, *arguments, pure=False))

    def _warn_of_memory_limit(self, job: Job) -> None:
        keys = {key for check in job.checks for key in check.cache_entries}
        mapped = sum(folder_bytes(cache_folder() / key) for key in keys)
        limits = self._client.run(_memory_limit).values()
        lowest = min(filter(None, limits), default=math.inf)
        if 2 * mapped > lowest:
            _log.warning(
                "Dask kills a worker near %s of memory, and counts the corpus's %s of mapped files "
                "toward that. Start its workers with --memory-limit 0.",
                bytes_text(lowest),
                bytes_text(mapped),
            )

    def _check_each_host(self, job: Job) -> list[InputCheck]:
        """Have one process on each host check the inputs for all the workers there."""
        from distributed import CancelledError, KilledWorker

        host_of_address = self._client.run(socket.gethostname)
        address_of_host = {host: address for address, host in host_of_address.items()}
        checks = [
            self._client.submit(
                check_inputs, job, workers=[address], allow_other_workers=True, pure=False
            )
            for address in address_of_host.values()
        ]
        try:
            return [check.result() for check in checks]
        except (CancelledError, KilledWorker) as error:
            raise CtxoptError(f"Dask did not finish checking the inputs: {error}") from None

    def is_working(self) -> bool:
        if time.monotonic() >= self._deadline:  # a queued task would start a clock of its own
            self._deadline = math.inf
            self._stop.set()
        return not all(task.done() for task in self._tasks)

    def stop(self) -> list[str]:
        """Tell the tasks to end after their trial, since Dask cannot interrupt one."""
        faults = []
        if self._client.status != "running" or any(task.cancelled() for task in self._tasks):
            faults.append("The Dask scheduler was lost, or it cancelled the workers.")
        else:
            with suppress(OSError):
                self._stop.set()
            faults += [str(task.exception()) for task in self._tasks if task.status == "error"]
        self._client.close()
        return faults


def _memory_limit(dask_worker: Any) -> int | None:
    limit: int | None = dask_worker.memory_manager.memory_limit
    return limit


def _run_task(job: Job, stop_event: str, counter_name: str) -> None:
    from distributed import Event, Variable, get_worker

    worker, stop, counter = get_worker(), Event(stop_event), Variable(counter_name)
    task = worker.state.tasks[worker.get_current_task()]
    trials_run = counter.get()
    if job.max_trials is not None:
        job = replace(job, max_trials=job.max_trials - trials_run)

    def told_to_stop() -> bool:
        # Dask cancels the tasks of a client that was killed, but lets them run on.
        return task.state == "cancelled" or bool(stop.is_set())

    def count_trial() -> None:
        nonlocal trials_run
        trials_run += 1
        counter.set(trials_run)

    work(job, told_to_stop, count_trial)
