"""Keeps MLflow and the dashboard up to date with a study. A failure in either never stops it."""

import logging
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib import import_module
from itertools import takewhile
from pathlib import Path

from ctxopt.errors import CtxoptError
from ctxopt.reporting.live_summary import LiveSummaries
from ctxopt.reporting.summary import Summary
from ctxopt.study.export import Export, ScoredView
from ctxopt.study.storage.connection import redact, storage_flags
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.study.storage.stored_study import StoredStudy
from ctxopt.tracking.dashboard import refresh_dashboard
from ctxopt.tracking.leftover_runs import note_storage
from ctxopt.tracking.mlflow_exports import register_export
from ctxopt.tracking.mlflow_mirror import MlflowMirror, find_routes
from ctxopt.tracking.mlflow_settings import mlflow_settings
from ctxopt.tracking.pacing import Pace

_log = logging.getLogger("ctxopt")
_MAX_REASON_LENGTH = 400
# The share of a core, and the seconds of pause, for refreshing MLflow's parent run.
_STATUS_SHARE, _STATUS_PAUSES = 0.007, (8, 30)
# The same for the stored note and figures. `ctxopt ui` makes its own, and does not wait for these.
_FIGURES_SHARE, _FIGURES_PAUSE = 0.005, 30


@contextmanager
def mlflow_errors(uri: str) -> Iterator[None]:
    """Call MLflow with our settings, and turn any failure into one line."""
    try:
        with mlflow_settings():
            yield
    except Exception as error:
        reason = redact(str(error), uri).partition("\n")[0][:_MAX_REASON_LENGTH]
        raise CtxoptError(f"MLflow at {redact(uri, uri)} failed: {reason}") from None


class Tracker:
    """Mirrors one study. With `deferred`, or after one failure, MLflow is left alone.

    `storage` is the URL of the study's storage, by which `study delete` can find it in MLflow.
    """

    def __init__(
        self, stored: StoredStudy, uri: str, *, deferred: bool = False, storage: str | None = None
    ) -> None:
        self._stored = stored
        self._uri = uri
        self._storage = storage
        self._uses_mlflow = not deferred
        self._logs_trials = True
        self._summaries = LiveSummaries(stored.definition)
        self._status_pace = Pace(_STATUS_SHARE, *_STATUS_PAUSES)
        self._figures_pace = Pace(_FIGURES_SHARE, _FIGURES_PAUSE)
        self._trials_in_status: int | None = None  # how many there were at the last refresh
        self._trials_in_figures = 0

    def prepare(self) -> None:
        """Do the slow first steps of logging, which are imports and opening MLflow's store."""
        if self._uses_mlflow:
            with self._mlflow_warning():
                self._mirror.log_trials([])
        with suppress(Exception):  # the refresh at the end of the run warns of it
            import_module("optuna_dashboard")

    def stop_logging_trials(self) -> None:
        """Have `log_new_trials`, which another thread may be in, return as soon as it can."""
        self._logs_trials = False

    def log_new_trials(self, runner_id: str, snapshot: Snapshot) -> None:
        """Log the trials of one run's workers. On other hosts, other runs log theirs."""
        trials = [trial for trial in snapshot.trials if trial.runner_id == runner_id]
        if trials and self._uses_mlflow:
            with self._mlflow_warning():
                for trial in takewhile(lambda _: self._logs_trials, trials):
                    self._mirror.log_trials([trial])

    def refresh(self, snapshot: Snapshot) -> None:
        """Show the running study's answer so far, in each mirror for which that is due."""
        if snapshot.result or not self._logs_trials:
            return
        trials = len(snapshot.trials)
        has_changed = trials != self._trials_in_status or snapshot.spent  # which goes on rising
        with suppress(Exception):  # the refresh at the end of the run warns if it fails too
            if self._uses_mlflow and has_changed and self._status_pace.is_due():
                self._trials_in_status = trials
                with self._status_pace.working():
                    self.log_status(self._summaries.of(snapshot))
            if trials != self._trials_in_figures and self._figures_pace.is_due():
                self._trials_in_figures = trials
                with self._figures_pace.working():
                    refresh_dashboard(self._stored, self._summaries.of(snapshot))

    def log_pause(self) -> None:
        """Show where an interrupted run has stopped, as far as that can still be done."""
        with suppress(Exception):
            snapshot = self._stored.snapshot()
            if snapshot.trials or self._trials_in_status is not None:
                summary = Summary(snapshot)
                with suppress(Exception):
                    self.log_status(summary)
                refresh_dashboard(self._stored, summary)

    def log_status(self, summary: Summary) -> None:
        """Give MLflow's parent run the study's state and answer, and raise an error on failure."""
        if self._uses_mlflow:
            self._stored.check_still_there()
            with mlflow_errors(self._uri):
                self._mirror.log_status(summary)

    def log_study(self, summary: Summary) -> None:
        """Bring both mirrors up to date, and warn if one fails."""
        self._refresh_dashboard(summary)
        if self._uses_mlflow:
            with self._mlflow_warning():
                self._mirror.log_study(summary)

    def sync(self, summary: Summary) -> None:
        """Bring both mirrors up to date, and raise an error if one fails."""
        refresh_dashboard(self._stored, summary)
        with mlflow_errors(self._uri):
            self._mirror.log_study(summary)

    def log_export(
        self, path: Path, export: Export, saved: ScoredView, model_name: str | None
    ) -> None:
        """Add what was saved to the study's parent run, and register the model if it is named.

        A failure to register is an error, since the user has asked for it.
        """
        if path.is_file() or path.is_dir():  # and not a pipe
            with self._mlflow_warning():
                self._mirror.log_export(path, export, saved)
        if model_name is None:
            return
        try:
            with mlflow_errors(self._uri):
                model = register_export(self._uri, model_name, self._stored.name, export)
        except CtxoptError as error:
            raise CtxoptError(f"{path} is saved, but no model is registered. {error}") from None
        store = shlex.quote(redact(self._uri, self._uri))
        _log.info("Registered %s. To load or serve it, set MLFLOW_TRACKING_URI=%s", model, store)

    def routes(self) -> tuple[str, str] | None:
        """Return MLflow's pages of the answer and of all runs. Paths are mended after a move."""
        with self._mlflow_warning():
            routes = find_routes(self._stored, self._uri)
            with suppress(Exception):  # someone who may only read the store needs the links too
                self._note_storage()
            return routes
        return None

    @cached_property
    def _mirror(self) -> MlflowMirror:
        mirror = MlflowMirror(self._stored, self._uri, storage_flags(self._storage))
        self._note_storage()
        return mirror

    def _note_storage(self) -> None:
        if self._storage:
            note_storage(self._uri, self._stored, self._storage)

    @contextmanager
    def _mlflow_warning(self) -> Iterator[None]:
        try:
            with mlflow_errors(self._uri):
                yield
        except CtxoptError as error:
            self._uses_mlflow = False
            _log.warning("%s\nThe study is unharmed. `ctxopt study sync` logs its trials.", error)

    def _refresh_dashboard(self, summary: Summary) -> None:
        try:
            refresh_dashboard(self._stored, summary)
        except Exception as error:  # its text could hold the storage's password
            _log.warning(
                "The dashboard's figures were not updated (%s). `ctxopt study sync` tries again.",
                type(error).__name__,
            )
