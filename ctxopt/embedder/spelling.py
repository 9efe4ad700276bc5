"""Indexes that find, among many words, those that are spelled like some others.

Words are rows of code points, and their parts are hashed with NumPy, since a Python loop over the
n-grams of a vocabulary would take seconds.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

MAX_LENGTH = 40  # of a word that is indexed or looked up
_NGRAM_LENGTHS = range(3, 7)
# An n-gram of more words than this, such as "ing", says little and is slow to follow.
_MAX_NGRAM_WORDS = 600
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_WORD_BITS = np.uint64(20)
MAX_WORDS = 2 ** int(_WORD_BITS)

_Hashes = NDArray[np.uint64]
_Numbers = NDArray[np.int64]


class _Matches(NamedTuple):
    """What some words share with the indexed ones."""

    features: csr_array  # which indexed ones each has
    products: csr_array  # of those with the table
    unseen: _Numbers  # how many others each has


class _Postings:
    """The words that have each feature. It is made of pairs of a word's number and a hash."""

    def __init__(self, numbers: _Numbers, hashes: _Hashes, words: int) -> None:
        numbers, hashes = _distinct(numbers, hashes)
        starts = np.flatnonzero(np.diff(hashes, prepend=~hashes[:1]))
        self._hashes = hashes[starts]
        ones = np.ones(len(numbers), np.float32)
        self.table = csr_array((ones, numbers, np.append(starts, len(ones))), (len(starts), words))

    def matches(self, numbers: _Numbers, hashes: _Hashes, words: int) -> _Matches:
        """Return what some other words share with the indexed ones."""
        numbers, hashes = _distinct(numbers, hashes)
        places = np.searchsorted(self._hashes, hashes)
        is_known = places < len(self._hashes)
        is_known[is_known] = self._hashes[places[is_known]] == hashes[is_known]
        by_word = np.argsort(numbers[is_known], kind="stable")
        features, known = places[is_known][by_word], np.bincount(numbers[is_known], minlength=words)
        entries = np.ones(len(features), np.float32), features, np.append(0, np.cumsum(known))
        found = csr_array(entries, (words, len(self._hashes)))
        return _Matches(found, found @ self.table, np.bincount(numbers, minlength=words) - known)


class SlipIndex:
    """Finds the words that are one slip of the keyboard away.

    Two such words are equal once a letter is dropped from one or both (Mor and Fraenkel 1982).
    """

    def __init__(self, words: Sequence[str]) -> None:
        self._postings = _Postings(*_deletions(words), len(words))

    def candidates(self, typed: Sequence[str]) -> Iterator[list[int]]:
        """Yield, for each typed word, the indexed words that may be one slip away."""
        matches = self._postings.matches(*_deletions(typed), len(typed)).products
        numbers, starts = matches.indices.tolist(), matches.indptr.tolist()
        return (numbers[starts[row] : starts[row + 1]] for row in range(len(typed)))


class NgramIndex:
    """Compares words by the cosine of their character n-grams, each weighted by its rarity."""

    def __init__(self, words: Sequence[str]) -> None:
        self._postings = _Postings(*_ngrams(words), len(words))
        table = self._postings.table
        sizes = np.diff(table.indptr)
        self._unseen_square = np.log(len(words) + 1) ** 2
        self._squares = np.log((len(words) + 1) / sizes).astype(np.float32) ** 2
        lengths = np.sqrt(self._squares @ table)
        table.data *= np.repeat(self._squares * (sizes <= _MAX_NGRAM_WORDS), sizes)
        table.data /= lengths[table.indices]
        table.eliminate_zeros()

    def cosines(self, words: Sequence[str]) -> csr_array:
        """Return a row for each of some words, with its cosine with each indexed word."""
        features, products, unseen = self._postings.matches(*_ngrams(words), len(words))
        lengths = np.sqrt(features @ self._squares + unseen * self._unseen_square)
        products.data /= np.repeat(lengths, np.diff(products.indptr))
        return products


def shared_start(a: str, b: str) -> int:
    """Return with how many of the same letters two words start."""
    for place, (ours, theirs) in enumerate(zip(a, b, strict=False)):
        if ours != theirs:
            return place
    return min(len(a), len(b))


def is_one_slip(typed: str, meant: str) -> bool:
    """Return whether a letter was added, dropped, replaced, or swapped with the next."""
    same = shared_start(typed, meant)
    a, b = typed[same:], meant[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])


def _code_points(words: Sequence[str]) -> tuple[_Hashes, _Numbers]:
    """Return the code points of words in one row, and the number of the word at each place."""
    codes = np.frombuffer("".join(words).encode("utf-32-le", "replace"), "<u4")
    return codes.astype(np.uint64), np.repeat(np.arange(len(words)), list(map(len, words)))


def _ngrams(words: Sequence[str]) -> tuple[_Numbers, _Hashes]:
    """Return the hash of each n-gram of each word, whose ends are marked, and the word's number."""
    codes, owners = _code_points([f" {word} " for word in words])
    numbers, hashes = [], []
    running = codes * _MULTIPLIER
    for length in range(2, _NGRAM_LENGTHS.stop):
        running = (running[:-1] + codes[length - 1 :]) * _MULTIPLIER
        if length in _NGRAM_LENGTHS:
            is_within = owners[: len(running)] == owners[length - 1 :]
            numbers.append(owners[: len(running)][is_within])
            hashes.append(running[is_within])
    return np.concatenate(numbers), np.concatenate(hashes)


def _deletions(words: Sequence[str]) -> tuple[_Numbers, _Hashes]:
    """Return the hash of each word without each of its letters in turn, and with all of them."""
    codes, owners = _code_points([f"{word} " for word in words])  # dropping the space drops none
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    ends = np.append(starts[1:], len(codes)) - 1
    codes[ends] = 0
    places = np.arange(len(codes)) - starts[owners]
    powers = np.cumprod(np.full(MAX_LENGTH + 2, _MULTIPLIER))
    in_place, moved_up = codes * powers[places + 1], codes * powers[places]
    before, after = np.cumsum(in_place) - in_place, np.cumsum(moved_up)
    return owners, before - before[starts][owners] + after[ends][owners] - after


def _distinct(numbers: _Numbers, hashes: _Hashes) -> tuple[_Numbers, _Hashes]:
    """Return the distinct pairs, by hash. A number is packed into its hash's low bits to sort."""
    packed = np.sort(hashes >> _WORD_BITS << _WORD_BITS | numbers.astype(np.uint64))
    packed = packed[np.diff(packed, prepend=~packed[:1]) != 0]
    return (packed % np.uint64(MAX_WORDS)).astype(np.int64), packed >> _WORD_BITS
