"""Exports a study's model."""

from typing import NamedTuple

from ctxopt.api.outputs import model_output
from ctxopt.files import StrPath
from ctxopt.progress import Progress
from ctxopt.reporting.exports import export_lines
from ctxopt.study.export import ExportRequest, build_export
from ctxopt.study.opening import open_study
from ctxopt.study.storage.connection import storage_errors, storage_url
from ctxopt.study.storage.stored_study import StoredStudy
from ctxopt.tracking.mlflow_exports import check_model_name
from ctxopt.tracking.mlflow_store import choose_tracking_uri
from ctxopt.tracking.tracker import Tracker

__all__ = ["Destination", "ExportRequest", "export_study", "save_export"]


class Destination(NamedTuple):
    """Where and how an export is saved."""

    path: StrPath
    format: str | None
    forms: bool  # whether a word file has a row for every form
    register: str | None  # the name of the MLflow model that it becomes


def export_study(
    name: str,
    request: ExportRequest,
    destination: Destination,
    storage: str | None,
    tracking_uri: str | None,
    progress: Progress,
) -> list[str]:
    """Do what `Study.export` does, and return the lines that the command prints."""
    url = storage_url(storage)
    with storage_errors(url):
        stored = open_study(url, name)
        uri = choose_tracking_uri(tracking_uri, stored.definition.tracking_uri)
        return save_export(stored, request, destination, uri, progress)[1]


def save_export(
    stored: StoredStudy,
    request: ExportRequest,
    destination: Destination,
    tracking_uri: str,
    progress: Progress,
) -> tuple[float | None, list[str]]:
    """Build and save a model, and give MLflow a copy. Return its score, and what to say of it."""
    settings = stored.definition.settings
    inputs, language = settings.input_paths, settings.reading.language
    path, layout = model_output(destination.path, destination.format, inputs, language)
    if destination.register is not None:
        check_model_name(destination.register)
    export = build_export(stored.snapshot(), request, progress)
    if destination.register is not None:
        export.model.check_has_vectors()
    if layout:
        saved = export.folder(layout)
        saved.model.save(path, layout)
    else:
        saved = export.word_file(by_form=destination.forms)
        saved.model.vectors.save(path)
    Tracker(stored, tracking_uri).log_export(path, export, saved, destination.register)
    return saved.score, export_lines(export, saved, path, layout)
