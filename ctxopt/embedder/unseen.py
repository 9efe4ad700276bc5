"""Stands in for a word that the corpus lacked with a weighted mean of words that it had.

A guess depends on the vocabulary alone. So it serves every kind of table, and adds nothing to a
saved model. `benchmarks/unseen.py` measures it.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from ctxopt.embedder.sparse import count_table
from ctxopt.embedder.spelling import MAX_LENGTH, NgramIndex, SlipIndex, is_one_slip, shared_start
from ctxopt.embedder.vocabulary import Vocabulary

_INDEXED_FORMS = 100_000  # the commonest
_MIN_LENGTH = 3  # of a word that is guessed, and of the stem of an inflection
_MAX_ENDING = 5
_MIN_ENDING_FORMS = 20
# A letter that is added or replaced could have been any of several, so that slip explains less.
_WRONG_LETTER_CHANCE = 0.1
# A slip's weight, in lengths of the relatives' weights. It makes the meant word the nearest, and
# leaves a useful vector to a rare word that only looks like a slip.
_SLIP_WEIGHT = 1.5
# The most relatives of a word, and their least cosine as a share of the closest one's. In a text a
# rougher guess does as well, and is much quicker.
_RELATIVES, _MIN_SHARE = 100, 0.1
_RELATIVES_IN_TEXT, _MIN_SHARE_IN_TEXT = 3, 0.6
_MIN_COSINE = 0.2  # of the closest relative's n-grams. Random letters seldom reach it.
_BLOCK_WORDS = 2048

Kind = Literal["inflection", "slip", "relatives"]


class Guesses(NamedTuple):
    """What some words are taken for."""

    kinds: list[Kind | None]  # None for a word that is like nothing known
    shares: csr_array  # for each word, the rows that stand in for it. They add up to 1.


class _Entries(NamedTuple):
    """Weights of rows for some words. Sparse matrices would take most of a single query's time."""

    asked: NDArray[np.int64]  # each entry's word
    rows: NDArray[np.int64]
    weights: NDArray[np.floating]

    @staticmethod
    def listed(rows_of: Sequence[list[int]]) -> "_Entries":
        """Return a weight of 1 for each word's rows."""
        asked = np.repeat(np.arange(len(rows_of)), list(map(len, rows_of)))
        return _Entries(asked, np.fromiter(chain(*rows_of), np.int64), np.ones(len(asked)))

    @staticmethod
    def as_shares(*parts: "_Entries") -> "_Entries":
        """Return the parts' entries together, scaled so that each word's add up to 1."""
        asked, rows, weights = map(np.concatenate, zip(*parts, strict=True))
        return _Entries(asked, rows, weights / np.bincount(asked, weights)[asked])


