"""Counts a run's time, and stores it for the workers and for later runs."""

import time

from ctxopt.study.storage.stored_study import StoredStudy

_STORING_SHARE, _MAX_STORING_SECONDS = 0.01, 2.0  # the most of a budget that a kill leaves unpaid
# A reserve never shrinks, or workers would stop for a study that then goes on. So it is set late.
_RESERVING_FROM, _MAX_RESERVED_SHARE = 0.4, 0.25


class RunClock:
    """The budget of one run. Where several run at once, each follows the one that is furthest."""

    def __init__(self, stored: StoredStudy) -> None:
        self._stored = stored
        self.budget = stored.budget()
        self._stored_at = self.budget.spent()
        self._last_tick = time.monotonic()

    def tick(self, *, is_held_up: bool, ending_seconds: float) -> None:
        """Charge the time since the last tick, unless held up, and reserve time for the end."""
        budget, now = self.budget, time.monotonic()
        if is_held_up:
            budget.refund(now - self._last_tick)
        self._last_tick = now
        if budget.spent() > _RESERVING_FROM * budget.seconds:
            budget.reserve(min(ending_seconds, _MAX_RESERVED_SHARE * budget.seconds))
        budget.catch_up(self._stored.budget())
        interval = min(_STORING_SHARE * budget.seconds, _MAX_STORING_SECONDS)
        if budget.spent() > self._stored_at + interval:
            self._write()

    def store(self) -> None:
        """Store what has been spent, if the study has a budget."""
        if self.budget.is_limited:
            self.budget.catch_up(self._stored.budget())
            self._write()

    def _write(self) -> None:
        self._stored_at = self.budget.spent()
        self._stored.write_spent(self._stored_at, self.budget.reserved)
