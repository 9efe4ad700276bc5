"""Records which cache entries each process has open, and for which study.

A process appends to a file of its own in the cache folder, and keeps that locked. The system drops
the lock however the process ends, so a locked file's entries are in use. Where files cannot be
locked, as on Lustre without `flock`, its entries count as in use until the process closes it.
"""

import fcntl
import hashlib
import json
import threading
import uuid
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

_OPEN, _CLOSED = ".open", ".closed"


class StudyLabel(NamedTuple):
    """A study that uses the cache."""

    uid: str
    name: str
    workspace: str


@dataclass(frozen=True)
class UseRecord:
    """The entries that one process has opened."""

    path: Path
    keys: set[str]
    study: StudyLabel | None
    is_running: bool


class CacheUse:
    """Writes one process's record, which is open for as long as this object lives.

    In a cache that is read-only or full, it writes nothing.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / f"use-{uuid.uuid4().hex}{_OPEN}"
        self._file: IO[bytes] | None = None
        self._written: set[str | StudyLabel] = set()
        self._lock = threading.Lock()

    def add_entry(self, key: str) -> None:
        """Protect an entry from clearing. Call it before looking whether the entry is there."""
        self._write(key)

    def name_study(self, uid: str, name: str) -> None:
        """Say which study the entries are for."""
        self._write(StudyLabel(uid, name, str(Path.cwd())))

    def _write(self, line: str | StudyLabel) -> None:
        if line in self._written:
            return
        with self._lock, suppress(OSError), _records_locked(self._path.parent, fcntl.LOCK_SH):
            if self._file is None:
                self._file = self._path.open("ab", buffering=0)
                weakref.finalize(self, _close, self._path, self._file)
                with suppress(OSError):
                    fcntl.flock(self._file, fcntl.LOCK_EX)
            self._file.write(json.dumps(line).encode() + b"\n")
            self._written.add(line)


def _close(path: Path, file: IO[bytes]) -> None:
    """Keep a study's record, under a name that equal records share. Delete any other."""
    with suppress(OSError), file:
        if _read_record(path).study:
            digest = hashlib.sha256(path.read_bytes()).hexdigest()[:32]
            path.replace(path.with_name(f"use-{digest}{_CLOSED}"))
        else:
            path.unlink()


@contextmanager
def _records_locked(folder: Path, operation: int) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "use.lock").open("a+b") as file:
        with suppress(OSError):
            fcntl.flock(file, operation)
        yield


@contextmanager
def frozen_records(folder: Path) -> Iterator[list[UseRecord]]:
    """Yield the records, while any process that wants a further entry waits."""
    with _records_locked(folder, fcntl.LOCK_EX):
        yield read_records(folder)


def read_records(folder: Path) -> list[UseRecord]:
    """Return the records of running processes, and those that studies have left."""
    records = []
    for path in folder.glob("use-*"):
        if path.suffix in (_OPEN, _CLOSED):
            with suppress(FileNotFoundError):  # its process has just ended
                records.append(_read_record(path))
    return records


def forget_study(folder: Path, uid: str) -> None:
    """Delete the records of a study that is gone, if this user may."""
    with suppress(OSError):
        for record in read_records(folder):
            if record.study and record.study.uid == uid and not record.is_running:
                record.path.unlink(missing_ok=True)


def _read_record(path: Path) -> UseRecord:
    keys, study = set(), None
    with path.open("rb") as file:
        is_running = path.suffix == _OPEN and _is_locked(file)
        for line in file:
            with suppress(ValueError, TypeError):  # a line that a full disk cut short
                value = json.loads(line)
                if isinstance(value, str):
                    keys.add(value)
                else:
                    study = StudyLabel(*value)
    return UseRecord(path, keys, study, is_running)


def _is_locked(file: IO[bytes]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError:
        return True
    return False
