"""Creates, runs, reads and deletes studies, and connects them to MLflow and the dashboard."""

import logging
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import optuna

from ctxopt.api.exports import Destination, save_export
from ctxopt.api.outputs import check_output
from ctxopt.api.scores import Benchmarks
from ctxopt.cache import cache_folder
from ctxopt.cache_use import forget_study
from ctxopt.embedder.embedder import Embedder
from ctxopt.errors import CtxoptError, unknown
from ctxopt.files import Paths, StrPath, as_paths, writing
from ctxopt.interrupts import safe_ctrl_c, uninterrupted
from ctxopt.processes import command_start
from ctxopt.progress import Progress, no_progress
from ctxopt.reporting.latex import study_latex
from ctxopt.reporting.notebook_studies import shown, study_html
from ctxopt.reporting.plan import plan_lines
from ctxopt.reporting.report import render_report
from ctxopt.reporting.summary import Summary
from ctxopt.study.amounts import check_run_options
from ctxopt.study.analysis import result_of
from ctxopt.study.create import define_study
from ctxopt.study.estimate import estimate_study
from ctxopt.study.execution.runner import RunOptions, run_study
from ctxopt.study.export import ExportRequest, build_export
from ctxopt.study.inputs import InputCheck
from ctxopt.study.opening import open_study
from ctxopt.study.results import StudyResult
from ctxopt.study.settings import load_settings
from ctxopt.study.storage.connection import (
    open_existing_storage,
    open_storage,
    redact,
    storage_errors,
    storage_flags,
    storage_url,
)
from ctxopt.study.storage.ownership import Catalogue, warn_if_running
from ctxopt.study.storage.stored_study import StoredStudy
from ctxopt.study.transfer import TransferResult, transfer
from ctxopt.tracking.background import BackgroundTracker
from ctxopt.tracking.leftover_runs import leftover_uids
from ctxopt.tracking.mlflow_experiment import delete_runs
from ctxopt.tracking.mlflow_store import choose_tracking_uri
from ctxopt.tracking.tracker import Tracker, mlflow_errors
from ctxopt.user_code.given import give_again

_log = logging.getLogger("ctxopt")


