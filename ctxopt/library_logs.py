"""Keeps other libraries' logs out of our output, and leaves those of a caller's own calls alone."""

import inspect
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


def loggers_of(*packages: str) -> list[logging.Logger]:
    """Return the packages' loggers, and every logger that exists below them."""
    below = tuple(f"{package}." for package in packages)
    return [logging.getLogger(package) for package in packages] + [
        logger
        for name, logger in logging.root.manager.loggerDict.copy().items()
        if name.startswith(below) and isinstance(logger, logging.Logger)
    ]


@contextmanager
def levels_restored(loggers: Iterable[logging.Logger]) -> Iterator[None]:
    """Give these loggers their present levels back at the end."""
    levels = {logger: logger.level for logger in loggers}
    try:
        yield
    finally:
        for logger, level in levels.items():
            if logger.level != level:
                logger.setLevel(level)


def quieten_optuna() -> None:
    """Drop what Optuna says below a warning about our calls, such as "A new study created".

    Its verbosity would not do. That holds for the whole process, in which a user's objective or
    callback may call Optuna in the midst of a study of ours.
    """
    for logger in loggers_of("optuna"):
        logger.addFilter(_is_for_the_user)


def _is_for_the_user(record: logging.LogRecord) -> bool:
    return record.levelno >= logging.WARNING or _caller_of_optuna() != "ctxopt"


def _caller_of_optuna() -> str | None:
    """Return the package that called Optuna, which is now logging."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        module = str(frame.f_globals.get("__name__"))
        package = module.partition(".")[0]
        if module != __name__ and package not in ("logging", "optuna"):
            return package
    return None
