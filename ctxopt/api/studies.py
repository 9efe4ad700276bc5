"""Creates, runs and reads studies, and hands tracking's callbacks to them."""

import logging
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ctxopt.api.scores import Benchmarks
from ctxopt.api.training import Paths, as_paths
from ctxopt.corpus.store import Report, silent
from ctxopt.errors import CtxoptError, unknown
from ctxopt.files import StrPath, check_writable, writing
from ctxopt.study.course import Course
from ctxopt.study.forecast import describe_plan, forecast_study
from ctxopt.study.materials import Materials
from ctxopt.study.objective import measure, subset_scores
from ctxopt.study.planning import plan_study
from ctxopt.study.record import Record, check_name_is_free, delete_studies, study_names
from ctxopt.study.results import StudyResult, summarise
from ctxopt.study.running import Shift, run_shift
from ctxopt.study.settings import load_settings
from ctxopt.study.storage import redact, storage_errors, storage_url
from ctxopt.study.transfer import TransferResult, transfer
from ctxopt.tracking.dashboard import refresh_dashboard
from ctxopt.tracking.digest import Digest
from ctxopt.tracking.mlflow_store import choose_tracking_uri, database_file
from ctxopt.tracking.report import render_report
from ctxopt.tracking.tracker import Tracker
from ctxopt.training.vectors import check_vector_path

_log = logging.getLogger("ctxopt")


class Study:
    """A stored study. Get one from `create_study` or `load_study`."""

    def __init__(self, record: Record, tracking_uri: str | None) -> None:
        self.name = record.name
        self._record, self._course = record, Course(record)
        self._tracking_uri = choose_tracking_uri(tracking_uri, record.blueprint.tracking_uri)

    def _tracker(self, *, deferred: bool = False) -> Tracker:
        return Tracker(self._course, self._tracking_uri, deferred=deferred)

    def _digest(self) -> Digest:
        with storage_errors(self._record.url):
            return Digest(self._course)

    def run(
        self,
        *,
        workers: int | None = None,
        max_trials: int | None = None,
        timeout: float | None = None,
        dask: str | None = None,
        defer_tracking: bool = False,
        progress: Report = silent,
    ) -> StudyResult:
        """Start, resume or join the study.

        This call runs at most `max_trials` trials, and starts none after `timeout` seconds.
        `dask` is the address of a scheduler. `defer_tracking` leaves MLflow to a later `sync`.
        """
        shift, tracker = (
            Shift(workers, max_trials, timeout, dask),
            self._tracker(deferred=defer_tracking),
        )
        with storage_errors(self._record.url):
            run_shift(self._course, shift, progress, lambda: tracker.observe(shift.runner))
            digest = self._digest()
            refresh_dashboard(digest)
        tracker.attempt(lambda view: view.log_study(digest))
        return digest.result

    def result(self) -> StudyResult:
        with storage_errors(self._record.url):
            return summarise(self._course)

    def sync(self) -> None:
        """Rebuild the dashboard's figures, and log to MLflow whatever it lacks."""
        digest = self._digest()
        with storage_errors(self._record.url):
            refresh_dashboard(digest)
        self._tracker().insist(lambda view: view.log_study(digest))

    def report(self, path: StrPath) -> None:
        """Write one HTML file that works offline."""
        check_writable(Path(path))
        with writing(Path(path)) as file:
            file.write(render_report(self._digest()).encode())

    def export(
        self, path: StrPath, target: str | None = None, *, progress: Report = silent
    ) -> float:
        """Train a target's recommended contexts again, save the vectors, and return their score."""
        check_vector_path(Path(path))
        blueprint = self._record.blueprint
        results = {result.target: result for result in self.result().results}
        if target is None and len(results) > 1:
            raise CtxoptError(f"Name one of the study's targets: {', '.join(results)}.")
        target = next(iter(results)) if target is None else target
        if target not in results:
            raise unknown("target", target, results, f"the study {self.name!r}")
        if results[target].recommended is None:
            raise CtxoptError(
                f"The study {self.name!r} has no winner for {target}. `ctxopt study show` says why."
            )
        recipe = results[target].recipe
        if (release := self._course.trained()[recipe].release) != version("ctxopt"):
            _log.warning(
                "ctxopt %s ran this trial, so the new vectors may score otherwise.", release
            )
        materials = Materials.open(blueprint.settings, progress, blueprint)
        found = measure(materials, recipe, blueprint.settings.training, progress)
        found.model.vectors.save(path)
        self._tracker().attempt(lambda view: view.log_vectors(Path(path)))
        benchmark, subset = blueprint.target_subsets[target]
        return subset_scores(blueprint, found.outcomes)[benchmark][subset]

    def transfer(
        self,
        corpus: Paths,
        benchmarks: Benchmarks,
        settings: Mapping[str, Any] | None = None,
        *,
        workers: int | None = None,
        progress: Report = silent,
    ) -> TransferResult:
        """Train the winners and baselines on other data. `settings` override the study's."""
        overrides = {**(settings or {}), "corpus": as_paths(corpus), "benchmarks": benchmarks}
        with storage_errors(self._record.url):
            return transfer(self._course, overrides, workers, progress)


def create_study(
    file: StrPath | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    storage: str | None = None,
    tracking_uri: str | None = None,
    workers: int | None = None,
    progress: Report = silent,
) -> Study:
    """Check a study and register it, without running it.

    `settings` has a study file's keys, dotted or nested, and wins over `file`. With `workers`, a
    study that so many workers could not run in this machine's memory is refused; 0 stands for
    one a core. The plan goes to the logger `ctxopt`.
    """
    url, checked = storage_url(storage), load_settings(Path(file) if file else None, settings or {})
    with storage_errors(url):
        check_name_is_free(url, checked.name)
        # Whoever can read the storage could read a password in it.
        is_secret = tracking_uri and redact(tracking_uri, tracking_uri) != tracking_uri
        blueprint, materials = plan_study(checked, None if is_secret else tracking_uri, progress)
        forecast = forecast_study(blueprint, materials, workers)
        for line in describe_plan(blueprint, forecast):
            _log.info("%s", line)
        return Study(Record.create(url, blueprint), tracking_uri)


def load_study(name: str, *, storage: str | None = None, tracking_uri: str | None = None) -> Study:
    return Study(Record(storage_url(storage), name), tracking_uri)


def list_studies(*, storage: str | None = None) -> list[str]:
    with storage_errors(url := storage_url(storage)):
        return study_names(url)


def delete_study(name: str, *, storage: str | None = None, tracking_uri: str | None = None) -> None:
    """Delete a study with its sibling studies, and mark its MLflow runs as deleted."""
    with storage_errors(url := storage_url(storage)):
        if name in study_names(url):
            study = load_study(name, storage=storage, tracking_uri=tracking_uri)
            database = database_file(study._tracking_uri)
            if database is None or database.exists():
                study._tracker().attempt(lambda view: view.delete())
        delete_studies(url, name)
