"""A worker runs trials until the study has finished. It shares nothing but the storage.

As a program, it reads its job from standard input, which keeps passwords off the command
line, and stops when that input closes, so that it never outlives its parent.
"""

import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from types import FrameType

from ctxopt.errors import CtxoptError
from ctxopt.study.course import Course
from ctxopt.study.materials import Materials
from ctxopt.study.objective import Objective
from ctxopt.study.record import Record
from ctxopt.study.storage import storage_errors

INTERRUPTED = 130


@dataclass(frozen=True)
class Job:
    storage: str = field(repr=False)  # Dask logs the arguments of a task that fails
    name: str
    runner: str
    max_trials: int | None
    timeout: float | None  # seconds after which no trial is started


def work(job: Job, told_to_stop: Callable[[], bool] = lambda: False) -> None:
    started, trials = time.monotonic(), 0
    with storage_errors(job.storage):
        record = Record(job.storage, job.name)
        course = Course(record)
        materials = Materials.open(record.blueprint.settings, stored=record.blueprint)
        objective = Objective(course, materials, job.runner)
        while (
            (job.max_trials is None or trials < job.max_trials)
            and (job.timeout is None or time.monotonic() - started < job.timeout)
            and not told_to_stop()
            and (stage := course.current_stage())
        ):
            trials += objective.run_trial(stage)


def _interrupt_once(number: int, frame: FrameType | None) -> None:
    for later in (signal.SIGINT, signal.SIGTERM):
        signal.signal(later, lambda *_: None)
    raise KeyboardInterrupt


def _stop_when_input_closes(main_thread: int) -> None:
    os.read(0, 1)
    signal.pthread_kill(main_thread, signal.SIGTERM)


def main() -> int:
    """Standard output carries the error for the parent. What user code prints goes to stderr."""
    errors = os.dup(1)
    os.dup2(2, 1)
    try:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, _interrupt_once)
        job = Job(**json.loads(sys.stdin.readline()))
        threading.Thread(
            target=_stop_when_input_closes, args=[threading.get_ident()], daemon=True
        ).start()
        work(job)
    except KeyboardInterrupt:
        return INTERRUPTED
    except (CtxoptError, OSError, MemoryError) as error:
        os.write(errors, str(error).encode()[:4000])
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
