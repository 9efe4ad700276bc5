"""Corrects MLflow's parent runs while `ctxopt ui` is up, where no run is left to do it.

A run that is killed leaves its parent run "running", and Rename leaves it the old name.
"""

import logging
import math
import re
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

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

if TYPE_CHECKING:
    from mlflow.entities import RunInfo

LOGGING_SECONDS = 60  # that a run gets to log a study which it has finished
_FINISHED = "finished"
_CORE_SHARE, _SHORTEST_PAUSE, _LONGEST_PAUSE = 0.003, 3, 15

_log = logging.getLogger("ctxopt")


class ParentWatch:
    """Watches the studies of the storage at `url` that log to the store at `uri`."""

    def __init__(self, url: str, uri: str, *, takes_all: bool = False) -> None:
        self._url, self._uri, self._takes_all = url, uri, takes_all
        self._storage = open_storage(url)
        self._runs: dict[tuple[str, str], RunWatch] = {}
        self._settled: dict[tuple[str, str], str] = {}  # by name and uid: the state that MLflow has
        self._last_unfinished: dict[tuple[str, str], float] = {}
        self._warned_of: set[str] = set()

    def look(self) -> None:
        """Correct the parent run of each study whose name or state has changed."""
        catalogue = Catalogue(self._storage)
        for name in catalogue.names():
            uri = choose_tracking_uri(None, catalogue.tracking_uri(name))
            if not (self._takes_all or uri == self._uri):
                continue
            key = name, catalogue.owner(name).uid
            state = self._state(key, catalogue.user_attributes(name))
            if state is None or state == self._settled.get(key):
                continue
            try:
                self._correct(name, state)
                self._settled[key] = state
            except Exception as error:  # its text could hold a password
                if name not in self._warned_of:
                    reason = type(error).__name__
                    _log.warning("MLflow's page of %s may be out of date (%s).", name, reason)
                self._warned_of.add(name)

    def _state(self, key: tuple[str, str], attributes: Mapping[str, Any]) -> str | None:
        """Return a study's state, or None while the run that finished it may still be logging."""
        if RESULT not in attributes:
            self._last_unfinished[key] = time.monotonic()
            return self._runs.setdefault(key, RunWatch(key[0])).state(attributes)
        has_waited = time.monotonic() > self._last_unfinished.get(key, -math.inf) + LOGGING_SECONDS
        return _FINISHED if has_waited else None

    def _correct(self, name: str, state: str) -> None:
        stored = open_study(self._url, name)
        tracker = Tracker(stored, self._uri, storage=self._url)
        parent = self._parent_run(stored)
        if parent is None:
            return
        says_running = parent.status == "RUNNING"
        is_renamed = not re.fullmatch(rf"{re.escape(name)}( \(.*\))?", parent.run_name or "")
        if is_renamed or (says_running and state == _FINISHED):
            tracker.sync(Summary(stored.snapshot()))
        elif says_running != (state == "running"):
            tracker.log_status(Summary(stored.snapshot(), state == "running"))

    def _parent_run(self, stored: StoredStudy) -> "RunInfo | None":
        uid = stored.definition.uid
        is_parent = f"tags.`{KEY_TAG}` = '{PARENT_KEY}' AND tags.`{STUDY_TAG}` = '{uid}'"
        with mlflow_errors(self._uri):
            client = open_client(self._uri)
            experiment = find_experiment(client, StudyIdentity(stored.name, uid, stored.has_copy))
            if experiment is None:
                return None
            runs = all_pages(client.search_runs, [experiment.experiment_id], is_parent)
            return next((run.info for run in runs), None)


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
