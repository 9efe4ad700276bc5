"""The life of a process: when its command began, its collector, and its end with its parent."""

import gc
import os
import signal
import threading
import time

_POLL_SECONDS = 0.2
_OBJECTS_BETWEEN_COLLECTIONS = 50_000

_command_start: float | None = None


def begin_command() -> None:
    """Note that this process starts on a command, whose imports are yet to come."""
    global _command_start
    _command_start = time.monotonic()


def command_start() -> float:
    """Return the monotonic time at which the command began. For a Python caller, that is now."""
    return time.monotonic() if _command_start is None else _command_start


def collect_seldom() -> None:
    """Look for cycles less often than Python does, in a process that is ours alone.

    Imports and vocabularies make many objects that last, and each collection visits them again.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def end_with_parent(parent: int) -> None:
    """Have this process terminated once the one with the id `parent` is no longer its parent.

    If it leads a process group, the whole group is terminated.
    """

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_POLL_SECONDS)
        if os.getpgrp() == os.getpid():
            os.killpg(os.getpid(), signal.SIGTERM)
        else:
            os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True, name="ctxopt-parent").start()
