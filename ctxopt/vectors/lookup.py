"""Finds words in a vocabulary whatever their case or tag, and finds their neighbours."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from ctxopt.errors import CtxoptError
from ctxopt.vectors.vectors import Vectors, first_rows, unit_rows
from ctxopt.words import UPOS, normalise, spellings

NOT_FOUND = -1
TAG_OF_CLASS = {"A": "ADJ", "N": "NOUN", "V": "VERB"}
_TAGGED = re.compile(rf"(.*)[_|/]({'|'.join(sorted(UPOS))})", re.DOTALL)


class WordLookup:
    """Finds the row of a word, as a benchmark spells it, in a vocabulary.

    Of the entries that differ only in case or tag, the first and so most frequent is found. One
    that differs in more, such as by a no-break space at its end, is found only if there is none.
    If most entries have a tag (`run_VERB`, `run|VERB` or `run/VERB`), a word of a known class is
    looked up under that class's tag alone.
    """

    def __init__(self, words: Sequence[str]) -> None:
        self._matches = list(map(_TAGGED.fullmatch, words))
        self._tagged = 2 * sum(map(bool, self._matches)) > len(words)
        if self._tagged:
            words = [m[1] if m else word for word, m in zip(words, self._matches, strict=True)]
        self._bases = [normalise(word) for word in words]
        self._is_exact = [
            word.lower() == base for word, base in zip(words, self._bases, strict=True)
        ]
        self._rows = self._best_rows(self._bases)

    def _best_rows(self, names: Sequence[str]) -> dict[str, int]:
        """Return the first exact entry of each name, or else its first."""
        rows = first_rows(names)
        if not all(self._is_exact):
            rows |= {names[row]: row for row in reversed(range(len(names))) if self._is_exact[row]}
        return rows

    @cached_property
    def _tagged_rows(self) -> dict[str, int]:
        tags = [match[2].lower() if match else "" for match in self._matches]
        return self._best_rows(
            [f"{base}_{tag}" for base, tag in zip(self._bases, tags, strict=True)]
        )

    @cached_property
    def first_variants(self) -> NDArray[np.int64]:
        """For each entry, the row that its word is found at."""
        return np.array([self._rows[base] for base in self._bases], np.int64)

    def find(self, word: str, word_class: str = "") -> int:
        """Return the word's row, or NOT_FOUND."""
        rows, suffix = self._rows, ""
        if self._tagged and word_class in TAG_OF_CLASS:
            rows, suffix = self._tagged_rows, f"_{TAG_OF_CLASS[word_class].lower()}"
        for name in _spellings(word):
            if name + suffix in rows:
                return rows[name + suffix]
        return NOT_FOUND


@lru_cache(maxsize=2**17)  # every trial of a study looks up the same words
def _spellings(word: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(spellings(word)))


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
            f"There is no vector for {word!r}. Words spelled like it: {', '.join(near) or 'none'}."
        )
    unit = unit_rows(vectors.matrix)
    cosines = unit @ unit[row]
    order = [other for other in np.argsort(-cosines)[: count + 1] if other != row]
    return [(vectors.words[other], float(cosines[other])) for other in order[:count]]
