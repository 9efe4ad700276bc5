"""Starts and stops workers: processes on this machine, or tasks on a Dask cluster."""

import json
import math
import os
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Protocol

from ctxopt.errors import CtxoptError
from ctxopt.study.execution.worker import Job, check_inputs, work
from ctxopt.study.inputs import InputCheck
from ctxopt.study.storage.attributes import to_json
from ctxopt.study.storage.connection import redact

_ONE_BLAS_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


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
    """Workers as child processes. Each runs `worker.main`."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._processes: list[subprocess.Popen[bytes]] = []

    def start(self, jobs: Sequence[Job]) -> None:
        for job in jobs:
            process = subprocess.Popen(
                # -P: in a source checkout, the folder must not shadow the installed package.
                [sys.executable, "-P", "-m", "ctxopt.study.execution.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=_ONE_BLAS_THREAD | dict(os.environ),
                bufsize=0,
            )
            self._processes.append(process)
            assert process.stdin
            process.stdin.write(json.dumps(to_json(job)).encode() + b"\n")

    def is_working(self) -> bool:
        return any(process.poll() is None for process in self._processes)

    def stop(self) -> list[str]:
        for process in self._processes:
            assert process.stdin
            process.stdin.close()  # which a worker takes as the order to stop
        faults = []
        for process in self._processes:
            with process:
                assert process.stdout
                message = process.stdout.read().decode(errors="replace")
            if process.returncode:
                faults.append(message or _how_it_ended(process.returncode))
        return faults


def _how_it_ended(code: int) -> str:
    if code < 0:
        return f"A worker was ended by signal {-code}, perhaps for lack of memory."
    return f"A worker stopped with status {code}."


class DaskPool:
    """Workers as tasks on an existing Dask cluster.

    Dask starts a task again if its process dies. The lease frees the trial that it held.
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
        checks = self._check_each_host(jobs[0])
        if jobs[0].timeout is not None:
            self._deadline = time.monotonic() + jobs[0].timeout
        for job in jobs:
            checked = replace(job, checks=checks)
            self._tasks.append(self._client.submit(_run_task, checked, self._stop.name, pure=False))

    def _check_each_host(self, job: Job) -> list[InputCheck]:
        """Have one process on each host check the inputs for all the workers there."""
        host_of_address = self._client.run(socket.gethostname)
        address_of_host = {host: address for address, host in host_of_address.items()}
        checks = [
            self._client.submit(
                check_inputs, job, workers=[address], allow_other_workers=True, pure=False
            )
            for address in address_of_host.values()
        ]
        return [check.result() for check in checks]

    def is_working(self) -> bool:
        if time.monotonic() >= self._deadline:  # a queued task would start a clock of its own
            self._deadline = math.inf
            self._stop.set()
        return not all(task.done() for task in self._tasks)

    def stop(self) -> list[str]:
        """Tell the tasks to end after their trial, since Dask cannot interrupt one."""
        faults = []
        if any(task.cancelled() for task in self._tasks):
            faults.append("The Dask scheduler was lost, or it cancelled the workers.")
        else:
            with suppress(OSError):
                self._stop.set()
            faults += [str(task.exception()) for task in self._tasks if task.status == "error"]
        self._client.close()
        return faults


def _run_task(job: Job, stop_event: str) -> None:
    from distributed import Event

    work(job, Event(stop_event).is_set)
