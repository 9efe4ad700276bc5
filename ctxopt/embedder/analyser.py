"""Analysers, which turn words and texts into weights over a table's rows."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ctxopt.embedder.lookup import NOT_FOUND, WordLookup
from ctxopt.embedder.pooling import word_weights
from ctxopt.embedder.segmentation import words_of_pieces
from ctxopt.embedder.vocabulary import Vocabulary
from ctxopt.words import is_punctuation, term_words

if TYPE_CHECKING:  # these need SciPy, which a model loads and finds neighbours without
    from scipy.sparse import csr_array

    from ctxopt.embedder.unseen import Guess, Guesser

Weights = dict[int, float]
"""Some rows, each with its weight in a sum."""

_MAX_KEPT_GUESSES = 100_000


class Analyser(ABC):
    """What every analyser offers. A piece is a stretch of text between white space."""

    answers_any_word: ClassVar[bool] = False  # whether it guesses what it lacks
    takes_plain_mean: ClassVar[bool] = False  # whether a text's vector keeps its length

    def __init__(self, lookup: WordLookup) -> None:
        self.lookup = lookup

    @abstractmethod
    def piece_weights(self, pieces: Sequence[str]) -> list[Weights]:
        """Return what each piece adds to the vector of a text."""

    def unlisted_weights(self, words: Sequence[str]) -> list[Weights]:
        """Return what stands in for each of some words or terms that the lookup lacks."""
        return [{} for _ in words]

    def guess(self, word: str) -> "Guess | None":
        """Return what a single word that the lookup lacks is taken for, if anything."""
        return None

    def words(self, words: Sequence[str], classes: Sequence[str] = ()) -> "csr_array":
        """Return the weights of each word, which is looked up under its class if it has one."""
        asked = list(zip(words, classes or [""] * len(words), strict=True))
        rows = {each: self.lookup.find(*each) for each in dict.fromkeys(asked)}
        unlisted = [word for (word, _), row in rows.items() if row == NOT_FOUND]
        stand_ins = dict(zip(unlisted, self.unlisted_weights(unlisted), strict=True))
        return self._table(
            [stand_ins[each[0]] if rows[each] == NOT_FOUND else {rows[each]: 1} for each in asked]
        )

    def texts(self, texts: Sequence[str]) -> "csr_array":
        """Return the weights of each text."""
        from scipy.sparse import csr_array

        split = [text.replace("\0", " ").split() for text in texts]
        numbers: dict[str, int] = {}
        pieces = [numbers.setdefault(piece, len(numbers)) for piece in chain.from_iterable(split)]
        starts = np.cumsum([0, *map(len, split)])
        ones = np.ones(len(pieces), np.float32)
        counts = csr_array((ones, pieces, starts), (len(texts), len(numbers)))
        return counts @ self._table(self.piece_weights(list(numbers)))

    def _table(self, weights: Sequence[Weights]) -> "csr_array":
        from scipy.sparse import csr_array

        rows = np.fromiter(chain.from_iterable(weights), np.int64)
        values = np.fromiter(chain.from_iterable(each.values() for each in weights), np.float32)
        starts = np.cumsum([0, *map(len, weights)])
        return csr_array((values, rows, starts), (len(weights), len(self.lookup.words)))


class ModelAnalyser(Analyser):
    """That of a model: it tokenises as the corpus was, guesses unseen words, and weighs words."""

    answers_any_word = True

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(vocabulary)
        self.vocabulary = vocabulary
        self._kept_guesses: dict[str, Guess | None] = {}  # each trial asks for the same ones

    def __reduce__(self) -> tuple[type, tuple[Vocabulary]]:
        return ModelAnalyser, (self.vocabulary,)

    def piece_weights(self, pieces: Sequence[str]) -> list[Weights]:
        return list(map(self._weighted, self._shares(pieces)))

    def unlisted_weights(self, words: Sequence[str]) -> list[Weights]:
        """Return the weighted mean of a term's words. A single word's guess is left as it is."""
        pieces = ["_".join(word.split()) for word in words]
        found = []
        for shares in self._shares(pieces):
            weights = self._weighted(shares)
            chosen = shares if weights and round(sum(shares.values())) == 1 else weights
            total = sum(chosen.values())
            found.append({row: weight / total for row, weight in chosen.items()})
        return found

    def guess(self, word: str) -> "Guess | None":
        (words,) = self._words_of(["_".join(word.split())])
        is_unseen = len(words) == 1 and words[0] not in self.vocabulary.known
        return self._guesses(words)[words[0]] if is_unseen else None

    def _weighted(self, shares: Weights) -> Weights:
        weight_of = self._word_weights
        return {row: share * weight_of[row] for row, share in shares.items() if weight_of[row]}

    def _shares(self, pieces: Sequence[str]) -> list[Weights]:
        """Return the rows of each piece's words. The shares of one word add up to 1."""
        known, words_of = self.vocabulary.known, self._words_of(pieces)
        guesses = self._guesses(word for words in words_of for word in words if word not in known)
        found = []
        for words in words_of:
            shares: Weights = {}
            for word in words:
                if word in known:
                    shares[known[word]] = shares.get(known[word], 0) + 1
                elif guess := guesses[word]:
                    for row, share in guess.shares.items():
                        shares[row] = shares.get(row, 0) + share
            found.append(shares)
        return found

    def _words_of(self, pieces: Sequence[str]) -> list[list[str]]:
        """Return each piece's words. One that the corpus had whole, such as `e-mail`, stays so."""
        known, language = self.vocabulary.known, self.vocabulary.language
        whole = {piece: self.vocabulary.normalised(piece) for piece in pieces}
        others = [piece for piece, word in whole.items() if not self._is_one_word(word)]
        split = {
            piece: [part for word in words for part in ([word] if word in known else _parts(word))]
            for piece, words in zip(others, words_of_pieces(others, language), strict=True)
        }
        return [split[piece] if piece in split else [whole[piece]] for piece in pieces]

    def _is_one_word(self, word: str) -> bool:
        return word in self.vocabulary.known or (word.isascii() and word.isalnum())

    def _guesses(self, words: Iterable[str]) -> "dict[str, Guess | None]":
        """Return a mapping with the guess for each of some words."""
        if len(self._kept_guesses) > _MAX_KEPT_GUESSES:
            self._kept_guesses = {}
        kept = self._kept_guesses
        if new := [word for word in dict.fromkeys(words) if word not in kept]:
            kept.update(dict.fromkeys(new) | self._guesser.guess(new))
        return kept

    @cached_property
    def _guesser(self) -> "Guesser":
        from ctxopt.embedder.unseen import Guesser

        return Guesser(self.vocabulary)

    @cached_property
    def _word_weights(self) -> list[float]:
        weights: list[float] = word_weights(self.vocabulary).tolist()
        return weights


