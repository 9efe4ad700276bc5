"""Opens whatever a user gives as a model."""

from pathlib import Path

from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.folder import load
from ctxopt.embedder.vectors import StrPath, Vectors

AnyModel = Embedder | Vectors | StrPath


def open_model(given: AnyModel, encoding: str = "utf-8", language: str | None = None) -> Embedder:
    """Return an embedder. `encoding` and `language` are those of a word file."""
    if isinstance(given, Embedder):
        return given
    if not isinstance(given, Vectors) and Path(given).expanduser().is_dir():
        return load(given)
    from ctxopt.evaluation.word_files import as_embedder  # a folder does without its dictionaries

    vectors = given if isinstance(given, Vectors) else Vectors.load(given, encoding)
    return as_embedder(vectors, language)
