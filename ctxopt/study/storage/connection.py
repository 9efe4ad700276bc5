"""Opens Optuna's storage, and keeps its password out of every message."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote, unquote

import optuna
from filelock import FileLock
from optuna.exceptions import StorageInternalError
from optuna.storages import BaseStorage, InMemoryStorage, RDBStorage
from sqlalchemy import Connection, NullPool, create_engine, inspect
from sqlalchemy.exc import SQLAlchemyError

from ctxopt.errors import CtxoptError
from ctxopt.library_logs import levels_restored, quieten_optuna
from ctxopt.study.storage.journal import open_journal
from ctxopt.study.storage.outages import outwait_outages

DEFAULT_STORAGE = "sqlite:///studies/optuna.db"
SQLITE = "sqlite:///"
WRITE_ERRORS = (SQLAlchemyError, StorageInternalError, OSError)  # of a database, or of a journal
BUSY_SECONDS = 120  # that a connection to SQLite waits for another's lock
# What lies between the user's name and the last @, however the scheme before that is mistyped.
_USER_PASSWORD = re.compile(r"^\s*(?:[\w+]*://[^:/]*:|(?:[\w+]*(?::/*|/+))?[^:/]*:(?!//))(.+)@")
_PARAMETER_PASSWORD = re.compile(r"(?:password|passwd|pwd|token)(?:=|%3D)([^&;]+)", re.IGNORECASE)
_PASSWORD_PART = re.compile(r"[A-Za-z0-9]{3,}")
_URL_WITH_A_TYPO = re.compile(r"(postgres|mysql|mariadb|mssql|oracle|sqlite)[\w+]*(:|//)|.*:.*@")


def redact(text: str, url: str) -> str:
    """Return `text` without any password that `url` holds."""
    passwords = _PARAMETER_PASSWORD.findall(url) + _USER_PASSWORD.findall(url)
    for password in passwords:
        # A driver takes what follows an unescaped @ for the host, and prints it.
        for form in filter(None, (password, unquote(password), *password.split("@"))):
            text = text.replace(form, "***")
        # A library cuts it at other marks too, escapes them, or lowers its case as a host's.
        for part in _PASSWORD_PART.findall(f"{password} {unquote(password)}"):
            text = re.sub(part, "***", text, flags=re.IGNORECASE)
    return text


def storage_url(given: str | None) -> str:
    """Return a database's URL, or the path of a journal file."""
    if not given or "://" in given:
        return given or DEFAULT_STORAGE
    # A mistyped URL must not become a file that is named after its password.
    if _URL_WITH_A_TYPO.match(given) and not Path(given).is_file():
        raise CtxoptError(
            "The storage is not a valid URL. Write it as SCHEME://USER@HOST/DATABASE."
        )
    if given.endswith((".db", ".sqlite", ".sqlite3")):
        return sqlite_url(Path(given))
    return given


def storage_flags(storage: str | None) -> list[str]:
    """Return the flags by which a printed command finds this storage.

    They reach reports and MLflow, so a URL that could hold a password is left for the user to add.
    """
    if not storage or storage_url(storage) == storage_url(os.environ.get("CTXOPT_STORAGE")):
        return []
    may_hold_password = "?" in storage or _USER_PASSWORD.match(storage)
    return ["--storage", "YOUR_URL" if may_hold_password and not local_file(storage) else storage]


def sqlite_url(path: Path) -> str:
    """Return the URL of an SQLite file, whose path may hold `%`, `?` and the like."""
    return SQLITE + quote(str(path))


def local_file(url: str) -> Path | None:
    """Return the file of a journal or of an SQLite database, or None for a server."""
    if "://" not in url:
        return Path(url)
    if url.startswith(SQLITE):
        return Path(unquote(url.removeprefix(SQLITE).partition("?")[0]))
    return None


def connect(url: str) -> Connection:
    """Return a connection to a database that adds no schema to it."""
    options = {"timeout": BUSY_SECONDS} if local_file(url) else {}
    return create_engine(url, poolclass=NullPool, connect_args=options).connect()


def check_database(url: str, table: str, owner: str) -> list[str]:
    """Return a database's tables, and refuse one that lacks this table and is someone else's.

    Opening it would add a schema. A server's database may hold other tables too, unless Alembic
    keeps their version: Optuna and MLflow would each take that for their own.
    """
    path = local_file(url)
    with connect(url) as connection:
        tables = inspect(connection).get_table_names()
    is_taken = bool(tables) if path else "alembic_version" in tables
    if is_taken and table not in tables:
        name = path or redact(url, url)
        raise CtxoptError(f"{name} is a database, but not one of {owner}, so it is left alone.")
    return tables


def create_database(path: Path, initialise: Callable[[str], object]) -> None:
    """Have a new SQLite file appear with all its tables, however many processes ask at once."""
    if path.exists():
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}-lock"):
        if not path.exists():
            with TemporaryDirectory(prefix=f"{path.name}-", dir=path.parent) as folder:
                draft = Path(folder, "draft.db").absolute()
                initialise(sqlite_url(draft))
                draft.rename(path)


@contextmanager
def storage_errors(url: str) -> Iterator[None]:
    """Turn a database's errors into one line without its password."""
    try:
        yield
    except (SQLAlchemyError, StorageInternalError) as error:
        cause = error.__cause__ or error
        reason = str(getattr(cause, "orig", cause)).strip().partition("\n")[0].rstrip(".")
        raise CtxoptError(redact(f"The storage {url} failed: {reason}.", url)) from None


def open_storage(url: str) -> BaseStorage:
    """Open a storage, and create it if it is a file that does not exist."""
    quieten_optuna()
    path = local_file(url)
    if path and "://" not in url:
        return open_journal(path)
    options = {"connect_args": {"timeout": BUSY_SECONDS}} if path else {"pool_pre_ping": True}
    with storage_errors(url), levels_restored([logging.getLogger("alembic")]):  # Optuna sets it
        if path:
            create_database(path, lambda draft: RDBStorage(_literal(draft)).engine.dispose())
        try:
            if path or "{SCHEMA_VERSION}" not in url:  # which only Optuna can fill in
                check_database(url, "studies", "Optuna")
            storage = RDBStorage(_literal(url), engine_kwargs=options)
        except (ImportError, ValueError, RuntimeError) as error:
            message = f"Cannot open the storage {url}: {error.__cause__ or error}."
            if url.startswith("postgres"):
                message += " Install the `postgres` extra, and use postgresql+psycopg://."
            raise CtxoptError(redact(message, url)) from None
    cached = optuna.storages.get_storage(storage)
    if not path:
        outwait_outages(cached)
    return cached


def _literal(url: str) -> str:
    """Return a URL with its braces doubled, since Optuna takes it for a format string."""
    return re.sub(r"(\{SCHEMA_VERSION\})|[{}]", lambda found: found[1] or 2 * found[0], url)


def open_existing_storage(url: str) -> BaseStorage | None:
    """Open a storage, or return None for a missing file: looking for a study creates nothing."""
    path = local_file(url)
    return None if path and not path.exists() else open_storage(url)


def copy_to_memory(storage: BaseStorage, names: Iterable[str]) -> BaseStorage:
    """Return a storage in memory with a copy of some Optuna studies."""
    memory = InMemoryStorage()
    for name in names:
        optuna.copy_study(from_study_name=name, from_storage=storage, to_storage=memory)
    return memory
