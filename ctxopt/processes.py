"""Ends a child process when its parent is gone, however that was killed."""

import os
import signal
import threading
import time

_POLL_SECONDS = 0.2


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
