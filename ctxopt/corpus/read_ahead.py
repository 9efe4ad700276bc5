"""Runs iterators ahead of their consumer, on threads and in bounded memory."""

import os
import pickle
import threading
import uuid
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from typing import Generic, TypeVar

T = TypeVar("T")

MAX_ITEMS_IN_MEMORY = 8
_POLL_SECONDS = 0.005


def usable_cores() -> int:
    """Return the number of cores that this process may run on. joblib's count is slow to import."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def one_ahead(items: Iterator[T]) -> Iterator[T]:
    """Yield items, none of which is None, while a thread makes the next one."""
    with ThreadPoolExecutor(1) as pool:
        upcoming = pool.submit(next, items, None)
        while (item := upcoming.result()) is not None:
            upcoming = pool.submit(next, items, None)
            yield item


def chain_on_threads(
    sources: Sequence[Generator[T, None, None]], threads: int, folder: Path
) -> Generator[T, None, None]:
    """Yield what `itertools.chain` would, errors included, but run several sources at once.

    A source never waits for its turn, or long sources would run one after the other. What it
    makes too early is kept in `folder`. Close the generator to stop the threads.
    """
    stopped = threading.Event()
    room = threading.Semaphore(MAX_ITEMS_IN_MEMORY)
    with TemporaryDirectory(dir=folder) as overflow, ThreadPoolExecutor(threads) as pool:
        try:
            queues = [_SpillingQueue[T](room, Path(overflow)) for _ in sources]
            jobs = [
                pool.submit(queue.fill, source, stopped)
                for queue, source in zip(queues, sources, strict=True)
            ]
            for queue, job in zip(queues, jobs, strict=True):
                yield from queue.drain()
                job.result()  # raises the source's error, after the items that came before it
        finally:
            stopped.set()
            pool.shutdown(cancel_futures=True)


class _SpillingQueue(Generic[T]):
    """A queue that holds items in memory while `room` allows, and otherwise in files."""

    def __init__(self, room: threading.Semaphore, folder: Path) -> None:
        self._room = room
        self._folder = folder
        self._has_turn = False
        # An entry is an item in a tuple, the file of an item, or None at the end.
        self._entries: SimpleQueue[tuple[T] | Path | None] = SimpleQueue()

    def fill(self, source: Generator[T, None, None], stopped: threading.Event) -> None:
        try:
            for item in source:
                while self._is_far_ahead() and not stopped.is_set():
                    stopped.wait(_POLL_SECONDS)
                if stopped.is_set():
                    return
                if self._room.acquire(blocking=False):
                    self._entries.put((item,))
                else:
                    path = self._folder / uuid.uuid4().hex
                    path.write_bytes(pickle.dumps(item))
                    self._entries.put(path)
        finally:
            self._entries.put(None)
            source.close()

    def _is_far_ahead(self) -> bool:
        """Return whether the consumer is the slower, so that a file would gain nothing."""
        return self._has_turn and self._entries.qsize() >= MAX_ITEMS_IN_MEMORY - 1

    def drain(self) -> Iterator[T]:
        self._has_turn = True
        while (entry := self._entries.get()) is not None:
            if isinstance(entry, Path):
                item = pickle.loads(entry.read_bytes())
                entry.unlink()
            else:
                (item,) = entry
                self._room.release()
            yield item
