"""Opens a model that may also be given by a study's name. Only then is Optuna imported."""

import os
from pathlib import Path

from ctxopt.api.models import AnyModel, open_model
from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.folder import MANIFEST
from ctxopt.embedder.vectors import Vectors
from ctxopt.errors import CtxoptError
from ctxopt.progress import Progress

_ENDINGS_OF_PATHS = ("/", os.sep, ".bin", ".vec", ".txt", ".gz", ".bz2", ".xz")


def is_study_name(given: AnyModel) -> bool:
    """Return whether a model is given by a name that is no file's and no model folder's."""
    if not isinstance(given, str) or given.lower().endswith(_ENDINGS_OF_PATHS):
        return False
    path = Path(given).expanduser()
    return not (path / MANIFEST).exists() if path.is_dir() else not path.exists()


def model_or_study(
    given: AnyModel, encoding: str, target: str | None, storage: str | None, progress: Progress
) -> Embedder:
    """Return what `open_model` does, or the answer of a study for one of its targets."""
    if is_study_name(given):
        from ctxopt.api.study_models import study_model

        return study_model(str(given), target, storage, progress)
    if target:
        raise CtxoptError("--target chooses among a study's answers, and this model is no study.")
    if not isinstance(given, Embedder | Vectors | str | os.PathLike):
        raise CtxoptError(f"Give a model, its path or a study's name, not {repr(given)[:40]}.")
    return open_model(given, encoding)
