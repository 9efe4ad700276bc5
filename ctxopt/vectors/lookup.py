"""Finds words in a vocabulary whatever their case or tag, and finds their neighbours."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ctxopt.errors import CtxoptError
from ctxopt.vectors.vectors import Vectors, first_rows, unit_rows
from ctxopt.words import UPOS, normalise, spellings

NOT_FOUND = -1
TAG_OF_CLASS = {"A": "ADJ", "N": "NOUN", "V": "VERB"}


class WordLookup:
    """Finds the row of a word, as a benchmark spells it, in a vocabulary.

    Of the entries that differ only in case or tag, the first and so most frequent is found.
    In a vocabulary of tagged lemmas (`run_VERB`), a word of a known class is looked up under
    that class's tag alone.
    """

    def __init__(self, words: Sequence[str]) -> None:
        self._words = words
        self._tagged = all("_" in word and word.rpartition("_")[2] in UPOS for word in words)
        untagged = [word.rpartition("_")[0] for word in words] if self._tagged else words
        self._bases = [normalise(word) for word in untagged]
        self._rows = first_rows(self._bases)

    @cached_property
    def _tagged_rows(self) -> dict[str, int]:
        return first_rows([normalise(word) for word in self._words])

    @cached_property
    def first_variants(self) -> NDArray[np.int64]:
        """For each entry, the row that its word is found at."""
        return np.array([self._rows[base] for base in self._bases], np.int64)

    def find(self, word: str, word_class: str = "") -> int:
        """Return the word's row, or NOT_FOUND."""
        rows, suffix = self._rows, ""
        if self._tagged and word_class in TAG_OF_CLASS:
            rows, suffix = self._tagged_rows, f"_{TAG_OF_CLASS[word_class].lower()}"
        for name in spellings(word):
            if name + suffix in rows:
                return rows[name + suffix]
        return NOT_FOUND


def nearest_neighbours(vectors: Vectors, word: str, count: int = 10) -> list[tuple[str, float]]:
    """Return the words whose vectors are nearest to a word's.

    Args:
        vectors: The vectors to search.
        word: The word. If it is not there as spelled, case and tag are ignored.
        count: How many neighbours to return.

    Returns:
        (word, cosine) pairs, the nearest first, without the word itself.

    Raises:
        CtxoptError: The word has no vector. The message offers words spelled like it.

    Example:
        >>> matrix = np.float32([[1, 0], [2, 0], [0, 1]])
        >>> nearest_neighbours(Vectors(["cat", "kitten", "tax"], matrix), "Cat", 1)
        [('kitten', 1.0)]
    """
    row = vectors.words.index(word) if word in vectors else WordLookup(vectors.words).find(word)
    if row == NOT_FOUND:
        near = get_close_matches(word, vectors.words, 5)
        raise CtxoptError(
            f"There is no vector for {word!r}. Words spelt like it: {', '.join(near) or 'none'}."
        )
    unit = unit_rows(vectors.matrix)
    cosines = unit @ unit[row]
    order = [other for other in np.argsort(-cosines)[: count + 1] if other != row]
    return [(vectors.words[other], float(cosines[other])) for other in order[:count]]
