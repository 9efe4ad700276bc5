"""Character n-grams, which help rare words to learn from those that are spelled like them.

A word's vector is the mean of a row of its own and the rows of its n-grams (Bojanowski et al.
2017). N-grams are listed, not hashed. Their rows end with the training: `embedder/unseen.py` finds
an unseen word's vector from the words that share its n-grams.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array, hstack

from ctxopt.embedder.vectors import first_rows

MAX_NGRAMS = 500_000  # those that the most words have
MAX_WORD_LENGTH = 50  # a longer token, such as an address, has no n-grams
_MIN_WORDS = 2  # an n-gram of a single word learns nothing that the word's own row does not


def ngrams(word: str, lengths: range) -> list[str]:
    """Return the distinct n-grams of a word, with `<` and `>` marking its ends."""
    if len(word) > MAX_WORD_LENGTH:
        return []
    marked = f"<{word}>"
    found = [marked[i : i + n] for n in lengths for i in range(len(marked) - n + 1)]
    return list(dict.fromkeys(found))


def _ngram_table(words: Sequence[str], lengths: range, ids: Mapping[str, int]) -> csr_array:
    """Return a row for each word, with a 1 at the id of each of its known n-grams."""
    columns: list[int] = []
    starts = [0]
    for word in words:
        columns += [ids[ngram] for ngram in ngrams(word, lengths) if ngram in ids]
        starts.append(len(columns))
    return csr_array((np.ones(len(columns), np.float32), columns, starts), (len(words), len(ids)))


class SubwordInputs:
    """The input rows of a training with n-grams: those of the words, then those of the n-grams."""

    def __init__(self, words: Sequence[str], lengths: range) -> None:
        counts = Counter(ngram for word in words for ngram in ngrams(word, lengths))
        common = counts.most_common(MAX_NGRAMS)
        names = [ngram for ngram, count in common if count >= _MIN_WORDS]
        own_rows = eye_array(len(words), dtype=np.float32, format="csr")
        self._table = hstack([own_rows, _ngram_table(words, lengths, first_rows(names))])
        self.rows: int = self._table.shape[1]

    def expand(
        self, ids: NDArray[np.int32], starts: NDArray[np.int32]
    ) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Return the inputs of a batch with each word followed by its n-grams."""
        chosen = self._table[ids]
        return chosen.indices.astype(np.int32), chosen.indptr[starts].astype(np.int32)

    def word_matrix(self, inputs: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return the vector of each word."""
        sizes = np.diff(self._table.indptr).astype(np.float32)
        return np.asarray((self._table @ inputs) / sizes[:, None])
