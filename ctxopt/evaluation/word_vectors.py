"""The vectors of a benchmark's words, and which of them are alike by construction."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.lookup import Positions
from ctxopt.embedder.vectors import unit_rows
from ctxopt.words import normalise


class WordVectors:
    """A model's vectors for a list of words.

    Two words are tied if their vectors are made of the same lemma's, in whole or in part: `cat`
    and `cats`, or `friend` and a guess for `unfriendly`. They would be close without any training,
    so no benchmark gives credit for that.

    Attributes:
        unit: A row of length 1 for each word, or of zeros if it has no vector.
        is_known: Whether each has a vector.
        lemmas: A row for each word, which marks the model's `families` that its vector is made of.
    """

    def __init__(self, model: Embedder, words: Sequence[str], classes: Sequence[str] = ()) -> None:
        weights = model.analyser.words(words, classes)
        self.unit = unit_rows(model.weighted_sums(weights))
        self.is_known = np.diff(weights.indptr) > 0
        families = model.lookup.families[weights.indices]
        marks = np.ones(len(families), bool)
        self.lemmas = csr_array((marks, families, weights.indptr.copy()), weights.shape)
        self.lemmas.sum_duplicates()
        self._words = words

    def are_tied(self, first: Positions, second: Positions) -> NDArray[np.bool_]:
        """Return whether each of some pairs is tied. A word that is paired with itself is not."""
        is_tied = np.asarray(self.lemmas[first].multiply(self.lemmas[second]).sum(axis=1) > 0)
        for pair in np.flatnonzero(is_tied):
            is_tied[pair] = normalise(self._words[first[pair]]) != normalise(
                self._words[second[pair]]
            )
        return is_tied
