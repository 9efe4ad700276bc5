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
        self._model, self._words = model, words
        self._weights = model.analyser.words(words, classes)
        self.unit = unit_rows(model.weighted_sums(self._weights))
        self.is_known = np.diff(self._weights.indptr) > 0
        families, starts = model.lookup.families[self._weights.indices], self._weights.indptr.copy()
        self.lemmas = csr_array(
            (np.ones(len(families), bool), families, starts), self._weights.shape
        )
        self.lemmas.sum_duplicates()

    def cosines(self, first: Positions, second: Positions) -> NDArray[np.float32]:
        """Return the cosine of each of some pairs, or NaN if a word has no vector.

        Of two tied words, the one that is made of more lemmas loses those of the other. If that
        leaves nothing, the cosine is NaN. A word that is paired with itself is not tied.
        """
        sizes = np.diff(self.lemmas.indptr)
        is_wider = sizes[first] > sizes[second]
        wide, narrow = np.where(is_wider, first, second), np.where(is_wider, second, first)
        shares_lemmas = self.lemmas[wide].multiply(self.lemmas[narrow]).sum(axis=1) > 0
        tied = [
            pair
            for pair in np.flatnonzero(shares_lemmas)
            if normalise(self._words[wide[pair]]) != normalise(self._words[narrow[pair]])
        ]
        ours, theirs = self.unit[wide], self.unit[narrow]
        if tied:
            rest = self._weights[wide[tied]].tocoo()
            families = self._model.lookup.families[rest.col]
            rest.data[self.lemmas[narrow[tied][rest.row], families]] = 0
            ours[tied] = unit_rows(self._model.weighted_sums(rest.tocsr()))
        has_vectors = self.is_known[wide] & self.is_known[narrow]
        has_vectors[tied] = ours[tied].any(axis=1)
        return np.where(has_vectors, (ours * theirs).sum(axis=1), np.float32(np.nan))