class Study:
    """A stored study. Get one from `create_study` or `load_study`.

    Each method reads the storage afresh, and so sees what other processes have done.

    Attributes:
        name: The study's name.
    """

    def __init__(
        self,
        stored: StoredStudy,
        url: str,
        tracking_uri: str | None,
        checks: Sequence[InputCheck] = (),
    ) -> None:
        self.name = stored.name
        self._url = url
        self._uid = stored.definition.uid
        self._tracking_uri = choose_tracking_uri(tracking_uri, stored.definition.tracking_uri)
        self._checks = checks  # made at its creation; they serve its first run

    def __repr__(self) -> str:
        return f"<Study {self.name!r}>"

    def _repr_html_(self) -> str:
        with self._opened() as stored:
            return study_html(Summary(stored.snapshot()), storage_flags(self._url))

    def run(
        self,
        *,
        workers: int | None = None,
        max_trials: int | None = None,
        timeout: float | None = None,
        dask: str | None = None,
        defer_tracking: bool = False,
        progress: Progress = no_progress,
    ) -> StudyResult:
        """Start, resume or join the study.

        Args:
            workers: How many trials run at once. The default is one for each core.
            max_trials: The most trials that this call runs.
            timeout: The seconds after which no trial is started.
            dask: The address of a Dask scheduler to run the workers on.
            defer_tracking: Log nothing to MLflow, and leave that to `sync`.
            progress: Called now and then with a message and the share that is done.

        Returns:
            The result so far, as from `result`.

        Raises:
            CtxoptError: An input file has changed, or a worker failed. Finished trials are kept.
            KeyboardInterrupt: After Ctrl-C, once the workers have stopped.

        Example:
            >>> ctxopt.load_study("verbs").run(workers=2).finished
            True
        """
        check_run_options(workers, max_trials, timeout, is_local=not dask)
        options = RunOptions(workers, max_trials, timeout, dask, self._checks)
        self._checks = ()
        with safe_ctrl_c(), self._opened(to_run=True) as stored:
            tracker = Tracker(
                stored, self._tracking_uri, deferred=defer_tracking, storage=self._url
            )
            background = BackgroundTracker(tracker, options.runner_id)
            try:
                run_study(stored, self._url, options, progress, background)
                summary = Summary(stored.snapshot())
                background.wait()
            except KeyboardInterrupt:
                background.log_pause()
                raise
            except Exception:
                background.wait()
                tracker.log_pause()
                raise
            tracker.log_study(summary)
        return shown(summary.result)

    def result(self) -> StudyResult:
        """Read what the study has found. This needs neither its corpus nor its benchmarks.

        Returns:
            The fields of `study show --json` as attributes, and `.to_json()`.

        Raises:
            CtxoptError: The storage cannot be reached, or no longer holds the study.

        Example:
            >>> ctxopt.load_study("verbs").result().results[0].answer.configuration
            'obj+prep'
        """
        with self._opened() as stored:
            return shown(result_of(stored.snapshot()))

    def latex(
        self,
        table: str | None = None,
        *,
        against: str | None = None,
        names: Mapping[str, str] | None = None,
    ) -> str:
        """Return a table for a paper: the systems by the targets, with intervals and a caption.

        Args:
            table: Another table's name, as for `study show --table`, or `all`.
            against: The system that the others are tested against. The default is the answer.
            names: What to call some systems and targets, by their present names.

        Returns:
            LaTeX that needs no package.

        Raises:
            CtxoptError: The study has no score yet, or a name is unknown.

        Example:
            >>> table = ctxopt.load_study("verbs").latex(against="bow:2", names={"V": "Verbs"})
            >>> "System & Verbs" in table
            True
        """
        with self._opened() as stored:
            return study_latex(Summary(stored.snapshot()), table, against, names)

    def sync(self) -> None:
        """Rebuild the dashboard's figures, and log to MLflow whatever it lacks.

        Raises:
            CtxoptError: The storage or MLflow cannot be reached.

        Example:
            >>> ctxopt.load_study("verbs").sync()
        """
        with self._opened() as stored:
            Tracker(stored, self._tracking_uri, storage=self._url).sync(Summary(stored.snapshot()))

    def report(self, path: StrPath) -> None:
        """Write the study's result, figures and settings as one page that works offline.

        Args:
            path: The HTML file to write.

        Raises:
            CtxoptError: The file cannot be written, or is an input, a storage or a study file.

        Example:
            >>> ctxopt.load_study("verbs").report("verbs.html")
        """
        with self._opened() as stored:
            check_output(Path(path), stored.definition.settings.input_paths)
            page = render_report(Summary(stored.snapshot()), storage_flags(self._url))
        with writing(Path(path)) as file:
            file.write(page.encode())

    def model(
        self,
        target: str | None = None,
        *,
        configuration: str | None = None,
        trial: int | None = None,
        dim: int | None = None,
        progress: Progress = no_progress,
    ) -> Embedder:
        """Return the model of a target's answer. Tables that the cache lacks are trained again.

        Args:
            target: Which of the study's targets, if it has several.
            configuration: The text of a configuration to build in place of the answer.
            trial: The number of a trial of the search to build in place of the answer.
            dim: Cut the vectors to so many dimensions, by PCA.
            progress: Called now and then with a message and the share that is done.

        Returns:
            What `export` would save as a folder, with the scores for its card.

        Raises:
            CtxoptError: The target is unknown or has no answer yet, or an input file has changed.

        Example:
            >>> ctxopt.load_study("verbs").model(dim=8).encode("verb0 verb1").shape
            (8,)
        """
        request = ExportRequest(target, configuration, trial, dim)
        with self._opened() as stored:
            return build_export(stored.snapshot(), request, progress).folder().model

    def export(
        self,
        path: StrPath,
        target: str | None = None,
        *,
        configuration: str | None = None,
        trial: int | None = None,
        format: str | None = None,
        forms: bool = False,
        dim: int | None = None,
        register: str | None = None,
        progress: Progress = no_progress,
    ) -> float:
        """Save a target's answer. Tables that the cache lacks are trained again.

        Args:
            path: A model folder if it ends in `/`, is a folder or comes with `format`. Otherwise a
                `.bin`, `.vec` or `.txt` file of word vectors. MLflow gets a copy.
            target: Which of the study's targets, if it has several.
            configuration: The text of a configuration to save in place of the answer.
            trial: The number of a trial of the search to save in place of the answer.
            format: That of a model folder: `ctxopt` or `model2vec`.
            forms: Give a word file a row for every form. Otherwise it may have only lemmas.
            dim: Cut the vectors to so many dimensions, by PCA.
            register: A name in MLflow's model registry, whose next version the model becomes.
            progress: Called now and then with a message and the share that is done.

        Returns:
            The score of what was saved on the target, or NaN if it is undefined. An answer's is
            a little high, since those items chose it.

        Raises:
            CtxoptError: The target is unknown or has no answer yet, an input file has changed,
                the file cannot be written, or the model cannot be registered.

        Example:
            >>> ctxopt.load_study("verbs").export("verbs.bin") > 0.5
            True
        """
        request = ExportRequest(target, configuration, trial, dim)
        destination = Destination(path, format, forms, register)
        with self._opened() as stored:
            score, _ = save_export(stored, request, destination, self._tracking_uri, progress)
        return math.nan if score is None else score

    def transfer(
        self,
        corpus: Paths,
        benchmarks: Benchmarks,
        settings: Mapping[str, Any] | None = None,
        *,
        workers: int | None = None,
        progress: Progress = no_progress,
    ) -> TransferResult:
        """Train the study's winners and baselines on other data, and score them there.

        Args:
            corpus: One or more files, folders, globs or `data:NAME`s.
            benchmarks: One or more benchmarks, as for `evaluate`.
            settings: Keys of a study file, which override the study's.
            workers: How many trainings run at once. The default is one for each core.
            progress: Called now and then with a message and the share that is done.

        Returns:
            The fields of `study transfer --json` as attributes.

        Raises:
            CtxoptError: The study has not finished, or a file or setting is wrong.

        Example:
            >>> moved = ctxopt.load_study("verbs").transfer("corpus.conllu", "ratings.tsv")
            >>> moved.configurations["best for V"]
            ['obj+prep', 'obj+prep']
        """
        overrides = {**(settings or {}), "corpus": as_paths(corpus), "benchmarks": benchmarks}
        with self._opened() as stored:
            return transfer(stored.snapshot(), overrides, workers, progress)

    @contextmanager
    def _opened(self, *, to_run: bool = False) -> Iterator[StoredStudy]:
        with storage_errors(self._url):
            stored = open_study(self._url, self.name, to_run=to_run)
            if stored.definition.uid != self._uid:
                raise CtxoptError(f"The study {self.name!r} was deleted, and another has its name.")
            with stored.deletion_as_error():
                yield stored


