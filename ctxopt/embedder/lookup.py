"""Finds words among the entries of any vector file, whatever their case or tag."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from ctxopt.embedder.vectors import first_rows
from ctxopt.words import UPOS, normalise, spellings

NOT_FOUND = -1
TAG_OF_CLASS = {"A": "ADJ", "N": "NOUN", "V": "VERB"} | {tag: tag for tag in UPOS}
_TAG_OF_LETTER = {"A": "ADJ", "J": "ADJ", "N": "NOUN", "R": "ADV", "V": "VERB"}
_TAGGED = re.compile(
    rf"(.+)(?:[_|/]({'|'.join(sorted(UPOS))})|[-_|/.]([{''.join(_TAG_OF_LETTER)}]))",
    re.DOTALL | re.IGNORECASE | re.ASCII,
)

Positions = NDArray[np.int64]


def split_tag(entry: str) -> tuple[str, str]:
    """Return the word and the tag of `cup_NOUN` or `cup-n`, or else the entry and ""."""
    match = _TAGGED.fullmatch(entry)
    return (match[1], match[2] or match[3]) if match else (entry, "")


def has_letter(entry: str) -> bool:
    """Return whether an entry has a letter outside its tag."""
    return any(map(str.isalpha, split_tag(entry)[0]))


class WordLookup:
    """Finds the row of a word, as a benchmark spells it, in a list of entries.

    Of the entries that differ only in case or tag, the first and so most frequent is found. One
    that differs in more, such as by a no-break space at its end, is found only if there is none.
    If most entries have a tag (`run_VERB`, `run|VERB`, `run/VERB` or `run-v`), a word of a known
    class, or with a tag of its own, is looked up under that tag alone.

    `lemma_rows` has a number for each entry, which it shares with the other forms of its lemma
    if those have the same vector, in whole or in part.
    """

    def __init__(self, words: Sequence[str], lemma_rows: Positions | None = None) -> None:
        self.words = words
        self.lemma_rows = lemma_rows

    def find(self, word: str, word_class: str = "") -> int:
        """Return the word's row, or NOT_FOUND."""
        row = self._find(word, TAG_OF_CLASS.get(word_class, ""))
        if row != NOT_FOUND:
            return row
        untagged, tag = split_tag(word)
        # Without tags in the entries, `spare_part` and `plan-a` are terms, and `cup_NOUN` is not.
        if tag and (self._is_tagged or (tag in UPOS and len(tag) > 1)):
            return self._find(untagged, _universal(tag))
        return NOT_FOUND

    def _find(self, word: str, tag: str) -> int:
        rows, suffix = self._rows, ""
        if self._is_tagged and tag:
            rows, suffix = self._tagged_rows, f"_{tag}"
        for name in _spellings(word):
            if name + suffix in rows:
                return rows[name + suffix]
        return NOT_FOUND

    def find_typed(self, word: str) -> int:
        """Return the row of the entry that is spelled just so, or else what `find` does."""
        return self._entries[word] if word in self._entries else self.find(word)

    @cached_property
    def first_variants(self) -> Positions:
        """For each entry, the row of the first one that differs from it only in case or tag."""
        return np.array([self._rows[base] for base in self._bases], np.int64)

    @cached_property
    def families(self) -> Positions:
        """For each entry, a number that it shares with the other forms of the same word."""
        variants = self.first_variants
        return variants if self.lemma_rows is None else self.lemma_rows[variants]

    @cached_property
    def _entries(self) -> dict[str, int]:
        return first_rows(self.words)

    @cached_property
    def _split(self) -> list[tuple[str, str]]:
        return list(map(split_tag, self.words))

    @cached_property
    def _is_tagged(self) -> bool:
        return 2 * sum(bool(tag) for _, tag in self._split) > len(self.words)

    @cached_property
    def _untagged(self) -> Sequence[str]:
        if not self._is_tagged:
            return self.words
        return [word for word, _ in self._split]

    @cached_property
    def _bases(self) -> list[str]:
        return [normalise(word) for word in self._untagged]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return self._best_rows(self._bases)

    @cached_property
    def _tagged_rows(self) -> dict[str, int]:
        tags = [_universal(tag) for _, tag in self._split]
        return self._best_rows(
            [f"{base}_{tag}" for base, tag in zip(self._bases, tags, strict=True)]
        )

    def _best_rows(self, names: Sequence[str]) -> dict[str, int]:
        """Return the first exact entry of each name, or else its first."""
        pairs = zip(self._untagged, self._bases, strict=True)
        is_exact = [word.lower() == base for word, base in pairs]
        rows = first_rows(names)
        if not all(is_exact):
            rows |= {names[row]: row for row in reversed(range(len(names))) if is_exact[row]}
        return rows


def _universal(tag: str) -> str:
    return _TAG_OF_LETTER.get(tag.upper(), tag.upper())


@lru_cache(maxsize=2**17)  # every trial of a study looks up the same words
def _spellings(word: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(spellings(word)))
