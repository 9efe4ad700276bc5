"""Mirrors a study in MLflow: an experiment, a parent run, and a child run for each trial.

Every call brings the mirror up to date, whatever an earlier one left undone.
"""

import hashlib
import json
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ctxopt.study.recipe import Run
from ctxopt.study.record import Record
from ctxopt.study.settings import as_toml
from ctxopt.tracking.digest import Digest
from ctxopt.tracking.formats import markdown_text
from ctxopt.tracking.mlflow_entries import Entry, study_metrics, trial_entry
from ctxopt.tracking.mlflow_store import (
    artifact_folder,
    database_file,
    open_client,
    relocate_artifacts,
)
from ctxopt.tracking.report import render_report

if TYPE_CHECKING:
    from mlflow.entities import DatasetInput
    from mlflow.entities import Run as MlflowRun

STUDY_TAG, KEY_TAG, PARENT_TAG = "ctxopt.study", "ctxopt.key", "mlflow.parentRunId"
_PARENT_KEY = "study"


def _key(run: Run) -> str:
    return f"{run.stage}/{run.trial.number}"


class MlflowView:
    def __init__(self, record: Record, uri: str) -> None:
        self._record, self._blueprint = record, record.blueprint
        self.name = record.name
        self._database = database_file(uri)
        self._client = open_client(uri)
        self.experiment_id = self._open_experiment()
        self._runs = self._read_runs()

    def _open_experiment(self) -> str:
        from mlflow import MlflowException

        name, uid = self._record.name, self._blueprint.uid
        location = artifact_folder(self._database, uid).as_uri() if self._database else None
        experiment = self._client.get_experiment_by_name(name)
        if experiment is None:
            try:
                tags = {STUDY_TAG: uid, "mlflow.experimentKind": "custom_model_development"}
                return str(self._client.create_experiment(name, location, tags))
            except MlflowException:  # another host may have been quicker
                if (experiment := self._client.get_experiment_by_name(name)) is None:
                    raise
        if experiment.lifecycle_stage == "deleted":
            self._client.restore_experiment(experiment.experiment_id)
        if self._database and (owner := experiment.tags.get(STUDY_TAG)):
            old, new = experiment.artifact_location, artifact_folder(self._database, owner).as_uri()
            if old != new:
                relocate_artifacts(self._database, experiment.experiment_id, old, new)
        return str(experiment.experiment_id)

    def _read_runs(self) -> dict[str, "MlflowRun"]:
        """Where two hosts have logged the same thing at once, both keep the earliest."""
        found, token = defaultdict(list), None
        query = f"tags.`{STUDY_TAG}` = '{self._blueprint.uid}'"
        while True:
            page = self._client.search_runs([self.experiment_id], query, page_token=token)
            for run in page:
                found[run.data.tags[KEY_TAG]].append(run)
            if not (token := page.token):
                break
        for runs in found.values():
            runs.sort(key=lambda run: (run.info.start_time, run.info.run_id))
            for duplicate in runs[1:]:
                self._client.delete_run(duplicate.info.run_id)
        return {key: runs[0] for key, runs in found.items()}

    def _run(self, key: str, name: str, started: int, tags: dict[str, str]) -> "MlflowRun":
        if key not in self._runs:
            tags = tags | {STUDY_TAG: self._blueprint.uid, KEY_TAG: key}
            self._runs[key] = self._client.create_run(self.experiment_id, started, tags, name)
        return self._runs[key]

    @property
    def _parent_id(self) -> str:
        return str(self._run(_PARENT_KEY, self._record.name, _now(), {}).info.run_id)

    def log_trials(self, runs: Sequence[Run]) -> None:
        for run in runs:
            logged = self._runs.get(_key(run))
            if logged is None or logged.info.status == "RUNNING":
                self._log(_key(run), trial_entry(self._blueprint, run))

    def _log(self, key: str, entry: Entry) -> None:
        """The status is set last, so a run that is still RUNNING is known to be incomplete."""
        from mlflow.entities import Metric, Param

        run = self._run(key, entry.name, entry.started, entry.tags | {PARENT_TAG: self._parent_id})
        metrics = [Metric(name, value, entry.ended, 0) for name, value in entry.metrics.items()]
        metrics += [
            Metric("loss", loss, entry.ended, epoch) for epoch, loss in entry.losses.items()
        ]
        params = [Param(name, value) for name, value in entry.params.items()]
        self._client.log_batch(run.info.run_id, metrics, params)
        self._client.log_inputs(run.info.run_id, self._datasets())
        self._client.set_terminated(run.info.run_id, entry.status, entry.ended)
        self._runs[key] = self._client.get_run(run.info.run_id)

    def _datasets(self) -> list["DatasetInput"]:
        from mlflow.entities import Dataset, DatasetInput, InputTag

        corpus = hashlib.sha256(json.dumps(self._blueprint.corpus_files).encode()).hexdigest()
        sources = self._blueprint.settings.corpus
        used = [(Path(sources[0]).name or "corpus", corpus, ", ".join(sources), "training")]
        used += [(name, sha, name, "evaluation") for name, sha in self._blueprint.benchmark_files]
        return [
            DatasetInput(
                Dataset(name, sha[:16], "local", json.dumps({"uri": source[:4000]})),
                [InputTag("mlflow.data.context", context)],
            )
            for name, sha, source, context in used
        ]

    def log_study(self, digest: Digest) -> None:
        """Log every trial that is missing, and the study's summary."""
        from mlflow.entities import Metric, Param, RunTag

        self._runs = self._read_runs()
        self.log_trials([*self._record.runs(), *self._record.failures()])
        self._runs = self._read_runs()
        parent, settings = self._parent_id, self._blueprint.settings
        for key, run in self._runs.items():
            if key != _PARENT_KEY and run.data.tags[PARENT_TAG] != parent:
                self._client.set_tag(run.info.run_id, PARENT_TAG, parent)
        note = "\n\n".join(map(markdown_text, digest.answers()))
        self._client.log_batch(
            parent,
            [Metric(key, value, _now(), 0) for key, value in study_metrics(digest.result).items()],
            [Param("space", settings.space), Param("sampler", settings.sampler_name)],
            [RunTag("mlflow.note.content", note[:5000])],
        )
        self._client.log_inputs(parent, self._datasets())
        self._client.log_text(parent, as_toml(settings), "study.toml")
        self._client.log_dict(parent, digest.result.to_json(), "summary.json")
        self._client.log_text(parent, render_report(digest), "report.html")
        if digest.result.finished:
            self._client.set_terminated(parent)

    def log_vectors(self, path: Path) -> None:
        self._client.log_artifact(self._parent_id, str(path), "vectors")

    def delete(self) -> None:
        """A deleted experiment keeps its name taken, so it is renamed first."""
        for run in self._runs.values():
            self._client.delete_run(run.info.run_id)
        ours = STUDY_TAG in self._client.get_experiment(self.experiment_id).tags
        if ours and not self._client.search_runs([self.experiment_id], max_results=1):
            name = f"{self._record.name} (deleted {self._blueprint.uid})"
            self._client.rename_experiment(self.experiment_id, name)
            self._client.delete_experiment(self.experiment_id)


def _now() -> int:
    return int(time.time() * 1000)