def create_study(
    file: StrPath | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    storage: str | None = None,
    tracking_uri: str | None = None,
    workers: int | None = None,
    progress: Progress = no_progress,
) -> Study:
    """Check a study and store it, without running it. Its plan goes to the logger `ctxopt`.

    Args:
        file: A study file.
        settings: Keys of a study file, dotted or nested. They win over `file`. `objective` and
            each of `contexts.extractors` may be a function.
        storage: A database URL, or the path of a journal file. The default is studies/optuna.db.
        tracking_uri: MLflow's store. The default is MLFLOW_TRACKING_URI, or mlruns/mlflow.db.
        workers: If given, a study that so many workers could not run in this machine's memory is
            refused. 0 stands for one a core.
        progress: Called now and then with a message and the share that is done.

    Returns:
        The new study.

    Raises:
        CtxoptError: A file or setting is wrong, the name is taken, or the study cannot fit.

    Example:
        >>> keys = {"name": "nouns", "corpus": "corpus.conllu", "benchmarks": "ratings.tsv"}
        >>> ctxopt.create_study(settings=keys | {"targets": "N"}).result().trainings
        0
    """
    started = command_start()
    url = storage_url(storage)
    check_run_options(workers, None, None, is_local=False)
    study_settings = load_settings(Path(file) if file else None, settings or {})
    # Whoever can read the storage could read a password in the address.
    has_password = tracking_uri and redact(tracking_uri, tracking_uri) != tracking_uri
    stored_uri = None if has_password else tracking_uri
    if has_password:
        _log.info("MLflow's address has a password and is not stored. Give it to later commands.")
    with safe_ctrl_c(), storage_errors(url):
        Catalogue(open_existing_storage(url)).check_name_is_free(study_settings.name)
        definition, inputs = define_study(study_settings, stored_uri, workers, progress)
        estimate = estimate_study(definition, inputs.models, workers)
        for line in plan_lines(definition, estimate):
            _log.info("%s", line)
        opened = open_storage(url)
        with uninterrupted():  # half a study could only be deleted
            stored = StoredStudy.create(opened, definition)
            if definition.settings.budget:
                stored.write_spent(time.monotonic() - started)
    inputs.cache.use.name_study(definition.uid, stored.name)
    return Study(stored, url, tracking_uri, [inputs.check()])


