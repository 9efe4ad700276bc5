"""Loads a user's function by its reference: FILE.py:FUNCTION, MODULE:FUNCTION or a given one's."""

import runpy
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from ctxopt.errors import CtxoptError
from ctxopt.files import fingerprint
from ctxopt.user_code.given import as_reference, digest_in, load_copy, require

FunctionReference = Annotated[str, BeforeValidator(as_reference)]
"""A setting that takes a function, or a reference to one."""


def import_function(reference: str, role: str) -> Callable[..., Any]:
    """Run a function's file or module, and return the function. `role` names it in errors."""
    if digest_in(reference):
        require([reference])
        with _loading(reference, role):
            return load_copy(reference)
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
    """Return the SHA-256 of the file that a function is in, without running that file.

    A given function has its own digest.
    """
    if digest := digest_in(reference):
        return digest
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
        is_well_formed = ":" in reference or digest_in(reference)
        advice = "" if is_well_formed else " Write it as FILE.py:FUNCTION or MODULE:FUNCTION."
        raise CtxoptError(f"Cannot load the {role} {reference!r}: {error!r}.{advice}") from error
