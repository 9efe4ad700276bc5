"""The user's own function of the vectors, as a benchmark."""

import runpy
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from ctxopt.errors import CtxoptError
from ctxopt.evaluation.benchmark import Benchmark, Outcomes
from ctxopt.evaluation.lexicon import Lexicon
from ctxopt.training.vectors import Vectors


@dataclass(frozen=True, eq=False)
class UserFunction(Benchmark):
    """The function returns a score, a score for each of its examples, or a dict of either."""

    kind = "function"

    reference: str
    function: Callable[[Vectors], Any]

    def outcomes(self, vectors: Vectors, lexicon: Lexicon) -> Outcomes:
        classes, scores = _call(self.reference, self.function, vectors)
        if classes != self.classes:
            raise CtxoptError(
                f"{self.reference} must return the same names and number of scores for all vectors."
            )
        return scores

    def identities(self) -> Sequence[Hashable]:
        return [(name, number) for number, name in enumerate(self.classes)]


def load_function(reference: str, probe: Vectors) -> UserFunction:
    """Load `FILE.py:NAME` or `MODULE:NAME`, and call it on `probe` to learn what it returns."""
    source, _, name = reference.rpartition(":")
    try:
        names = runpy.run_path(source) if source.endswith(".py") else vars(import_module(source))
        function = names[name]
    except Exception as error:
        raise CtxoptError(
            f"Cannot load the objective {reference!r}: {error!r}. "
            "Write it as FILE.py:FUNCTION or MODULE:FUNCTION."
        ) from error
    classes, _ = _call(reference, function, probe)
    return UserFunction([()] * len(classes), classes, "the user's function", reference, function)


def _call(
    reference: str, function: Callable[[Vectors], Any], vectors: Vectors
) -> tuple[list[str], Outcomes]:
    try:
        returned = function(vectors)
        named = returned if isinstance(returned, Mapping) else {"": returned}
        parts = {str(name): np.asarray(part, np.float32).ravel() for name, part in named.items()}
        scores = np.concatenate(list(parts.values()))
    except Exception as error:
        raise CtxoptError(f"The objective {reference} failed: {error!r}.") from error
    if not len(scores) or not np.isfinite(scores).all():
        raise CtxoptError(f"The objective {reference} must return finite numbers.")
    return [name for name, part in parts.items() for _ in part], scores
