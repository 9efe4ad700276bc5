"""Leases tell a trial whose worker is alive from one whose worker has died.

A thread raises a counter on the running trial. A worker that sees the counter stand still
for the length of the lease, on its own clock, takes over the trial's configuration. No two clocks
are compared, and it works on every storage, which Optuna's heartbeat does not.

A trial also names its process. If that is seen to have ended, nobody waits for the lease.

A silent worker may only be stalled, and `study.optimize` crashes on a trial that another has
failed. So a trial is failed only if its process is known to be gone. Any other is marked as lapsed.
"""

import json
import threading
import time
from collections import Counter
from contextlib import suppress
from itertools import count
from typing import Any

from optuna import Study, Trial
from optuna.exceptions import UpdateFinishedTrialError
from optuna.trial import FrozenTrial, TrialState

from ctxopt.samplers.optuna_internals import all_trials, ask_with_attrs, fail_trial, set_system_attr
from ctxopt.samplers.process import Process

BEAT = "ctxopt:beat"
CLAIM = "ctxopt:claim"
DIED = "ctxopt:died"
LAPSED = "ctxopt:lapsed"  # marks a running trial that no longer holds its configuration
RELEASED = "ctxopt:released"  # marks a trial that failed through no fault of its configuration
WORKER = "ctxopt:worker"
_HOST_AND_PID = "ctxopt:process"  # what a stored trial may have in place of WORKER
_MAX_FURTHER_DEATHS = 7


def ask(study: Study, system_attrs: dict[str, Any]) -> Trial:
    """Return a new trial, which names this process from its first moment in the storage."""
    return ask_with_attrs(study, system_attrs | {WORKER: list(Process.current())})


def record_process(study: Study, trial: FrozenTrial) -> None:
    """Note which process runs a trial."""
    process = list(Process.current())
    if trial.system_attrs.get(WORKER) != process:
        set_system_attr(study, trial, WORKER, process)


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


def release_trial(study: Study, trial: FrozenTrial) -> None:
    """Fail another worker's trial, without counting that against its configuration."""
    with suppress(UpdateFinishedTrialError):
        set_system_attr(study, trial, RELEASED, True)
        fail_trial(study, trial)


def fail_dead_trial(study: Study, trial: FrozenTrial) -> None:
    """Fail a dead worker's trial. Its configuration is blamed if others have died over it too."""
    # Without the trial itself, which another process may be failing at this moment.
    others = [each for each in all_trials(study) if each.number != trial.number]
    dead = [each for each in others if DIED in each.system_attrs and each.state.is_finished()]
    deaths = Counter(filter(None, map(_claim_text, dead)))
    completed = {_claim_text(each) for each in others if each.state == TrialState.COMPLETE}
    # A configuration that was run after a death shows that workers die of other causes too.
    excused = 1 + min(len(completed & deaths.keys()), _MAX_FURTHER_DEATHS)
    with suppress(UpdateFinishedTrialError):
        if deaths[_claim_text(trial)] < excused:
            set_system_attr(study, trial, RELEASED, True)
        set_system_attr(study, trial, DIED, True)
        fail_trial(study, trial)


def _claim_text(trial: FrozenTrial) -> str:
    """Return what a trial was to run, or nothing if it had yet to claim it."""
    params = trial.system_attrs.get(CLAIM, {}) | trial.system_attrs.get("fixed_params", {})
    return json.dumps(params, sort_keys=True, default=repr) if params else ""


def let_lapse(study: Study, trial: FrozenTrial) -> None:
    """Free the configuration of a silent worker, which may yet finish its trial."""
    if LAPSED not in trial.system_attrs:
        with suppress(UpdateFinishedTrialError):
            set_system_attr(study, trial, LAPSED, True)


def worker_runs(trial: FrozenTrial) -> bool | None:
    """Return whether a trial's process runs, or None if only its lease can tell."""
    fields = trial.system_attrs.get(WORKER)
    return Process(*fields).is_running() if fields else None


def process_seems_gone(trial: FrozenTrial) -> bool:
    """Return whether a trial's process has ended, taking a mere host's name to mean this one."""
    if _HOST_AND_PID not in trial.system_attrs:
        return worker_runs(trial) is False
    host, pid = trial.system_attrs[_HOST_AND_PID]
    return Process(host, pid, Process.current().scope, None).is_running() is False
