"""Exports a study's vectors."""

from pathlib import Path

from ctxopt.api.outputs import check_output
from ctxopt.files import StrPath
from ctxopt.progress import Progress
from ctxopt.study.export import Export, ExportRequest, train_export
from ctxopt.study.opening import open_study
from ctxopt.study.storage.connection import storage_errors, storage_url
from ctxopt.study.storage.stored_study import StoredStudy
from ctxopt.tracking.mlflow_exports import check_model_name
from ctxopt.tracking.mlflow_store import choose_tracking_uri
from ctxopt.tracking.tracker import Tracker
from ctxopt.vectors.word2vec_files import check_vector_path

__all__ = ["ExportRequest", "export_study", "save_export"]


def export_study(
    name: str,
    path: StrPath,
    request: ExportRequest,
    storage: str | None,
    tracking_uri: str | None,
    progress: Progress,
) -> Export:
    """Do what `Study.export` does, and return all that the command prints of it."""
    url = storage_url(storage)
    with storage_errors(url):
        stored = open_study(url, name)
        uri = choose_tracking_uri(tracking_uri, stored.definition.tracking_uri)
        return save_export(stored, Path(path), request, uri, progress)


def save_export(
    stored: StoredStudy, path: Path, request: ExportRequest, tracking_uri: str, progress: Progress
) -> Export:
    """Train what a request names, save the vectors, and give MLflow a copy."""
    check_vector_path(path)
    if request.register is not None:
        check_model_name(request.register)
    check_output(path, stored.definition.settings.input_paths)
    export = train_export(stored.snapshot(), request, progress)
    export.vectors.save(path)
    Tracker(stored, tracking_uri).log_export(path, export, request.register)
    return export
