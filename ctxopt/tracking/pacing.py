"""Spaces out the refreshing of pages, whose work is taken from a running study's cores."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Pace:
    """Says when a piece of work is due again, so that it takes a `share` of one core.

    It counts the thread's processor time, so neither a busy machine nor a slow server adds to a
    pause. The first time is not counted, since it pays for imports and fills caches.
    """

    def __init__(self, share: float, shortest: float = 0, longest: float = math.inf) -> None:
        self._share, self._shortest, self._longest = share, shortest, longest
        self._next: float | None = None

    def is_due(self) -> bool:
        """Return whether the pause after the last work is over."""
        return self._next is None or time.monotonic() >= self._next

    @contextmanager
    def working(self) -> Iterator[None]:
        """Time the work, and start the pause that follows it."""
        started = time.thread_time()
        try:
            yield
        finally:
            pause = 0 if self._next is None else (time.thread_time() - started) / self._share
            self._next = time.monotonic() + min(max(pause, self._shortest), self._longest)
