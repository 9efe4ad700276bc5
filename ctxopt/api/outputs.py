"""Decides what kind of output a user names, and refuses one that would replace something else."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ctxopt.data.catalogue import PREFIX
from ctxopt.embedder.folder import check_folder
from ctxopt.embedder.word2vec_files import check_vector_path
from ctxopt.errors import CtxoptError
from ctxopt.files import (
    StrPath,
    check_writable,
    find_files,
    is_storage,
)


class ModelOutput(NamedTuple):
    """Where a model is saved: in a folder of some layout, or else in a word file."""

    path: Path
    layout: str | None


def model_output(
    given: StrPath, format: str | None, inputs: Iterable[StrPath], language: str | None
) -> ModelOutput:
    """Return an output that can be written. A final `/`, a folder or a format asks for a folder."""
    path = Path(given).expanduser()
    if format or os.fspath(given).endswith(("/", os.sep)) or path.is_dir():
        check_folder(path, format or "ctxopt")
        if format == "model2vec":
            from ctxopt.embedder.model2vec import check_language

            check_language(language)
        return ModelOutput(path, format or "ctxopt")
    if not path.suffix:
        raise CtxoptError(
            f"Write {path}/ for a model folder, or end a word file's name in .bin, .vec or .txt."
        )
    check_vector_path(path)
    check_output(path, inputs)
    return ModelOutput(path, None)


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
