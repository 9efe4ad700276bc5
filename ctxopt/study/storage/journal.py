"""Opens a journal file so that it survives a full disk and a killed worker."""

import logging
import mmap
from pathlib import Path
from typing import Any

from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend

from ctxopt.errors import CtxoptError
from ctxopt.files import JOURNAL_START, starts_with
from ctxopt.study.storage.lock_file import LockFile

# A dead host's lock stops all leases from being renewed, so it must give way before they end.
LOCK_GRACE_SECONDS = 15

_log = logging.getLogger("ctxopt")


def open_journal(path: Path) -> JournalStorage:
    """Open a journal, and create it if there is none. Any other file is refused."""
    size = path.stat().st_size if path.is_file() else 0
    if size and not starts_with(path, JOURNAL_START[:size]):
        raise CtxoptError(f"{path} is not a journal of Optuna, so it is left alone.")
    path.parent.mkdir(parents=True, exist_ok=True)
    absolute = path.absolute()
    # Optuna's default lock is a link. After a move a stale one dangles, and never gives way.
    old_lock = Path(f"{absolute}.lock")
    if old_lock.is_symlink() and not old_lock.exists():
        old_lock.unlink(missing_ok=True)
    return JournalStorage(_Journal(absolute))


class _Journal(JournalFileBackend):
    """A journal file with a repairing lock, whose errors name it."""

    def __init__(self, path: Path) -> None:
        super().__init__(str(path), _RepairingLock(path))
        self._path = path

    def append_logs(self, logs: list[dict[str, Any]]) -> None:
        try:
            super().append_logs(logs)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self._path)) from None


class _RepairingLock(LockFile):
    """A journal's write lock, whose holder removes a half-written last record.

    Optuna would join the next record to it, and could then never read the journal again. The
    holder looks for one that a killed process has left, and for its own after a failed write.
    """

    def __init__(self, journal: Path) -> None:
        super().__init__(Path(f"{journal}.lock"), LOCK_GRACE_SECONDS)
        self._journal = journal

    def acquire(self) -> bool:
        super().acquire()
        try:
            if self._remove_torn_record():
                _log.warning("Removed a half-written last record from %s.", self._journal)
        except BaseException:
            super().release()
            raise
        return True

    def release(self) -> None:
        try:
            self._remove_torn_record()
        finally:
            super().release()

    def _remove_torn_record(self) -> bool:
        """Return whether there was one."""
        size = self._journal.stat().st_size
        if not size:
            return False
        with self._journal.open("r+b") as file:
            with mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ) as content:
                whole = content.rfind(b"\n") + 1
            if whole < size:
                file.truncate(whole)
        return whole < size