def load_study(
    name: str,
    *,
    functions: Callable[..., Any] | Sequence[Callable[..., Any]] = (),
    storage: str | None = None,
    tracking_uri: str | None = None,
) -> Study:
    """Open a stored study. One that an earlier release stored is migrated.

    Args:
        name: The study's name.
        functions: The extractors and the objective that it was given as functions, which it does
            not store. Running it needs them, and reading it does not.
        storage: As for `create_study`.
        tracking_uri: MLflow's store. The default is the one that the study was created with.

    Returns:
        The study.

    Raises:
        CtxoptError: There is no such study, a later release stored it, or a function differs.

    Example:
        >>> ctxopt.load_study("verbs").name
        'verbs'
    """
    url = storage_url(storage)
    with storage_errors(url):
        stored = open_study(url, name)
    give_again(functions, stored.definition.settings.given_functions, name)
    return Study(stored, url, tracking_uri)


def list_studies(*, storage: str | None = None) -> list[str]:
    """List the studies in a storage.

    Args:
        storage: As for `create_study`.

    Returns:
        The names of ctxopt's studies, without their helper studies or other Optuna studies.

    Raises:
        CtxoptError: The storage cannot be reached.

    Example:
        >>> "verbs" in ctxopt.list_studies()
        True
    """
    url = storage_url(storage)
    with storage_errors(url):
        return Catalogue(open_existing_storage(url)).names()


def delete_study(name: str, *, storage: str | None = None, tracking_uri: str | None = None) -> None:
    """Delete a study with its helper studies, and its runs and files in MLflow.

    Args:
        name: The study's name. If it was deleted in the dashboard, what it left is removed.
        storage: As for `create_study`.
        tracking_uri: As for `load_study`.

    Raises:
        CtxoptError: There is no such study, or ctxopt did not make it.

    Example:
        >>> ctxopt.delete_study("verbs")
        >>> "verbs" in ctxopt.list_studies()
        False
    """
    url = storage_url(storage)
    with storage_errors(url):
        opened = open_existing_storage(url)
        catalogue = Catalogue(opened)
        parts = catalogue.parts_to_delete(name)
        if opened is None or not parts:
            uri = choose_tracking_uri(tracking_uri, None)
            if opened is None or not _delete_leftovers(name, url, uri, catalogue):
                raise unknown("study", name, catalogue.names(), redact(url, url))
            return
        uri = choose_tracking_uri(tracking_uri, catalogue.tracking_uri(name))
        uid = catalogue.owner(parts[-1]).uid
        warn_if_running(opened, name, parts)
        forget_study(cache_folder(), uid)
        try:
            with mlflow_errors(uri):
                delete_runs(uri, name, uid, is_shared=catalogue.has_copy(parts[-1]))
        except CtxoptError as error:
            _log.warning("%s\nThe study's runs are still there.", error)
        for part in parts:
            optuna.delete_study(study_name=part, storage=opened)


def _delete_leftovers(name: str, url: str, uri: str, catalogue: Catalogue) -> bool:
    """Delete the runs of a study that had no helper to leave behind. Return whether it had any.

    The study may only have moved to another storage, so nothing is done that cannot be undone.
    """
    try:
        with mlflow_errors(uri):
            uids = leftover_uids(uri, name, url, catalogue)
            for uid in uids:
                delete_runs(uri, name, uid, is_shared=False, keeps_files=True)
    except CtxoptError as error:
        _log.warning("%s\nAny runs of a deleted study of this name are still there.", error)
        return False
    if uids:
        _log.info(
            "The storage no longer has this study. Its runs in MLflow are now marked as deleted, "
            "and can be restored there. `mlflow gc` removes them and their files."
        )
    return bool(uids)
