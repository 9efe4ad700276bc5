"""Mirrors a study in MLflow: an experiment, a parent run, and a child run for each trial.

Every call brings the mirror up to date, whatever an earlier one left undone.
"""

import hashlib
import json
import logging
import math
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ctxopt.errors import CtxoptError
from ctxopt.files import writing
from ctxopt.reporting.report import render_report
from ctxopt.reporting.summary import Summary
from ctxopt.study.export import Export, ScoredView
from ctxopt.study.settings import as_toml
from ctxopt.study.storage.stored_study import StoredStudy
from ctxopt.study.storage.trial_result import TrialFailure, TrialResult
from ctxopt.tracking.mlflow_description import DESCRIPTION_TAG, description
from ctxopt.tracking.mlflow_entries import (
    CONFIGURATION_TAG,
    RunEntry,
    answer_tags,
    parent_metrics,
    trial_entry,
)
from ctxopt.tracking.mlflow_experiment import (
    KEY_TAG,
    PARENT_KEY,
    STUDY_TAG,
    StudyIdentity,
    all_pages,
    find_experiment,
    follow_moved_workspace,
    open_experiment,
    study_runs,
)
from ctxopt.tracking.mlflow_exports import export_facts, export_folder
from ctxopt.tracking.mlflow_parameters import parent_parameters, study_parameters
from ctxopt.tracking.mlflow_settings import upload_timeout
from ctxopt.tracking.mlflow_store import is_server, open_client
from ctxopt.tracking.mlflow_text import MAX_VALUE_LENGTH
from ctxopt.tracking.mlflow_views import (
    ALL_TRIALS,
    SEARCH_TRIALS,
    run_route,
    runs_route,
    save_views,
    trials_route,
)
from ctxopt.tracking.run_names import is_earlier_name

if TYPE_CHECKING:
    from mlflow.entities import DatasetInput, Run

PARENT_TAG = "mlflow.parentRunId"
ANSWER_TAG = "answer"  # on a trial's run: the targets whose answer it is
# MLflow's errors when another process has just removed a duplicate run, or added the same input.
_CLASHES = ("INVALID_PARAMETER_VALUE", "BAD_REQUEST")
_ATTEMPTS = 4

_log = logging.getLogger("ctxopt")


def find_routes(stored: StoredStudy, uri: str) -> tuple[str, str] | None:
    """Return the pages of a study's answer and of all its runs. After a move, mend paths."""
    client = open_client(uri)
    follow_moved_workspace(client, uri)
    experiment = find_experiment(client, _identity(stored))
    if experiment is None:
        return None
    experiment_id = str(experiment.experiment_id)
    is_parent = (
        f"tags.`{KEY_TAG}` = '{PARENT_KEY}' AND tags.`{STUDY_TAG}` = '{stored.definition.uid}'"
    )
    parent = next(all_pages(client.search_runs, [experiment_id], is_parent, max_results=1), None)
    table = trials_route(experiment)
    if parent is None:
        return table, table
    # Until the run has ended, its report is missing or older than its description.
    tab = "/artifacts/report.html" if parent.info.status == "FINISHED" else ""
    return run_route(experiment_id, parent.info.run_id, tab), table


def _identity(stored: StoredStudy) -> StudyIdentity:
    return StudyIdentity(stored.name, stored.definition.uid, stored.has_copy)


