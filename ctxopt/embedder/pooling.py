"""How much each word counts in a text's vector. `benchmarks/pooling.py` has the evidence."""

import unicodedata

import numpy as np
from numpy.typing import NDArray

from ctxopt.embedder.vocabulary import Vocabulary

# A word with this share of the corpus's tokens counts half (Arora et al. 2017).
HALF_WEIGHT_SHARE = 3e-3


def word_weights(vocabulary: Vocabulary) -> NDArray[np.float32]:
    """Return a weight for each entry: near 1 for a rare word, less for a common one.

    Punctuation has none, so that a text of nothing else has no vector.
    """
    shares = vocabulary.counts / max(vocabulary.counts.sum(), 1)
    weights = HALF_WEIGHT_SHARE / (HALF_WEIGHT_SHARE + shares)
    weights[[row for row, word in enumerate(vocabulary.words) if _is_mark(word)]] = 0
    return np.asarray(weights, np.float32)


def damped(counts: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return what a word counts for that a text has so often: 1 + log n, from once on."""
    return np.asarray(np.minimum(counts, 1) + np.log(np.maximum(counts, 1)))


def _is_mark(word: str) -> bool:
    """Return whether a word is all punctuation. An emoji or a currency's sign is not."""
    return not word.isalnum() and all(unicodedata.category(each)[0] == "P" for each in word)
