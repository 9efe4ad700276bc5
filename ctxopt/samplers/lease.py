"""Leases tell a trial whose worker is alive from one whose worker has died.

A thread raises a counter on the running trial. A worker that sees the counter stand still
for the length of the lease, on its own clock, takes over the trial's configuration. No two clocks
are compared, and it works on every storage, which Optuna's heartbeat does not.

A silent worker may only be stalled, and `study.optimize` crashes on a trial that another has
failed. So a trial is failed only if its process is known to be gone. Any other is marked as lapsed.
"""

import os
import socket
import threading
import time
from contextlib import suppress
from itertools import count

from optuna import Study
from optuna.exceptions import UpdateFinishedTrialError
from optuna.trial import FrozenTrial

from ctxopt.samplers.optuna_internals import fail_trial, set_system_attr

BEAT = "ctxopt:beat"
DIED = "ctxopt:died"
LAPSED = "ctxopt:lapsed"  # marks a running trial that no longer holds its configuration
RELEASED = "ctxopt:released"  # marks a trial that failed through no fault of its configuration
_PROCESS = "ctxopt:process"


def record_process(study: Study, trial: FrozenTrial) -> None:
    """Note which process runs a trial."""
    set_system_attr(study, trial, _PROCESS, [socket.gethostname(), os.getpid()])


def hold_lease(study: Study, trial: FrozenTrial, seconds: float) -> threading.Event:
    """Keep the trial's lease until the returned event is set, or the trial has ended."""
    done = threading.Event()

    def beat() -> None:
        for number in count():
            if done.wait(seconds / 6):
                return
            try:
                set_system_attr(study, trial, BEAT, number)
            except UpdateFinishedTrialError:
                return
            except Exception:  # the storage may be back before the lease runs out
                continue

    threading.Thread(target=beat, daemon=True, name="ctxopt-lease").start()
    return done


class LeaseWatch:
    """Watches the leases of other workers' trials."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._seen: dict[int, tuple[object, float]] = {}

    def is_silent(self, trial: FrozenTrial) -> bool:
        """Return whether a trial's counter has stood still under this watch for a whole lease."""
        beat, now = trial.system_attrs.get(BEAT), time.monotonic()
        last_beat, since = self._seen.setdefault(trial.number, (beat, now))
        if beat != last_beat:
            self._seen[trial.number] = beat, now
        return beat == last_beat and now - since > self._seconds


def fail_dead_trial(study: Study, trial: FrozenTrial, *, is_blamed: bool) -> None:
    """Fail the trial of a dead worker. If `is_blamed`, that counts against its configuration."""
    with suppress(UpdateFinishedTrialError):
        set_system_attr(study, trial, DIED, True)
        if not is_blamed:
            set_system_attr(study, trial, RELEASED, True)
        fail_trial(study, trial)


def let_lapse(study: Study, trial: FrozenTrial) -> None:
    """Free the configuration of a silent worker, which may yet finish its trial."""
    if LAPSED not in trial.system_attrs:
        with suppress(UpdateFinishedTrialError):
            set_system_attr(study, trial, LAPSED, True)


def process_is_gone(trial: FrozenTrial) -> bool:
    """Return whether a trial ran on this host, in a process that has ended."""
    host, pid = trial.system_attrs.get(_PROCESS, (None, None))
    if host != socket.gethostname() or os.name != "posix":
        return False
    try:
        os.kill(pid, 0)  # signal 0 only asks whether the process exists
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
