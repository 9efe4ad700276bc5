"""ctxopt finds which definition of context gives the best word vectors.

The public API is what `__all__` lists here and in `ctxopt.samplers`. The rest may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ctxopt.api.blocks import Scorer, suggest_configuration
    from ctxopt.api.comparisons import compare
    from ctxopt.api.neighbours import neighbours
    from ctxopt.api.scores import evaluate
    from ctxopt.api.studies import Study, create_study, delete_study, list_studies, load_study
    from ctxopt.api.training import train, train_pairs
    from ctxopt.api.word_maps import word_map
    from ctxopt.embedder.embedder import Embedder, nearest_neighbours
    from ctxopt.embedder.folder import load
    from ctxopt.embedder.vectors import Vectors
    from ctxopt.errors import CtxoptError

__all__ = [
    "CtxoptError",
    "Embedder",
    "Scorer",
    "Study",
    "Vectors",
    "compare",
    "create_study",
    "delete_study",
    "evaluate",
    "list_studies",
    "load",
    "load_study",
    "nearest_neighbours",
    "neighbours",
    "suggest_configuration",
    "train",
    "train_pairs",
    "word_map",
]

_MODULES = {
    "CtxoptError": "errors",
    "Embedder": "embedder.embedder",
    "Scorer": "api.blocks",
    "Study": "api.studies",
    "Vectors": "embedder.vectors",
    "compare": "api.comparisons",
    "create_study": "api.studies",
    "delete_study": "api.studies",
    "evaluate": "api.scores",
    "list_studies": "api.studies",
    "load": "embedder.folder",
    "load_study": "api.studies",
    "nearest_neighbours": "embedder.embedder",
    "neighbours": "api.neighbours",
    "suggest_configuration": "api.blocks",
    "train": "api.training",
    "train_pairs": "api.training",
    "word_map": "api.word_maps",
}


def __getattr__(name: str) -> Any:
    """Import a public name on its first use, since Optuna and SciPy take seconds."""
    if name not in _MODULES:
        raise AttributeError(f"module 'ctxopt' has no attribute {name!r}")
    return getattr(import_module(f"ctxopt.{_MODULES[name]}"), name)
