"""Finds a benchmark's words in a vocabulary."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ctxopt.corpus.reading import UPOS, normalise
from ctxopt.errors import CtxoptError
from ctxopt.training.vectors import Vectors

TAG_OF_CLASS = {"A": "ADJ", "N": "NOUN", "V": "VERB"}


class Lexicon:
    """Of the entries that differ only in case or tag, the first and so most frequent is found.

    In a vocabulary of tagged lemmas (`run_VERB`), a word of a known class is looked up under
    that class's tag alone.
    """

    def __init__(self, words: Sequence[str]) -> None:
        self._words = words
        self._tagged = all("_" in word and word.rpartition("_")[2] in UPOS for word in words)
        self._bases = [normalise(w.rpartition("_")[0] if self._tagged else w) for w in words]
        self._rows = _first_rows(self._bases)

    @cached_property
    def _tagged_rows(self) -> dict[str, int]:
        return _first_rows([normalise(word) for word in self._words])

    @cached_property
    def first_variants(self) -> NDArray[np.int64]:
        """For each entry, the row that its word is found at."""
        return np.array([self._rows[base] for base in self._bases], np.int64)

    def find(self, word: str, word_class: str = "") -> int:
        """Return the word's row, or -1."""
        if self._tagged and word_class in TAG_OF_CLASS:
            return self._tagged_rows.get(normalise(f"{word}_{TAG_OF_CLASS[word_class]}"), -1)
        return self._rows.get(normalise(word), -1)


def _first_rows(words: list[str]) -> dict[str, int]:
    return dict(zip(reversed(words), range(len(words) - 1, -1, -1), strict=True))


def unit_rows(matrix: NDArray[np.float32]) -> NDArray[np.float32]:
    norms = np.linalg.norm(matrix, axis=-1, keepdims=True)
    return np.asarray(matrix / np.where(norms > 0, norms, 1), np.float32)


def nearest_neighbours(vectors: Vectors, word: str, count: int = 10) -> list[tuple[str, float]]:
    """Return the `count` words that are nearest to `word`, each with its cosine."""
    row = vectors.words.index(word) if word in vectors else Lexicon(vectors.words).find(word)
    if row < 0:
        near = get_close_matches(word, vectors.words, 5)
        raise CtxoptError(
            f"There is no vector for {word!r}. Words spelt like it: {', '.join(near) or 'none'}."
        )
    unit = unit_rows(vectors.matrix)
    cosines = unit @ unit[row]
    order = [other for other in np.argsort(-cosines)[: count + 1] if other != row]
    return [(vectors.words[other], float(cosines[other])) for other in order[:count]]
