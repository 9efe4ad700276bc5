"""A neighbour's support: the chance that it is among the nearest again with another seed."""

import numpy as np
from numpy.typing import NDArray

from ctxopt.embedder.vectors import Matrix

_DRAWS = 400
_SHORTEST_LIST = 10


def list_length(count: int) -> int:
    """Return the length of the list on which the first `count` neighbours are to stay.

    Asking for fewer neighbours than the default does not change their support.
    """
    return max(count, _SHORTEST_LIST)


def candidates_needed(count: int) -> int:
    """Return how many of the nearest words `support` must be given to judge the first `count`."""
    return 4 * count + 40


def support(cosines: Matrix, own_noise: float, noise: Matrix, count: int) -> NDArray[np.float64]:
    """Return the support of the first `count` of a word's candidates, which are in falling order.

    `own_noise` is the word's entry of `Embedder.noise`, and `noise` has the candidates' entries.
    Another seed is simulated by moving each cosine as far as two trainings' cosines differ.
    """
    if len(cosines) <= count:
        return np.ones(len(cosines))
    draws = np.random.default_rng(0).standard_normal((_DRAWS, len(cosines)), np.float32)
    again = cosines + draws * (1 - cosines**2) * np.sqrt(own_noise + noise)
    last = np.partition(again, -count, axis=1)[:, -count, None]
    return np.asarray((again[:, :count] >= last).mean(axis=0))
