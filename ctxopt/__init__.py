"""ctxopt finds which definition of context gives the best word vectors.

The public API is what `__all__` lists here and in `ctxopt.samplers`. The rest may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ctxopt.api.scores import evaluate, nearest_neighbours
    from ctxopt.api.studies import Study, create_study, delete_study, list_studies, load_study
    from ctxopt.api.training import train, train_pairs
    from ctxopt.errors import CtxoptError
    from ctxopt.training.vectors import Vectors

__all__ = [
    "CtxoptError",
    "Study",
    "Vectors",
    "create_study",
    "delete_study",
    "evaluate",
    "list_studies",
    "load_study",
    "nearest_neighbours",
    "train",
    "train_pairs",
]


def __getattr__(name: str) -> Any:
    """Import on first use, the lightest module first: Optuna and SciPy take seconds."""
    if name in __all__:
        for module in ("errors", "api.training", "api.scores", "api.studies"):
            if name in (names := vars(import_module(f"ctxopt.{module}"))):
                return names[name]
    raise AttributeError(f"module 'ctxopt' has no attribute {name!r}")
