"""A run says in the storage that it is alive, so that readers on any host know its study's state.

Each run has an attribute of the main Optuna study, which it renews with the time and clears when it
ends. One that is killed falls silent. On its own machine that is seen at once, by its process.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, Literal

from ctxopt.interrupts import uninterrupted
from ctxopt.samplers.process import Process

RunState = Literal["not started", "running", "paused"]

RUN_PREFIX = "ctxopt:run:"
BEAT_SECONDS = 2.0
SILENCE_SECONDS = 7.0  # after which a run on another host is taken for dead
_LOCAL_SILENCE_SECONDS = 30.0  # after which one whose process exists is taken for suspended
_CLEARING_SECONDS = 2.0  # that the end of a run waits for a storage that does not answer


@contextmanager
def announced(write: Callable[[str, Any], None], study_name: str, runner_id: str) -> Iterator[None]:
    """Say through `write`, for as long as the block lasts, that a run is alive."""
    key, has_ended = RUN_PREFIX + runner_id, threading.Event()
    record = {"study": study_name, "process": list(Process.current())}

    def store(value: dict[str, Any] | None) -> None:
        with suppress(Exception):  # the run's own reads and writes report a failed storage
            write(key, value)

    def beat() -> None:
        while not has_ended.wait(BEAT_SECONDS):
            store(record | {"time": time.time()})
        store(None)

    thread = threading.Thread(target=beat, daemon=True, name="ctxopt-presence")
    try:
        with uninterrupted():
            thread.start()
            store(record | {"time": time.time()})
        yield
    finally:
        with uninterrupted():
            has_ended.set()
            thread.join(_CLEARING_SECONDS)


class RunWatch:
    """Reads the state of one study's runs.

    At its first look it has to trust another host's clock. From then on it times each silence on
    its own.
    """

    def __init__(self, study_name: str) -> None:
        self._study_name = study_name
        self._heard: dict[str, tuple[float, float]] = {}  # by run: its last time, and ours for that
        self._last_look = -math.inf

    def state(self, attributes: Mapping[str, Any]) -> RunState:
        """Return the state that a study's user attributes show."""
        now = time.monotonic()
        runs = {key: value for key, value in attributes.items() if key.startswith(RUN_PREFIX)}
        alive = [self._is_alive(key, record, now) for key, record in runs.items() if record]
        self._last_look = now
        return "running" if any(alive) else "paused" if runs else "not started"

    def _is_alive(self, key: str, record: Mapping[str, Any], now: float) -> bool:
        if key not in self._heard or self._heard[key][0] != record["time"]:
            age = max(time.time() - record["time"], 0)
            self._heard[key] = record["time"], max(now - age, self._last_look)
        exists = Process(*record["process"]).is_running()
        if exists is False or record["study"] != self._study_name:  # Rename copies the attribute
            return False
        return now - self._heard[key][1] < (_LOCAL_SILENCE_SECONDS if exists else SILENCE_SECONDS)
