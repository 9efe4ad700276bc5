"""A worker runs trials until the study has finished. It shares nothing but the storage.

As a program, it reads its job from standard input, which keeps passwords off the command
line, and stops when that input closes, so that it never outlives its parent.
"""

import gc
import json
import math
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from ctxopt.errors import CtxoptError, os_error_text
from ctxopt.interrupts import INTERRUPTED, STOP_SIGNALS, safe_interrupts
from ctxopt.processes import collect_seldom
from ctxopt.study.execution.deadline import is_spent
from ctxopt.study.execution.trial import TrialRunner
from ctxopt.study.inputs import InputCheck, Inputs
from ctxopt.study.opening import open_study
from ctxopt.study.stages import Stages
from ctxopt.study.storage.attributes import from_json
from ctxopt.study.storage.connection import storage_errors
from ctxopt.user_code.given import receive

STOPPING_SECONDS = 3  # that a worker gets to give its trial back
_MAX_MESSAGE_BYTES = 4000  # what a pipe takes without its reader


@dataclass(frozen=True)
class Job:
    """What a worker is told."""

    storage: str = field(repr=False)  # Dask logs the arguments of a task that fails
    name: str
    runner_id: str
    max_trials: int | None = None
    timeout: float | None = None  # seconds after which no trial is started
    checks: list[InputCheck] = field(default_factory=list)  # one for each host
    functions: dict[str, str] = field(default_factory=dict, repr=False)  # from `for_workers`


def work(
    job: Job,
    told_to_stop: Callable[[], bool] = lambda: False,
    after_trial: Callable[[], None] = lambda: None,
) -> None:
    """Run trials until the study has finished, or the job's limits are reached."""
    deadline = time.monotonic() + (math.inf if job.timeout is None else job.timeout)
    trials_left = math.inf if job.max_trials is None else job.max_trials

    def must_stop() -> bool:
        return time.monotonic() >= deadline or told_to_stop() or is_spent(stored.budget(), stored)

    receive(job.functions)
    with storage_errors(job.storage):
        stored = open_study(job.storage, job.name, to_run=True)
        stages = Stages(stored)
        runner = TrialRunner(stored, Inputs.of_study(stored.definition, job.checks), job.runner_id)
        with stored.deletion_as_error():
            # `advance` comes first, since it also stores what follows from the last trial.
            while stage := stages.advance():
                if not trials_left or must_stop():
                    break
                if runner.run_trial(stage, must_stop):
                    trials_left -= 1
                    after_trial()


def check_inputs(job: Job) -> InputCheck:
    """Check a study's inputs on this host, unless that has been done."""
    receive(job.functions)
    with storage_errors(job.storage):
        definition = open_study(job.storage, job.name).definition
    return Inputs.of_study(definition, job.checks).check()


def _stop_when_input_closes(main_thread: int) -> None:
    os.read(0, 1)
    signal.pthread_kill(main_thread, signal.SIGTERM)
    time.sleep(STOPPING_SECONDS)
    os._exit(INTERRUPTED)  # it is stuck, and its parent may not be there to kill it


def _work_until_signalled() -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: None)  # for when the work has ended
    with safe_interrupts(STOP_SIGNALS, insist=lambda: None):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)  # see `LocalPool.start`
        line = sys.stdin.readline()
        if not line:  # the parent was stopped before it had sent the job
            raise KeyboardInterrupt
        threading.Thread(
            target=_stop_when_input_closes, args=[threading.get_ident()], daemon=True
        ).start()
        work(from_json(Job, json.loads(line)))


def main() -> int:
    """Run the job on standard input, and return the exit status.

    Standard output carries an error to the parent, so what user code prints goes to stderr.
    """
    collect_seldom()
    errors = os.dup(1)
    os.dup2(2, 1)
    try:
        _work_until_signalled()
    except KeyboardInterrupt:
        return INTERRUPTED
    except CtxoptError as error:
        message = str(error)
    except OSError as error:
        message = os_error_text(error)
    except MemoryError:
        message = "A worker ran out of memory. Lower --workers."
    else:
        return 0
    os.write(errors, message.encode(errors="replace")[:_MAX_MESSAGE_BYTES])
    return 1


if __name__ == "__main__":
    status = main()
    gc.freeze()  # which spares the exit a collection, and the parent the wait for it
    sys.exit(status)