def _parts(word: str) -> list[str]:
    """Return the words of a phrase such as `new_york`. Any other word is its one part."""
    return term_words(word) if "_" in word else [word]


class WordFileAnalyser(Analyser):
    """That of a file of word vectors: a word is there or not, and a text is its words' mean."""

    takes_plain_mean = True

    def __init__(self, lookup: WordLookup, language: str | None) -> None:
        super().__init__(lookup)
        self._language = language

    def piece_weights(self, pieces: Sequence[str]) -> list[Weights]:
        found = []
        for words in words_of_pieces(pieces, self._language):
            rows = [row for row in map(self.lookup.find, words) if row != NOT_FOUND]
            found.append({row: float(rows.count(row)) for row in rows})
        return found

    def texts(self, texts: Sequence[str]) -> "csr_array":
        """Return equal weights that add up to 1, or none for a text of punctuation alone."""
        counts = super().texts(texts)
        is_word = np.zeros(counts.shape[1], bool)
        used = np.unique(counts.indices)
        is_word[used] = [not is_punctuation(self.lookup.words[row]) for row in used.tolist()]
        shares = (counts @ is_word > 0) / np.maximum(counts.sum(axis=1), 1)
        counts.data *= np.repeat(shares, np.diff(counts.indptr))
        counts.eliminate_zeros()
        return counts
