"""Tracks a run on a thread, so that neither its deadline nor Ctrl-C waits for MLflow."""

import threading
import time
from collections.abc import Callable
from functools import partial

from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.tracking.tracker import Tracker

# The processor time of ending a study, with its figures and report, and that of logging a trial.
_ENDING_SECONDS, _TRIAL_SECONDS = 1.2, 0.03
_PAUSE_SECONDS = 5.0  # that Ctrl-C waits for the pages to say that the study is paused

# An interrupted run's thread may still be at work when this process starts the next run.
_one_at_a_time = threading.Lock()


class BackgroundTracker:
    """Works a `Tracker` for one run. Snapshots that come while it is busy are passed over."""

    def __init__(self, tracker: Tracker, runner_id: str) -> None:
        self._tracker = tracker
        self._runner_id = runner_id
        self._thread: threading.Thread | None = None
        self._is_prepared = False
        self._offered = self._logged = 0  # numbers of trials
        # The wall time and the processor time that have passed while the thread was at work.
        self._busy = self._computing = 1.0
        self._clocks = time.monotonic(), time.process_time()

    def follow(self, snapshot: Snapshot) -> None:
        """Have the tracker log what is new, unless it is busy. Call this every moment or so."""
        before, self._clocks = self._clocks, (time.monotonic(), time.process_time())
        self._offered = len(snapshot.trials)
        if self._thread is None:
            self._logged = self._offered
            self._start(self._prepare)
        elif self._thread.is_alive():
            self._busy += self._clocks[0] - before[0]
            self._computing += self._clocks[1] - before[1]
        else:
            self._start(partial(self._log, snapshot))

    def ending_seconds(self) -> float:
        """Return how long the end of the run would take, on a machine as busy as this has been."""
        work = _ENDING_SECONDS + _TRIAL_SECONDS * (self._offered - self._logged)
        return work * max(self._busy / self._computing, 1.0)

    def wait(self) -> None:
        """Return when the tracker is free for this thread's use."""
        self._start(lambda: None).join()

    def log_pause(self) -> None:
        """Show that the run was interrupted, if the pages may say that it goes on."""
        self._tracker.stop_logging_trials()
        if self._is_prepared:
            self._start(self._tracker.log_pause).join(_PAUSE_SECONDS)

    def _prepare(self) -> None:
        self._tracker.prepare()
        self._is_prepared = True

    def _log(self, snapshot: Snapshot) -> None:
        self._tracker.refresh(snapshot)  # first, since many new trials can take long to log
        if len(snapshot.trials) != self._logged:
            self._tracker.log_new_trials(self._runner_id, snapshot)
            self._logged = len(snapshot.trials)

    def _start(self, work: Callable[[], None]) -> threading.Thread:
        earlier = self._thread

        def run() -> None:
            if earlier:
                earlier.join()
            with _one_at_a_time:
                work()

        self._thread = threading.Thread(target=run, daemon=True, name="ctxopt-tracking")
        self._thread.start()
        return self._thread
