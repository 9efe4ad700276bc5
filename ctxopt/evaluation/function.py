"""The user's own function of the vectors, as a benchmark."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.vectors import Vectors
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import Benchmark, Numbers, Outcomes, Units, mean_outcome
from ctxopt.user_code.given import name_in
from ctxopt.user_code.references import import_function


@dataclass(frozen=True, eq=False)
class UserFunction(Benchmark):
    """A function that returns a score, a score for each of its examples, or a dict of either.

    An item is one returned number, and its class is its key in the dict.
    """

    kind = "function"
    item_meaning = "one of the scores that your function returns"
    score_meaning = "what your own function returns"
    has_single_scores = True
    has_words = False

    name: str
    function: Callable[[Vectors], Any]

    @staticmethod
    def metric(outcomes: Outcomes, ratings: Numbers | None, weights: Numbers) -> Numbers:
        """Return the mean of the examples' scores."""
        return mean_outcome(outcomes, weights)

    def outcomes(self, model: Embedder) -> Outcomes:
        classes, scores = _call(self.name, self.function, model.form_vectors())
        if classes != self.classes:
            raise CtxoptError(
                f"{self.name} must return the same names and number of scores for all vectors."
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
    classes, _ = _call(name_in(reference), import_function(reference, "objective"), probe)
    return classes


def load_function(reference: str, classes: list[str]) -> UserFunction:
    """Return the benchmark of a function, which must return numbers of these classes."""
    function = import_function(reference, "objective")
    return _benchmark(name_in(reference), function, classes)


def score_with(
    name: str, function: Callable[[Vectors], Any], model: Embedder
) -> tuple[UserFunction, Outcomes]:
    """Call a function on a model. Return the benchmark that it makes, and the model's outcomes."""
    classes, outcomes = _call(name, function, model.form_vectors())
    return _benchmark(name, function, classes), outcomes


def _benchmark(name: str, function: Callable[[Vectors], Any], classes: list[str]) -> UserFunction:
    return UserFunction([()] * len(classes), classes, "your own function", name, function)


def _call(
    label: str, function: Callable[[Vectors], Any], vectors: Vectors
) -> tuple[list[str], Outcomes]:
    try:
        returned = function(Vectors(list(vectors.words), vectors.matrix.copy()))  # it may edit them
        named = returned if isinstance(returned, Mapping) else {"": returned}
        parts = {str(name): np.asarray(part, np.float32).ravel() for name, part in named.items()}
        scores = np.concatenate(list(parts.values()))
    except (Exception, SystemExit) as error:
        raise CtxoptError(f"The objective {label} failed: {error!r}.") from error
    if not len(scores) or not np.isfinite(scores).all():
        raise CtxoptError(f"The objective {label} must return finite numbers.")
    return [name for name, part in parts.items() for _ in part], scores
