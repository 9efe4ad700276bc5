"""The user's own function of the vectors, as a benchmark."""

import runpy
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import Benchmark, Numbers, Outcomes, Units, mean_outcome
from ctxopt.files import fingerprint
from ctxopt.vectors.lookup import WordLookup
from ctxopt.vectors.vectors import Vectors


@dataclass(frozen=True, eq=False)
class UserFunction(Benchmark):
    """A function that returns a score, a score for each of its examples, or a dict of either.

    An item is one returned number, and its class is its key in the dict.
    """

    kind = "function"
    has_single_scores = True

    reference: str
    function: Callable[[Vectors], Any]

    @staticmethod
    def metric(outcomes: Outcomes, ratings: Numbers | None, weights: Numbers) -> Numbers:
        """Return the mean of the examples' scores."""
        return mean_outcome(outcomes, weights)

    def outcomes(self, vectors: Vectors, lookup: WordLookup) -> Outcomes:
        classes, scores = _call(self.reference, self.function, vectors)
        if classes != self.classes:
            raise CtxoptError(
                f"{self.reference} must return the same names and number of scores for all vectors."
            )
        return scores

    def can_be_halved(self) -> bool:
        """Return False if the function returns only one number for each name."""
        return len(set(self.classes)) < len(self.classes)

    def units(self) -> Sequence[Units]:
        return [[(name, number)] for number, name in enumerate(self.classes)]

    def has_own_all(self) -> bool:
        return "all" in self.classes


def probe_function(reference: str, probe: Vectors) -> list[str]:
    """Call a function on some vectors, and return the class of each number that it returns."""
    classes, _ = _call(reference, _import_function(reference), probe)
    return classes


def load_function(reference: str, classes: list[str]) -> UserFunction:
    """Return the benchmark of a function, which must return numbers of these classes."""
    function = _import_function(reference)
    return UserFunction([()] * len(classes), classes, "the user's function", reference, function)


def function_fingerprint(reference: str | None) -> str | None:
    """Return the SHA-256 of a loaded function's file, or None if there is none."""
    source = (reference or "").rpartition(":")[0]
    file = source if source.endswith(".py") else getattr(sys.modules.get(source), "__file__", None)
    return fingerprint(Path(file)) if file and Path(file).is_file() else None


def _import_function(reference: str) -> Callable[[Vectors], Any]:
    source, _, name = reference.rpartition(":")
    try:
        if source.endswith(".py"):
            folder = str(Path(source).absolute().parent)
            if folder not in sys.path:  # so that it can import the files beside it
                sys.path.append(folder)
            names = runpy.run_path(source)
        else:
            names = vars(import_module(source))
        function: Callable[[Vectors], Any] = names[name]
    except (Exception, SystemExit) as error:
        advice = "" if source else " Write it as FILE.py:FUNCTION or MODULE:FUNCTION."
        raise CtxoptError(f"Cannot load the objective {reference!r}: {error!r}.{advice}") from error
    return function


def _call(
    reference: str, function: Callable[[Vectors], Any], vectors: Vectors
) -> tuple[list[str], Outcomes]:
    try:
        returned = function(Vectors(list(vectors.words), vectors.matrix.copy()))  # it may edit them
        named = returned if isinstance(returned, Mapping) else {"": returned}
        parts = {str(name): np.asarray(part, np.float32).ravel() for name, part in named.items()}
        scores = np.concatenate(list(parts.values()))
    except (Exception, SystemExit) as error:
        raise CtxoptError(f"The objective {reference} failed: {error!r}.") from error
    if not len(scores) or not np.isfinite(scores).all():
        raise CtxoptError(f"The objective {reference} must return finite numbers.")
    return [name for name, part in parts.items() for _ in part], scores