class MlflowMirror:
    """One study's runs in one store. `flags` go into each command to copy."""

    def __init__(self, stored: StoredStudy, uri: str, flags: Sequence[str] = ()) -> None:
        self._flags = flags
        self._name = stored.name
        self._definition = stored.definition
        self._client = open_client(uri)
        self._uri = uri
        first_name = stored.definition.settings.name
        self.experiment_id = open_experiment(self._client, uri, _identity(stored), first_name)
        self._read_runs()

    def _read_runs(self) -> None:
        self._runs = study_runs(self._client, self.experiment_id, self._definition.uid)

    def _run(self, key: str, name: str, started: int, tags: dict[str, str]) -> "Run":
        """Return the run with this key, which is created if there is none."""
        if key not in self._runs:
            tags = {tag: value[:MAX_VALUE_LENGTH] for tag, value in tags.items()}
            tags |= {STUDY_TAG: self._definition.uid, KEY_TAG: key}
            self._runs[key] = self._client.create_run(self.experiment_id, started, tags, name)
        return self._runs[key]

    @property
    def _parent_id(self) -> str:
        return str(self._run(PARENT_KEY, self._name, _now(), {}).info.run_id)

    def log_trials(self, trials: Sequence[TrialResult | TrialFailure]) -> None:
        """Log each of these trials that has no run, or an incomplete one."""
        for trial in trials:
            logged = self._runs.get(trial.key)
            if logged is None or logged.info.status == "RUNNING":
                self._log(trial.key, trial_entry(self._definition, trial))

    def _log(self, key: str, entry: RunEntry) -> None:
        """Write a run. Its status is set last, so one that is still RUNNING is incomplete."""
        from mlflow.entities import Metric, Param

        run = self._run(key, entry.name, entry.started, entry.tags | {PARENT_TAG: self._parent_id})
        metrics = [Metric(name, value, entry.ended, 0) for name, value in entry.metrics.items()]
        metrics += [
            Metric("loss", loss, entry.ended, epoch) for epoch, loss in entry.losses.items()
        ]
        params = [Param(*item) for item in entry.params.items() if item[0] not in run.data.params]
        self._client.log_batch(run.info.run_id, metrics, params)
        self._client.log_inputs(run.info.run_id, self._datasets())
        self._client.set_terminated(run.info.run_id, entry.status, entry.ended)
        self._runs[key] = self._client.get_run(run.info.run_id)

    def _datasets(self) -> list["DatasetInput"]:
        """Return the corpus and the benchmarks, as MLflow records a run's inputs."""
        from mlflow.entities import Dataset, DatasetInput, InputTag

        corpus = hashlib.sha256(json.dumps(self._definition.corpus_files).encode()).hexdigest()
        sources = self._definition.settings.corpus
        used = [(Path(sources[0]).name or "corpus", corpus, ", ".join(sources), "training")]
        used += [(name, sha, name, "evaluation") for name, sha in self._definition.benchmark_files]
        return [
            DatasetInput(
                Dataset(name, sha[:16], "local", json.dumps({"uri": source[:4000]})),
                [InputTag("mlflow.data.context", context)],
            )
            for name, sha, source, context in used
        ]

    def log_study(self, summary: Summary) -> None:
        """Log every trial that is missing, and the study's summary."""
        from mlflow import MlflowException

        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                self._log_study(summary)
                break
            except MlflowException as error:
                if not (attempts_left and error.error_code in _CLASHES):
                    raise

    def _log_study(self, summary: Summary) -> None:
        trials: list[TrialResult | TrialFailure] = [*summary.snapshot.trials]
        trials += summary.snapshot.failures
        # Other hosts may be logging too, so the runs are read before and after.
        self._read_runs()
        self.log_trials(trials)
        self._read_runs()
        parent = self._parent_id
        for key, run in self._runs.items():
            if key != PARENT_KEY and run.data.tags.get(PARENT_TAG) != parent:
                self._client.set_tag(run.info.run_id, PARENT_TAG, parent)
        for trial in trials:
            self._update_earlier_run(trial)
        answers = _answer_trials(summary)
        self._mark_answers(answers)
        self._log_parent(summary, answers)

    def _update_earlier_run(self, trial: TrialResult | TrialFailure) -> None:
        """Give a run of an earlier release its name, its whole configuration and new parameters."""
        run, entry = self._runs.get(trial.key), trial_entry(self._definition, trial)
        if run is None:
            return
        self._add_parameters(trial.key, entry.params)
        if run.info.run_name != entry.name and is_earlier_name(run.info.run_name, trial):
            self._client.update_run(run.info.run_id, name=entry.name)
        configuration = entry.tags.get(CONFIGURATION_TAG, "")[:MAX_VALUE_LENGTH]
        if configuration and configuration != run.data.tags.get(CONFIGURATION_TAG):
            self._client.set_tag(run.info.run_id, CONFIGURATION_TAG, configuration)

    def _add_parameters(self, key: str, params: dict[str, str]) -> None:
        """Give a run those parameters that it lacks. MLflow lets none change."""
        from mlflow.entities import Param

        run = self._runs.get(key)
        if run and (missing := params.keys() - run.data.params.keys()):
            batch = [Param(name, params[name]) for name in missing]
            self._client.log_batch(run.info.run_id, params=batch)

    def _mark_answers(self, answers: dict[str, TrialResult]) -> None:
        """Tag each answer's run with its targets, and untag a run that is no longer an answer."""
        for key, run in self._runs.items():
            targets = ", ".join(target for target, trial in answers.items() if trial.key == key)
            if targets and targets != run.data.tags.get(ANSWER_TAG):
                self._client.set_tag(run.info.run_id, ANSWER_TAG, targets[:MAX_VALUE_LENGTH])
            elif not targets and ANSWER_TAG in run.data.tags:
                self._client.delete_tag(run.info.run_id, ANSWER_TAG)

    def _log_parent(self, summary: Summary, answers: dict[str, TrialResult]) -> None:
        """Write the parent run, which stands for the answers."""
        from mlflow.entities import Metric

        parent, result = self._parent_id, summary.result
        params = study_parameters(self._definition)
        if answers and result.finished:  # a parameter can never change, as a provisional answer may
            params = parent_parameters(self._definition, [*answers.values()])
        self._add_parameters(PARENT_KEY, params)

        logged = self._runs[PARENT_KEY].data.metrics
        batch = [
            Metric(key, math.nan if value is None else value, _now(), 0)
            for key, value in parent_metrics(self._definition, result, answers).items()
            if value is not None or key in logged  # a metric can be overwritten, but not deleted
        ]
        self._client.log_batch(parent, metrics=batch)
        self._client.log_inputs(parent, self._datasets())
        if self._reaches_artifacts():
            self._log_text("study.toml", as_toml(self._definition.settings))
            self._log_text("summary.json", json.dumps(result.to_json(), indent=2))
            self._log_text("report.html", render_report(summary, self._flags))
        self.log_status(summary)

    def log_status(self, summary: Summary) -> None:
        """Give the parent run the answer so far, and say in its name if the study is unfinished."""
        from mlflow.entities import RunTag

        parent = self._parent_id
        links = {"All runs": runs_route(self.experiment_id)}
        if save_views(self._client, self.experiment_id, self._definition):
            links = {
                "All trials, the best first": runs_route(self.experiment_id, ALL_TRIALS),
                "The search's trials alone": runs_route(self.experiment_id, SEARCH_TRIALS),
            }
        has_several = len(self._definition.targets) > 1
        for target, trial in _answer_trials(summary).items():
            if trial.key in self._runs:
                run_id = self._runs[trial.key].info.run_id
                title = f"The answer's run for {target}" if has_several else "The answer's run"
                links[title] = run_route(self.experiment_id, run_id)
        logged = self._client.get_run(parent)
        present = logged.data.tags.get(DESCRIPTION_TAG, "")
        tags = {key: value[:MAX_VALUE_LENGTH] for key, value in answer_tags(summary.result).items()}
        tags[DESCRIPTION_TAG] = description(summary, links, present, self._flags)
        self._client.log_batch(parent, tags=[RunTag(key, value) for key, value in tags.items()])
        if status := summary.status:
            state = "RUNNING" if status.is_running else "SCHEDULED"  # MLflow has none for a pause
            self._client.update_run(parent, state, f"{self._name} ({status.short})")
        else:
            self._client.update_run(parent, name=self._name)
            self._client.set_terminated(parent, end_time=logged.info.end_time)

    def log_export(self, path: Path, export: Export, saved: ScoredView) -> None:
        """Add a saved file or folder to the parent run, with a record of what it holds."""
        if self._reaches_artifacts():
            folder, facts = export_folder(export, saved), export_facts(self._name, export, saved)
            with upload_timeout():
                if path.is_dir():
                    for file in sorted(path.iterdir()):
                        self._log_file(file, f"{folder}/{path.name}")
                else:
                    self._log_file(path, folder)
            self._log_text(f"{path.name}.json", json.dumps(facts, indent=2), folder)

    def _log_text(self, name: str, text: str, folder: str | None = None) -> None:
        with TemporaryDirectory() as scratch:
            with writing(Path(scratch, name)) as file:
                file.write(text.encode())
            self._log_file(Path(scratch, name), folder)

    def _log_file(self, path: Path, folder: str | None = None) -> None:
        """Add a file to the parent run. MLflow's own error for a full disk names no path."""
        location = self._client.get_run(self._parent_id).info.artifact_uri
        try:
            self._client.log_artifact(self._parent_id, str(path), folder)
        except OSError as error:
            reason = error.strerror or error
            raise CtxoptError(f"Cannot copy {path.name} to {location}: {reason}.") from None

    def _reaches_artifacts(self) -> bool:
        """Return whether files can be added to the parent run, and warn if they cannot."""
        location = self._client.get_run(self._parent_id).info.artifact_uri
        if is_server(self._uri) or not location.startswith("mlflow-artifacts:"):
            return True
        _log.warning(
            "An MLflow server keeps this study's files, so none was added. "
            "Give its address with --tracking-uri."
        )
        return False


def _answer_trials(summary: Summary) -> dict[str, TrialResult]:
    """Return the trial of each target's answer, unless its helper study has been deleted."""
    return {
        target.target: summary.trial_by_text[target.answer.configuration]
        for target in summary.result.results
        if target.answer and target.answer.configuration in summary.trial_by_text
    }


def _now() -> int:
    return int(time.time() * 1000)
