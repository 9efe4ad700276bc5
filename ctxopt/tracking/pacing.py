"""Spaces out the refreshing of pages, whose work is taken from a running study's cores."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

_MIN_PAUSE, _MAX_PAUSE = 3.0, 60.0
_PAUSE_PER_SECOND_OF_WORK = 40


class Pace:
    """Says when a piece of work is due again. The longer it took, the longer it waits."""

    def __init__(self) -> None:
        self._next = 0.0

    def is_due(self) -> bool:
        """Return whether the pause after the last work is over."""
        return time.monotonic() >= self._next

    @contextmanager
    def working(self) -> Iterator[None]:
        """Time the work, and start the pause that follows it."""
        started = time.monotonic()
        try:
            yield
        finally:
            ended = time.monotonic()
            pause = _PAUSE_PER_SECOND_OF_WORK * (ended - started)
            self._next = ended + min(max(pause, _MIN_PAUSE), _MAX_PAUSE)
