"""Leases tell a trial whose worker is alive from one whose worker has died.

A thread raises a counter on the running trial. A worker that sees the counter stand still
for the length of the lease, on its own clock, fails the trial. No two clocks are compared,
and it works on every storage, which Optuna's heartbeat does not.
"""

import threading
import time
from contextlib import suppress
from itertools import count
from typing import Any

from optuna import Study
from optuna.exceptions import UpdateFinishedTrialError
from optuna.trial import FrozenTrial, TrialState

BEAT = "ctxopt:beat"
RELEASED = "ctxopt:released"


def mark(study: Study, trial: FrozenTrial, key: str, value: Any) -> None:
    """Set a system attribute. Optuna's own samplers do it this way: there is no public setter."""
    study._storage.set_trial_system_attr(trial._trial_id, key, value)


def hold_lease(study: Study, trial: FrozenTrial, seconds: float) -> threading.Event:
    """Keep the trial's lease until the returned event is set, or the trial has ended."""
    done = threading.Event()

    def beat() -> None:
        for number in count():
            if done.wait(seconds / 6):
                return
            try:
                mark(study, trial, BEAT, number)
            except UpdateFinishedTrialError:
                return
            except Exception:  # the storage may be back before the lease runs out
                continue

    threading.Thread(target=beat, daemon=True, name="ctxopt-lease").start()
    return done


class LeaseWatch:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._seen: dict[int, tuple[object, float]] = {}

    def fail_if_dead(self, study: Study, trial: FrozenTrial) -> None:
        beat, now = trial.system_attrs.get(BEAT), time.monotonic()
        last_beat, since = self._seen.setdefault(trial.number, (beat, now))
        if beat != last_beat:
            self._seen[trial.number] = beat, now
        elif now - since > self._seconds:
            with suppress(UpdateFinishedTrialError):
                mark(study, trial, RELEASED, True)
                study._storage.set_trial_state_values(trial._trial_id, TrialState.FAIL)
