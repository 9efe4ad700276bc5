"""Names a process, so that another on its machine can tell whether it still runs."""

import os
import socket
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

# Places in /proc/PID/stat, counted from the field after the program's name.
_STATE, _THREADS, _STARTED = 0, 17, 19


class Process(NamedTuple):
    """A process. On Linux no other has the same fields, and elsewhere a later one may."""

    host: str
    pid: int
    # The boot and the namespaces in which `pid` and `started` have their meaning, if known.
    # Machines and containers can share a name, and yet not see each other's processes.
    scope: str | None
    started: str | None  # tells it from a later process that is given its id

    @classmethod
    def current(cls) -> "Process":
        """Return the process that calls this."""
        status = _status(os.getpid())
        started = status[_STARTED] if status else None
        return cls(socket.gethostname(), os.getpid(), _scope(), started)

    def is_running(self) -> bool | None:
        """Return whether the process runs, or None if that cannot be seen from here."""
        if self.scope is None or (self.host, self.scope) != (socket.gethostname(), _scope()):
            return None
        try:
            os.kill(self.pid, 0)  # signal 0 only asks whether the process exists
        except ProcessLookupError:
            return False
        except PermissionError:  # it is another user's
            pass
        status = _status(self.pid)
        if status is None:
            return None
        is_zombie = status[_STATE] in "ZX" and int(status[_THREADS]) <= 1
        return not is_zombie and self.started in (None, status[_STARTED])


def _scope() -> str | None:
    with suppress(OSError):
        if sys.platform == "darwin":
            return _boot_of_macos()
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        scope = f"{boot} {os.readlink('/proc/self/ns/pid')}"
        with suppress(FileNotFoundError):  # before Linux 5.6
            scope += f" {os.readlink('/proc/self/ns/time')}"
        return scope
    return None


@cache
def _boot_of_macos() -> str | None:
    command = ["/usr/sbin/sysctl", "-n", "kern.bootsessionuuid"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None


def _status(pid: int) -> list[str] | None:
    """Return the fields of a process in /proc, unless that is absent or another namespace's."""
    with suppress(OSError):
        if os.readlink("/proc/self") == str(os.getpid()):
            fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2]
            return fields.decode().split() or None
    return None
