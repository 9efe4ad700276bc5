"""Corrects MLflow's parent runs while `ctxopt ui` is up, where no run is left to do it.

A run that is killed leaves its parent run "running", and Rename leaves it the old name.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ctxopt.reporting.summary import Summary
from ctxopt.study.opening import open_study
from ctxopt.study.storage.connection import open_storage
from ctxopt.study.storage.ownership import Catalogue
from ctxopt.study.storage.presence import RunWatch
from ctxopt.study.storage.stored_study import RESULT, StoredStudy
from ctxopt.tracking.mlflow_experiment import (
    KEY_TAG,
    PARENT_KEY,
    STUDY_TAG,
    StudyIdentity,
    all_pages,
    find_experiment,
)
from ctxopt.tracking.mlflow_store import choose_tracking_uri, open_client
from ctxopt.tracking.pacing import Pace
from ctxopt.tracking.tracker import Tracker, mlflow_errors

_FINISHED = "finished"
_CORE_SHARE, _SHORTEST_PAUSE, _LONGEST_PAUSE = 0.003, 3, 15

_log = logging.getLogger("ctxopt")


class ParentWatch:
    """Watches the studies of the storage at `url` that log to the store at `uri`."""

    def __init__(self, url: str, uri: str, *, takes_all: bool = False) -> None:
        self._url, self._uri, self._takes_all = url, uri, takes_all
        self._storage = open_storage(url)
        self._runs: dict[tuple[str, str], RunWatch] = {}
        self._states: dict[tuple[str, str], str] = {}  # by name and uid, as last seen

    def look(self) -> None:
        """Correct the parent run of each study whose name or state has changed."""
        catalogue, before = Catalogue(self._storage), self._states
        self._states = {}
        for name in catalogue.names():
            key, attributes = (name, catalogue.owner(name).uid), catalogue.user_attributes(name)
            if (
                self._takes_all
                or choose_tracking_uri(None, catalogue.tracking_uri(name)) == self._uri
            ):
                runs = self._runs.setdefault(key, RunWatch(name))
                self._states[key] = _FINISHED if RESULT in attributes else runs.state(attributes)
        gone = {uid for _, uid in before.keys() - self._states.keys()}
        for (name, uid), state in self._states.items():
            earlier = before.get((name, uid))
            # A run that has just finished a study is about to log it.
            if uid in gone or earlier is None or state not in (earlier, _FINISHED):
                try:
                    self._correct(name, state, is_renamed=uid in gone)
                except Exception as error:  # its text could hold a password
                    reason = type(error).__name__
                    _log.warning("MLflow's page of %s may be out of date (%s).", name, reason)

    def _correct(self, name: str, state: str, *, is_renamed: bool) -> None:
        stored = open_study(self._url, name)
        tracker = Tracker(stored, self._uri, storage=self._url)
        says_running = self._says_running(stored)
        if says_running is None:
            return
        if is_renamed or (says_running and state == _FINISHED):
            tracker.sync(Summary(stored.snapshot()))
        elif says_running != (state == "running"):
            tracker.log_status(Summary(stored.snapshot(), state == "running"))

    def _says_running(self, stored: StoredStudy) -> bool | None:
        """Return whether a study's parent run is running, or None if it has none."""
        uid = stored.definition.uid
        is_parent = f"tags.`{KEY_TAG}` = '{PARENT_KEY}' AND tags.`{STUDY_TAG}` = '{uid}'"
        with mlflow_errors(self._uri):
            client = open_client(self._uri)
            experiment = find_experiment(client, StudyIdentity(stored.name, uid, stored.has_copy))
            if experiment is None:
                return None
            parent = next(
                all_pages(client.search_runs, [experiment.experiment_id], is_parent), None
            )
        return None if parent is None else bool(parent.info.status == "RUNNING")


@contextmanager
def in_background(watch: ParentWatch) -> Iterator[None]:
    """Keep a watch looking, on a thread, for as long as the block lasts."""
    has_ended, pace = threading.Event(), Pace(_CORE_SHARE, _SHORTEST_PAUSE, _LONGEST_PAUSE)

    def keep_looking() -> None:
        while not has_ended.wait(0.5):
            if pace.is_due():
                with pace.working(), suppress(Exception):  # the banner tells of a failed storage
                    watch.look()

    threading.Thread(target=keep_looking, daemon=True, name="ctxopt-parents").start()
    try:
        yield
    finally:
        has_ended.set()
