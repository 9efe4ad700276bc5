"""Turns Ctrl-C into one KeyboardInterrupt, raised at a moment when that does no harm.

Python raises it between any two instructions. Inside a storage it can leave a lock held or a
transaction open, inside an import a broken module, and inside a finalizer it is printed and lost.
"""

import _thread
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

INTERRUPTED = 130  # the shell's exit status for Ctrl-C
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
# So long after a first signal, further ones are ignored. They would cut its cleaning up short.
PATIENCE_SECONDS = 2.0

_FRAGILE_MODULES = ("importlib._bootstrap", "optuna.storages", "sqlalchemy", "weakref")
# The signal that has the main thread look again. One that comes too late is ignored by default.
_RETRY = signal.SIGURG
_RETRY_SECONDS = 0.005


class _Handler:
    """Handles the signals for one `safe_interrupts`."""

    def __init__(self, insist: Callable[[], object]) -> None:
        self.first_signal: float | None = None
        self.is_pending = False
        self.holds = 0
        self._insist = insist
        self._main_thread = threading.get_ident()
        self._callers = list(_stack(sys._getframe()))  # noqa: SLF001
        self._earlier_hook = sys.unraisablehook

    def on_signal(self, number: int, frame: FrameType | None) -> None:
        if self.first_signal is None:
            self.first_signal = time.monotonic()
            self._keep_trying()
            self.on_retry(number, frame)
        elif time.monotonic() > self.first_signal + PATIENCE_SECONDS:
            self._insist()

    def on_retry(self, number: int, frame: FrameType | None) -> None:
        frames = [each for each in _stack(frame) if each not in self._callers]
        modules = [str(each.f_globals.get("__name__")) for each in frames]
        if not any(name == __name__ or name.startswith(_FRAGILE_MODULES) for name in modules):
            self.raise_if_pending()

    def on_unraisable(self, lost: "sys.UnraisableHookArgs") -> None:
        if lost.exc_type is KeyboardInterrupt:
            self._keep_trying()
        else:
            self._earlier_hook(lost)

    def raise_if_pending(self) -> None:
        if self.is_pending and not self.holds:
            self.is_pending = False
            raise KeyboardInterrupt

    def _keep_trying(self) -> None:
        def retry() -> None:
            while self.is_pending:
                signal.pthread_kill(self._main_thread, _RETRY)
                time.sleep(_RETRY_SECONDS)

        self.is_pending = True
        _thread.start_new_thread(retry, ())  # `threading` takes locks that this thread may hold


_active: list[_Handler] = []


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


@contextmanager
def safe_interrupts(signals: Iterable[int], insist: Callable[[], object]) -> Iterator[None]:
    """Have these signals interrupt the block. One that comes after the patience calls `insist`."""
    handler = _Handler(insist)
    try:
        with ExitStack() as undo:
            _active.append(handler)
            undo.callback(_active.pop)
            undo.callback(setattr, sys, "unraisablehook", sys.unraisablehook)
            sys.unraisablehook = handler.on_unraisable
            handlers = {_RETRY: handler.on_retry} | dict.fromkeys(signals, handler.on_signal)
            for number, function in handlers.items():
                undo.callback(signal.signal, number, signal.signal(number, function))
            try:
                yield
            finally:
                handler.holds += 1  # while the earlier handlers are put back
    except Exception:
        if handler.first_signal is None:
            raise
        raise KeyboardInterrupt from None  # a library has made an error of its own out of it
    finally:
        handler.holds = 0
        handler.raise_if_pending()


@contextmanager
def safe_ctrl_c() -> Iterator[None]:
    """Have Ctrl-C interrupt a library call safely, unless the program handles it in its own way."""

    def interrupt_at_once() -> None:
        raise KeyboardInterrupt

    with ExitStack() as stack:
        if _is_main_thread() and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            stack.enter_context(safe_interrupts([signal.SIGINT], interrupt_at_once))
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Put off a safe interrupt until the end of the block."""
    if not (_active and _is_main_thread()):
        yield
        return
    handler = _active[-1]
    handler.holds += 1
    try:
        yield
    finally:
        handler.holds -= 1
        handler.raise_if_pending()
