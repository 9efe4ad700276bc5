"""Loads a user's own function, which is named as FILE.py:FUNCTION or MODULE:FUNCTION."""

import runpy
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ctxopt.errors import CtxoptError
from ctxopt.files import fingerprint


def import_function(reference: str, role: str) -> Callable[..., Any]:
    """Run a function's file or module, and return the function. `role` names it in errors."""
    source, _, name = reference.rpartition(":")
    with _loading(reference, role):
        if source.endswith(".py"):
            folder = str(Path(source).absolute().parent)
            if folder not in sys.path:  # so that it can import the files beside it
                sys.path.append(folder)
            names = runpy.run_path(source)
        else:
            names = vars(import_module(source))
        function: Callable[..., Any] = names[name]
    return function


def source_fingerprint(reference: str, role: str) -> str:
    """Return the SHA-256 of the file that a function is in, without running that file."""
    source = reference.rpartition(":")[0]
    with _loading(reference, role):
        if source.endswith(".py"):
            return fingerprint(Path(source))
        module = find_spec(source)
        if module is None or module.origin is None:
            raise ModuleNotFoundError(f"No module named {source!r}")
        return fingerprint(Path(module.origin))


@contextmanager
def _loading(reference: str, role: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        advice = "" if ":" in reference else " Write it as FILE.py:FUNCTION or MODULE:FUNCTION."
        raise CtxoptError(f"Cannot load the {role} {reference!r}: {error!r}.{advice}") from error
