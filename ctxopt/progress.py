"""The callback through which long work reports its progress, and the units of its messages."""

import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from typing import TypeVar

T = TypeVar("T")

Progress = Callable[[str, float], None]
"""Takes a line that describes the current work, and the share of it that is done."""


def no_progress(message: str, share: float) -> None:
    """The progress callback that shows nothing."""


def run_tasks(
    tasks: Sequence[Callable[[Progress], T]], workers: int, progress: Progress, name: str
) -> list[T]:
    """Run tasks on threads, and report their progress as one. `name` says what they make.

    After a failure or Ctrl-C, each other task ends at its next report.
    """
    if len(tasks) == 1:
        return [tasks[0](progress)]
    shares = [0.0] * len(tasks)
    stopped = threading.Event()

    def run(number: int) -> T:
        def report(message: str, share: float) -> None:
            if stopped.is_set():
                raise CancelledError
            shares[number] = share
            progress(f"{shares.count(1)} of {len(tasks)} {name} done", sum(shares) / len(tasks))

        result = tasks[number](report)
        shares[number] = 1
        return result

    pool = ThreadPoolExecutor(workers)
    try:
        futures = [pool.submit(run, number) for number in range(len(tasks))]
        for future in as_completed(futures):
            future.result()
        return [future.result() for future in futures]
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)


def duration_text(seconds: float) -> str:
    """Return a length of time for a message, such as `45 s`, `12 min` or `2.5 h`."""
    if seconds < 180:
        return f"{seconds:.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"


def bytes_text(count: float) -> str:
    """Return an amount of memory or disk for a message, such as `540 MB` or `1.5 GB`."""
    if count < 1e9:
        return f"{math.ceil(count / 1e6)} MB"
    return f"{count / 1e9:.1f} GB"
