"""Refuses, before any work, an output that would replace an input, a storage or a study file."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ctxopt.data.catalogue import PREFIX
from ctxopt.errors import CtxoptError
from ctxopt.files import (
    StrPath,
    check_writable,
    find_files,
    is_storage,
)


def check_output(path: Path, inputs: Iterable[StrPath]) -> None:
    """Refuse a path that cannot or must not be written. `inputs` are files, folders or globs."""
    check_writable(path)
    if not path.is_file():
        return
    if is_storage(path):
        what = "a storage of Optuna or MLflow"
    elif path.resolve().suffix.lower() == ".toml":
        what = "a study file"
    elif any(path.samefile(file) for file in _existing_files(inputs)):
        what = "one of the inputs"
    else:
        return
    raise CtxoptError(f"{path} is {what}, so it is not overwritten. Name another file.")


def _existing_files(inputs: Iterable[StrPath]) -> list[Path]:
    """Expand inputs. One that is missing cannot be harmed, and a download is not started."""
    files = []
    for given in inputs:
        if not str(given).startswith(PREFIX):
            with suppress(CtxoptError):
                files += find_files([given], quietly=True)
    return files