class Guesser:
    """Takes a word for an inflection, or else goes by the words that are spelled like it.

    The language's endings are learned from the vocabulary's own forms and lemmas.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._known = vocabulary.known

    def guess(self, words: Sequence[str], in_text: bool) -> Guesses:
        """Return a guess for each of some normalised words."""
        if not self._forms:  # as in a vocabulary of numbers, or of two Chinese characters each
            nothing = count_table([[]] * len(words), len(self._vocabulary.words))
            return Guesses([None] * len(words), nothing)
        starts = range(0, len(words), _BLOCK_WORDS)
        blocks = [
            self._guess_block(words[start : start + _BLOCK_WORDS], in_text) for start in starts
        ]
        if len(blocks) == 1:
            return blocks[0]
        kinds = [kind for block in blocks for kind in block.kinds]
        return Guesses(kinds, vstack([block.shares for block in blocks], format="csr"))

    def _guess_block(self, words: Sequence[str], in_text: bool) -> Guesses:
        words = [word if _can_be_guessed(word) else "" for word in words]
        lemmas = [self._lemma_row(word) for word in words]
        words = ["" if rows else word for word, rows in zip(words, lemmas, strict=True)]
        candidates = self._slips.candidates(words)
        meant = [
            self._meant_row(word, ranks) for word, ranks in zip(words, candidates, strict=True)
        ]
        if in_text:
            words = ["" if rows else word for word, rows in zip(words, meant, strict=True)]
            relatives = self._relatives(words, _RELATIVES_IN_TEXT, _MIN_SHARE_IN_TEXT)
        else:
            relatives = self._relatives(words, _RELATIVES, _MIN_SHARE)

        sizes = np.bincount(relatives.asked, minlength=len(words))
        kinds: list[Kind | None] = [
            "inflection" if lemma else "slip" if slip else "relatives" if others else None
            for lemma, slip, others in zip(lemmas, meant, sizes, strict=True)
        ]
        lengths = np.sqrt(np.bincount(relatives.asked, relatives.weights**2, len(words)))
        slips = _Entries.listed(meant)
        slips.weights[:] = _SLIP_WEIGHT * np.where(lengths > 0, lengths, 1)[slips.asked]
        asked, rows, weights = _Entries.as_shares(_Entries.listed(lemmas), slips, relatives)
        order = np.argsort(asked, kind="stable")
        starts = np.searchsorted(asked[order], np.arange(len(words) + 1))
        entries = weights[order].astype(np.float32), rows[order], starts
        shares = csr_array(entries, (len(words), len(self._vocabulary.words)))
        shares.sum_duplicates()
        return Guesses(kinds, shares)

    def _lemma_row(self, word: str) -> list[int]:
        """Return the row of the word that this one is a regular form of, if there is one."""
        for stem in range(max(len(word) - _MAX_ENDING, _MIN_LENGTH), len(word)):
            for ending in self._endings.get(word[stem:], ()):
                if word[:stem] + ending in self._known:
                    return [self._known[word[:stem] + ending]]
        return []

    def _meant_row(self, word: str, ranks: list[int]) -> list[int]:
        """Return the row of the likeliest form that is one slip away, if there is one."""
        best_chance, rows = 0.0, []
        for rank in sorted(ranks):
            share, form = 1 / (rank + 1), self._forms[rank]  # by Zipf's law
            if share <= best_chance:
                break
            if (
                is_one_slip(word, form)
                and (chance := share * _slip_chance(word, form)) > best_chance
            ):
                best_chance, rows = chance, [self._known[form]]
        return rows

    def _relatives(self, words: Sequence[str], most: int, min_share: float) -> _Entries:
        """Return the words that share the rarest n-grams, such as the parts of a compound."""
        cosines = self._ngrams.cosines(words)
        sizes = np.diff(cosines.indptr)
        closest = np.zeros(len(words), np.float32)
        closest[sizes > 0] = np.maximum.reduceat(cosines.data, cosines.indptr[:-1][sizes > 0])
        least = np.where(closest < _MIN_COSINE, np.inf, min_share * closest)
        kept = np.flatnonzero(cosines.data >= np.repeat(least, sizes))
        asked = np.searchsorted(cosines.indptr, kept, side="right") - 1
        rows, values = self._relative_rows[cosines.indices[kept]], cosines.data[kept]

        order = np.argsort(2.0 * asked - values, kind="stable")  # by word, the closest first
        ranks = np.arange(len(order)) - np.searchsorted(asked, asked)
        best = order[ranks < most]
        relatives = _Entries(asked[best], rows[best], values[best] ** 2)
        parts = [
            self._part_rows(word) if cosine < _MIN_COSINE else []
            for word, cosine in zip(words, closest.tolist(), strict=True)
        ]
        return _Entries.as_shares(relatives, _Entries.listed(parts))

    def _part_rows(self, word: str) -> list[int]:
        """Return the rows of two words that make up this one. Short ones share few n-grams."""
        for joint in range(_MIN_LENGTH, len(word) - _MIN_LENGTH + 1):
            if word[:joint] in self._known and word[joint:] in self._known:
                return [self._known[word[:joint]], self._known[word[joint:]]]
        return []

    @cached_property
    def _endings(self) -> dict[str, list[str]]:
        """For each ending of forms, those that their lemmas have instead, the commonest first."""
        counts: Counter[tuple[str, str]] = Counter()
        for form, lemma in self._vocabulary.inflections():
            if form != lemma and (stem := shared_start(form, lemma)) >= _MIN_LENGTH:
                counts[form[stem:], lemma[stem:]] += 1
        endings: dict[str, list[str]] = {}
        for (of_form, of_lemma), count in counts.most_common():
            if count >= _MIN_ENDING_FORMS:
                endings.setdefault(of_form, []).append(of_lemma)
        return endings

    @cached_property
    def _forms(self) -> list[str]:
        return list(islice(filter(_can_be_guessed, self._known), _INDEXED_FORMS))

    @cached_property
    def _relative_forms(self) -> list[str]:
        """The shortest form of each lemma, or one with many forms would count many times."""
        families = self._vocabulary.families.tolist()
        longest_first = sorted(self._forms, key=len)[::-1]
        return list({families[self._known[form]]: form for form in longest_first}.values())

    @cached_property
    def _relative_rows(self) -> NDArray[np.int64]:
        return np.array([self._known[form] for form in self._relative_forms], np.int64)

    @cached_property
    def _slips(self) -> SlipIndex:
        return SlipIndex(self._forms)

    @cached_property
    def _ngrams(self) -> NgramIndex:
        return NgramIndex(self._relative_forms)


def _can_be_guessed(word: str) -> bool:
    """Return whether a word's spelling says anything. That of a number or a code does not."""
    is_wordlike = word.isalpha() or 2 * sum(map(str.isdigit, word)) < len(word)
    return _MIN_LENGTH <= len(word) <= MAX_LENGTH and is_wordlike


def _slip_chance(typed: str, meant: str) -> float:
    has_right_letters = len(typed) < len(meant) or sorted(typed) == sorted(meant)
    return 1 if has_right_letters else _WRONG_LETTER_CHANCE
