"""Reaches MLflow: the workspace's own database, or a server."""

import logging
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from ctxopt.study.storage.connection import (
    SQLITE,
    check_database,
    create_database,
    local_file,
    sqlite_url,
)

if TYPE_CHECKING:
    from mlflow import MlflowClient

DEFAULT_TRACKING = f"{SQLITE}mlruns/mlflow.db"
_DATABASE_SERVERS = ("postgresql", "mysql", "mssql")
ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    # With MLflow's own limits, one call to a server that is down blocks for four minutes.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "10",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_UV_AUTO_DETECT": "false",  # or a model would get the workspace's uv.lock
}


def choose_tracking_uri(given: str | None, stored: str | None) -> str:
    """Return the first of: the given address, the study's, the environment's and the default."""
    return given or stored or os.environ.get("MLFLOW_TRACKING_URI") or DEFAULT_TRACKING


def is_server(uri: str) -> bool:
    """Return whether an address is that of an MLflow server, and not of a database."""
    return uri.startswith(("http://", "https://"))


def database_file(uri: str) -> Path | None:
    """Return the file of an SQLite store, or None for any other."""
    return local_file(uri) if uri.startswith(SQLITE) else None


def artifact_folder(database: Path, uid: str) -> Path:
    """Return where a study's artifacts lie, beside an SQLite store."""
    return database.absolute().parent / "artifacts" / uid


def open_client(uri: str) -> "MlflowClient":
    """Return a client of a store, which is created if it is a file that does not exist."""
    for name, value in ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    from mlflow import MlflowClient  # only now: it reads the environment, and takes seconds

    # Their retry messages would repeat our one warning, and can hold the URI's password.
    for noisy in ("mlflow", "alembic", "urllib3"):
        logging.getLogger(noisy).setLevel(logging.ERROR)
    logging.getLogger("mlflow.store.db").setLevel(logging.CRITICAL)  # it logs what it then raises
    if database := database_file(uri):
        create_database(database, lambda draft: MlflowClient(draft).search_experiments())
        uri = sqlite_url(database.absolute())  # MLflow keeps one connection for each address
    if database or uri.startswith(_DATABASE_SERVERS):
        check_database(uri, "experiments", "MLflow")
    return MlflowClient(uri)


def relocate_artifacts(database: Path, experiment_id: str, old: str, new: str) -> None:
    """Rewrite an experiment's paths after a move. MLflow stores them absolute, with no setter."""
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        connection.execute(
            "UPDATE runs SET artifact_uri = replace(artifact_uri, ?, ?) WHERE experiment_id = ?",
            (old, new, experiment_id),
        )
        connection.execute(
            "UPDATE experiments SET artifact_location = ? WHERE experiment_id = ?",
            (new, experiment_id),
        )
