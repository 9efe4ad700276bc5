"""Reaches MLflow: the workspace's own database, or a server."""

import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from ctxopt.study.storage.connection import SQLITE, create_database, local_file, sqlite_url
from ctxopt.tracking.mlflow_schema import is_outdated, migrate, refuse_outdated
from ctxopt.tracking.mlflow_settings import no_retries

if TYPE_CHECKING:
    from mlflow import MlflowClient

_OWN_DATABASE = Path("mlruns/mlflow.db")
DEFAULT_TRACKING = f"{SQLITE}{_OWN_DATABASE}"
_DATABASE_SERVERS = ("postgresql", "mysql", "mssql")


def choose_tracking_uri(given: str | None, stored: str | None) -> str:
    """Return the first of: the given address, the study's, the environment's and the default."""
    return given or stored or os.environ.get("MLFLOW_TRACKING_URI") or DEFAULT_TRACKING


def is_server(uri: str) -> bool:
    """Return whether an address is that of an MLflow server, and not of a database."""
    return uri.startswith(("http://", "https://"))


def database_file(uri: str) -> Path | None:
    """Return the file of an SQLite store, or None for any other."""
    uri = re.sub(r"^sqlite\+\w+:", "sqlite:", uri)  # it may name a driver
    return local_file(uri) if uri.startswith(SQLITE) else None


def artifact_folder(database: Path, uid: str) -> Path:
    """Return where a study's artifacts lie, beside an SQLite store."""
    return database.absolute().parent / "artifacts" / uid


def open_client(uri: str) -> "MlflowClient":
    """Return a client of a store, to be used within `mlflow_settings`.

    A missing file is created. The workspace's own is migrated, and no other database is.
    """
    from mlflow import MlflowClient

    if database := database_file(uri):
        create_database(database, lambda draft: MlflowClient(draft).search_experiments())
        uri = sqlite_url(database.absolute())  # MLflow keeps one connection for each address
        is_own = database.resolve() == Path.cwd() / _OWN_DATABASE  # and not a link to another
        if is_own and is_outdated(uri):
            migrate(database)
    if database or uri.startswith(_DATABASE_SERVERS):
        refuse_outdated(uri)
    # A registry that the environment names is not checked, and MLflow would migrate it.
    client = MlflowClient(uri, registry_uri=uri)
    if is_server(uri):
        with no_retries():  # so that a silent server is waited for once
            client.search_experiments(max_results=1)
    return client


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
