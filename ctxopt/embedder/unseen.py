"""Stands in for a word that the corpus lacked with a weighted mean of words that it had.

A guess depends on the vocabulary alone. So it serves every kind of table, and adds nothing to a
saved model. `benchmarks/unseen.py` measures it.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctxopt.embedder.spelling import MAX_LENGTH, NgramIndex, SlipIndex, is_one_slip, shared_start
from ctxopt.embedder.vocabulary import Vocabulary

_INDEXED_FORMS = 100_000  # the commonest
_MIN_LENGTH = 3  # of a word that is guessed, and of the stem of an inflection
_MAX_ENDING = 5
_MIN_ENDING_FORMS = 20
# A letter that is added or replaced could have been any of several, so that slip explains less.
_WRONG_LETTER_CHANCE = 0.1
_RELATIVES = 10
_MIN_COSINE = 0.2  # of the closest relative's n-grams
_MIN_SHARE_OF_CLOSEST = 0.4
_BLOCK_WORDS = 4096


class Guess(NamedTuple):
    """The rows that stand in for a word, the likeliest first, with shares that add up to 1."""

    kind: Literal["inflection", "slip", "relatives"]
    shares: dict[int, float]


class Guesser:
    """Takes a word for an inflection, or else for a slip, or else goes by its relatives.

    The language's endings are learned from the vocabulary's own forms and lemmas.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._known = vocabulary.known

    def guess(self, words: Iterable[str]) -> dict[str, Guess]:
        """Return a guess for each normalised word that is like something known."""
        rest = [word for word in dict.fromkeys(words) if _can_be_guessed(word)]
        guesses: dict[str, Guess] = {}
        for rule in (self._as_inflections, self._as_slips, self._by_relatives):
            for start in range(0, len(rest), _BLOCK_WORDS):
                guesses |= rule(rest[start : start + _BLOCK_WORDS])
            rest = [word for word in rest if word not in guesses]
        return guesses

    def _as_inflections(self, words: Sequence[str]) -> dict[str, Guess]:
        guesses = {}
        for word in words:
            for stem in range(max(len(word) - _MAX_ENDING, _MIN_LENGTH), len(word)):
                for ending in self._endings.get(word[stem:], ()):
                    if word not in guesses and word[:stem] + ending in self._known:
                        guesses[word] = Guess("inflection", {self._known[word[:stem] + ending]: 1})
        return guesses

    def _as_slips(self, words: Sequence[str]) -> dict[str, Guess]:
        guesses = {}
        for word, ranks in zip(words, self._slips.candidates(words), strict=True):
            chances = {
                self._forms[rank]: _slip_chance(word, self._forms[rank]) / (rank + 1)  # Zipf's law
                for rank in sorted(ranks)
                if is_one_slip(word, self._forms[rank])
            }
            if chances:
                meant = max(chances, key=chances.__getitem__)
                guesses[word] = Guess("slip", {self._known[meant]: 1})
        return guesses

    def _by_relatives(self, words: Sequence[str]) -> dict[str, Guess]:
        """Take the words that share the rarest n-grams, such as the parts of a compound."""
        found = self._ngrams.cosines(words).tocoo()
        closest = np.zeros(len(words), np.float32)
        np.maximum.at(closest, found.row, found.data)
        least = np.where(closest < _MIN_COSINE, np.inf, _MIN_SHARE_OF_CLOSEST * closest)
        kept = np.flatnonzero(found.data >= least[found.row])
        kept = kept[np.lexsort((found.col[kept], -found.data[kept], found.row[kept]))]
        starts = np.searchsorted(found.row[kept], np.arange(len(words) + 1)).tolist()
        rows, weights = self._rows[found.col[kept]].tolist(), (found.data[kept] ** 2).tolist()

        guesses = {}
        for word, start, end in zip(words, starts, starts[1:], strict=False):
            shares: dict[int, float] = {}
            for place in range(start, end):
                shares.setdefault(rows[place], weights[place])
                if len(shares) == _RELATIVES:
                    break
            if total := sum(shares.values()):
                guesses[word] = Guess("relatives", {row: x / total for row, x in shares.items()})
        return guesses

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
    def _rows(self) -> NDArray[np.int64]:
        return np.array([self._known[form] for form in self._forms], np.int64)

    @cached_property
    def _slips(self) -> SlipIndex:
        return SlipIndex(self._forms)

    @cached_property
    def _ngrams(self) -> NgramIndex:
        return NgramIndex(self._forms)


def _can_be_guessed(word: str) -> bool:
    """Return whether a word's spelling says anything. That of a number or a code does not."""
    is_wordlike = word.isalpha() or 2 * sum(map(str.isdigit, word)) < len(word)
    return _MIN_LENGTH <= len(word) <= MAX_LENGTH and is_wordlike


def _slip_chance(typed: str, meant: str) -> float:
    has_right_letters = len(typed) < len(meant) or sorted(typed) == sorted(meant)
    return 1 if has_right_letters else _WRONG_LETTER_CHANCE
