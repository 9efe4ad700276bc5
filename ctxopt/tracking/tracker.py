"""Keeps the views of a running study fresh. A view that fails never stops the study."""

import logging
import time
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from ctxopt.errors import CtxoptError
from ctxopt.study.course import Course
from ctxopt.study.storage import redact
from ctxopt.tracking.dashboard import refresh_dashboard
from ctxopt.tracking.digest import Digest
from ctxopt.tracking.mlflow_view import MlflowView

T = TypeVar("T")
_log = logging.getLogger("ctxopt")
# Drawing the figures takes about a second, which is taken from the workers' cores.
DASHBOARD_SECONDS = 60


class Tracker:
    def __init__(self, course: Course, uri: str, *, deferred: bool = False) -> None:
        self._course, self._uri = course, uri
        self._given_up = deferred
        self._next_refresh = 0.0

    @cached_property
    def _view(self) -> MlflowView:
        return MlflowView(self._course.record, self._uri)

    def attempt(self, action: Callable[[MlflowView], None]) -> None:
        """After one failure and one warning, MLflow is left alone."""
        if self._given_up:
            return
        try:
            self.insist(action)
        except CtxoptError as error:
            self._given_up = True
            _log.warning("%s\nThe study is unharmed. `ctxopt study sync` logs its trials.", error)

    def insist(self, action: Callable[[MlflowView], T]) -> T:
        try:
            return action(self._view)
        except Exception as error:  # MLflow's own, its database's, or its HTTP library's
            reason = redact(str(error), self._uri).partition("\n")[0][:200]
            raise CtxoptError(
                f"MLflow at {redact(self._uri, self._uri)} failed: {reason}"
            ) from None

    def observe(self, runner: str) -> None:
        """Log the trials of our own workers: on other hosts, others log theirs."""
        runs = [run for run in self._course.record.runs() if run.details["runner"] == runner]
        if runs:
            self.attempt(lambda view: view.log_trials(runs))
            if time.monotonic() > self._next_refresh:
                refresh_dashboard(Digest(self._course))
                self._next_refresh = time.monotonic() + DASHBOARD_SECONDS
