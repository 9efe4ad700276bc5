"""Keeps MLflow from migrating a database, and migrates the workspace's own.

MLflow migrates an older database as it opens it, and earlier versions are then locked out.
"""

import logging
import sqlite3
from contextlib import closing
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from ctxopt.errors import CtxoptError
from ctxopt.study.storage.connection import BUSY_SECONDS, check_database, connect, sqlite_url

_log = logging.getLogger("ctxopt")


def is_outdated(url: str) -> bool:
    """Return whether a database is an earlier MLflow's. Refuse a later one's, or someone else's."""
    from alembic.migration import MigrationContext
    from mlflow import __version__

    tables = check_database(url, "experiments", "MLflow")
    if "experiments" not in tables:
        return False
    with connect(url) as connection:
        revision = MigrationContext.configure(connection).get_current_revision()
    if revision is None:
        raise CtxoptError("It is a database, but not one of MLflow, so it is left alone.")
    if revision not in _revisions():
        raise CtxoptError(
            f"Its database is of a later MLflow than {__version__}, so it is left alone. "
            "Upgrade MLflow, or choose another store with --tracking-uri."
        )
    return revision != _revisions()[0]


def refuse_outdated(url: str) -> None:
    """Refuse a database that MLflow would migrate, or could not open."""
    from mlflow import __version__

    if is_outdated(url):
        raise CtxoptError(
            f"Its database is of an earlier MLflow than {__version__}, and is left alone, since "
            "a migration would lock that version out. Install that version, choose another store "
            "with --tracking-uri, or back the database up and run `mlflow db upgrade` on it."
        )


@cache
def _revisions() -> list[str]:
    """Return the revisions of the schema that the installed MLflow knows, its own first."""
    from alembic.script import ScriptDirectory

    scripts = ScriptDirectory(str(files("mlflow.store") / "db_migrations"))
    return [script.revision for script in scripts.walk_revisions()]


def migrate(database: Path) -> None:
    """Bring an SQLite file up to the installed MLflow, and say so.

    MLflow's migrations are no transaction, so they run on a draft. That is written back in one
    transaction, and not renamed, since other processes may have the file open.
    """
    from mlflow import __version__, db

    with (
        closing(sqlite3.connect(database, BUSY_SECONDS, isolation_level=None)) as live,
        TemporaryDirectory(prefix=f"{database.name}-", dir=database.parent) as folder,
    ):
        # In this mode the lock is held until the connection closes. It is set once the lock is
        # won, since two processes that each held on to a shared lock would wait for each other.
        live.execute("BEGIN EXCLUSIVE")
        live.execute("PRAGMA locking_mode = EXCLUSIVE")
        live.execute("COMMIT")
        draft = Path(folder, "draft.db").absolute()
        with closing(sqlite3.connect(draft)) as copy:
            live.backup(copy)
            if not is_outdated(sqlite_url(draft)):  # another process was quicker
                return
            db.upgrade.main([sqlite_url(draft)], standalone_mode=False)
            copy.backup(live)
    _log.warning("Migrated %s to MLflow %s. Older versions cannot open it.", database, __version__)
