"""A study as `ctxopt ui` follows it."""

from ctxopt.reporting.live_summary import LiveSummaries
from ctxopt.reporting.status import Status, study_status
from ctxopt.reporting.summary import Summary
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.study.storage.stored_study import StoredStudy
from ctxopt.tracking.pacing import Pace

# With the 2.5 s between a page's requests, an answer is then less than 10 s old.
_LONGEST_PAUSE = 4.5
_CORE_SHARE = 0.01


class WatchedStudy:
    """A study whose answer is worked out again as its trials come in."""

    def __init__(self, stored: StoredStudy) -> None:
        self.stored = stored
        self._summaries = LiveSummaries(stored.definition)
        self._pace = Pace(_CORE_SHARE, longest=_LONGEST_PAUSE)
        self._summary: Summary | None = None

    def look(self) -> tuple[Summary, Status | None]:
        """Return a recent summary, and the present status."""
        shown = self._summary
        if shown and shown.result.finished:
            return shown, None
        snapshot = self.stored.snapshot()
        if shown is None or self._is_outdated(shown.snapshot, snapshot):
            with self._pace.working():
                shown = self._summary = self._summaries.of(snapshot)
        return shown, study_status(snapshot)

    def status(self) -> Status | None:
        """Return the present status, without working out an answer."""
        return None if self.stored.has_result() else study_status(self.stored.snapshot())

    def _is_outdated(self, shown: Snapshot, present: Snapshot) -> bool:
        if present.result or present.run_state != shown.run_state:
            return True
        has_changed = (shown.trials, shown.searches) != (present.trials, present.searches)
        return has_changed and self._pace.is_due()
