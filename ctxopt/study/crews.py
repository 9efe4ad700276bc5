"""Starts and stops workers: processes on this machine, or tasks on a Dask cluster."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Protocol

from ctxopt.errors import CtxoptError
from ctxopt.study.storage import redact
from ctxopt.study.worker import Job, work

_ONE_BLAS_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


class Crew(Protocol):
    def is_working(self) -> bool: ...

    def stop(self) -> list[str]:
        """End the workers, and return what went wrong with any of them."""


class LocalCrew:
    def __init__(self, jobs: Sequence[Job]) -> None:
        self._processes = []
        for job in jobs:
            process = subprocess.Popen(
                # -P: in a source checkout, the folder must not shadow the installed package.
                [sys.executable, "-P", "-m", "ctxopt.study.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=_ONE_BLAS_THREAD | dict(os.environ),
                bufsize=0,
            )
            assert process.stdin
            process.stdin.write(json.dumps(asdict(job)).encode() + b"\n")
            self._processes.append(process)

    def is_working(self) -> bool:
        return any(process.poll() is None for process in self._processes)

    def stop(self) -> list[str]:
        for process in self._processes:
            assert process.stdin
            process.stdin.close()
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


class DaskCluster:
    """Dask starts a task again if its process dies. The lease frees the trial that it held."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise CtxoptError("--dask needs Dask. Install ctxopt with its `dask` extra.") from None
        try:
            self._client = Client(address, set_as_default=False, timeout=10)
        except (OSError, ValueError) as error:
            message = f"Cannot reach the Dask scheduler {address}: {error}"
            raise CtxoptError(redact(message, address)) from None
        self.threads = sum(self._client.nthreads().values())

    def start(self, jobs: Sequence[Job]) -> Crew:
        from distributed import Event

        self._stop = Event(f"ctxopt-stop-{jobs[0].runner}", self._client)
        self._tasks = [self._client.submit(_dask_task, job, pure=False) for job in jobs]
        return self

    def is_working(self) -> bool:
        return not all(task.done() for task in self._tasks)

    def stop(self) -> list[str]:
        """A task cannot be interrupted, so it ends after its trial."""
        with suppress(OSError):
            self._stop.set()
        faults = [str(task.exception()) for task in self._tasks if task.status == "error"]
        self._client.close()
        return faults


def _dask_task(job: Job) -> None:
    from distributed import Event

    work(job, Event(f"ctxopt-stop-{job.runner}").is_set)
