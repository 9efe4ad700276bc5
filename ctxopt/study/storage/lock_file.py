"""A lock that is a file, as Optuna's own for a journal is, and that names its holder."""

import fcntl
import json
import os
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import IO

from optuna.storages.journal import JournalFileOpenLock

from ctxopt.samplers.process import Process

_MAX_PAUSE_SECONDS = 0.1


class LockFile(JournalFileOpenLock):
    """A lock that is broken at once if its holder is seen to be dead, and else after a grace."""

    def __init__(self, path: Path, grace_seconds: float) -> None:
        self._path = path
        self._grace_seconds = grace_seconds

    def acquire(self) -> bool:
        pause = 0.001
        first_seen: dict[tuple[int, int], float] = {}
        while not self._create():
            # Another user's lock cannot be opened for writing, which NFS asks of `flock`.
            mode = "r+b" if os.access(self._path, os.W_OK) else "rb"
            with suppress(FileNotFoundError), self._path.open(mode) as file:
                status, now = os.fstat(file.fileno()), time.monotonic()
                since = first_seen.setdefault((status.st_ino, status.st_mtime_ns), now)
                if _holder_is_dead(file) or now - since > self._grace_seconds:
                    self._break(file)
            time.sleep(pause)
            pause = min(2 * pause, _MAX_PAUSE_SECONDS)
        return True

    def release(self) -> None:
        self._path.unlink(missing_ok=True)

    def _create(self) -> bool:
        """Return whether the file could be made. Through a link, it never lacks its content."""
        draft = self._path.with_name(f".{uuid.uuid4().hex}.part")
        try:
            try:
                draft.write_text(json.dumps(Process.current()))
                os.link(draft, self._path)
            except FileExistsError:
                raise
            except OSError:  # a full disk, or a file system without links
                self._path.touch(exist_ok=False)
        except FileExistsError:
            return False
        finally:
            with suppress(OSError):
                draft.unlink()
        return True

    def _break(self, file: IO[bytes]) -> None:
        """Remove a stale lock, and not the new one of another waiter that was quicker."""
        with suppress(OSError):
            fcntl.flock(file, fcntl.LOCK_EX)
        if os.path.samestat(os.fstat(file.fileno()), self._path.stat()):
            self._path.unlink()


def _holder_is_dead(file: IO[bytes]) -> bool:
    try:
        return Process(*json.load(file)).is_running() is False
    except (ValueError, TypeError):  # Optuna's own lock is empty
        return False
