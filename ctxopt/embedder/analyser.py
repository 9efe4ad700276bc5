"""Analysers, which turn words and texts into sparse weights over a table's rows."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ctxopt.embedder.lookup import NOT_FOUND, WordLookup
from ctxopt.embedder.phrases import Names, with_phrases, words_of_phrases
from ctxopt.embedder.pooling import damped, word_weights
from ctxopt.embedder.sparse import Weights, as_shares, count_table
from ctxopt.embedder.vocabulary import Vocabulary
from ctxopt.embedder.whole_tokens import is_address
from ctxopt.embedder.word_rules import WordRules
from ctxopt.words import is_punctuation, term_words

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from ctxopt.embedder.unseen import Guesses, Kind

_KEPT_GUESSES = 8  # lists of words. Each trial of a study asks for the same ones.
# A piece whose one word is found without ICU. The marks around it have no weight.
_PLAIN_PIECE = re.compile(r"""[("]*([A-Za-z0-9]+)[)",.;:!?]*""")
_BARE_PIECE = re.compile(r"([A-Za-z0-9]+)")
_BETWEEN_PARTS = re.compile(r"^[#@.]|[-_]+|::")
_WITH_APOSTROPHE = re.compile(r"[^\W_]+['\u2019][^\W_]*")


class Analyser(ABC):
    """What every analyser offers. A piece is a stretch of text between white space."""

    # A word file is scored on the words that it has, and a text's vector keeps its length.
    is_word_file: ClassVar[bool] = False
    # Whether a word counts less each time that a text repeats it: see `pooling.damped`.
    damps_repeats: ClassVar[bool] = False
    # Whether only `texts` is right, since it finds words that span pieces.
    needs_whole_texts = False

    def __init__(self, lookup: WordLookup) -> None:
        self.lookup = lookup

    @abstractmethod
    def pieces(self, pieces: Sequence[str]) -> "csr_array":
        """Return what each piece adds to the vector of a text."""

    def piece_weights(self, pieces: Sequence[str]) -> Weights:
        """Return what `pieces` does. A model needs no SciPy for that, unless it has to guess."""
        return Weights.of(self.pieces(pieces))

    def words(self, words: Sequence[str], classes: Sequence[str] = ()) -> "csr_array":
        """Return the weights of each word, which is looked up under its class if it has one."""
        rows = map(self.lookup.find, words, classes or [""] * len(words))
        return self._table([[] if row == NOT_FOUND else [row] for row in rows])

    def texts(self, texts: Sequence[str]) -> "csr_array":
        """Return the weights of each text."""
        numbers: dict[str, int] = {}
        split = (text.replace("\0", " ").split() for text in texts)
        numbered = [[numbers.setdefault(piece, len(numbers)) for piece in each] for each in split]
        return self.pooled(count_table(numbered, len(numbers)), self.pieces(list(numbers)))

    def pooled(self, counts: "csr_array", parts: "csr_array") -> "csr_array":
        """Return the weights of texts, given how often each has some parts, and their weights."""
        weights = counts @ parts
        if self.damps_repeats:
            weights.data = damped(weights.data)
        return weights

    def guess_kind(self, word: str) -> "Kind | None":
        """Return what a single word that the lookup lacks is taken for, if anything."""
        return None

    def _table(self, rows: Sequence[Sequence[int]]) -> "csr_array":
        return count_table(rows, len(self.lookup.words))


class ModelAnalyser(Analyser):
    """That of a model: it tokenises as the corpus was, guesses unseen words, and weighs words."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(vocabulary)
        self.vocabulary = vocabulary

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return ModelAnalyser, (self.vocabulary,)

    def pieces(self, pieces: Sequence[str]) -> "csr_array":
        return self.piece_weights(pieces).table(len(self.lookup.words))

    def piece_weights(self, pieces: Sequence[str]) -> Weights:
        return self._weighted(self._known_forms(self.words_of(pieces)), in_text=True)

    def single_words(self, words: Sequence[str]) -> "csr_array":
        """Return what each of some words or phrases, as they were found, adds to a text."""
        return self.single_word_weights(words).table(len(self.lookup.words))

    def single_word_weights(self, words: Sequence[str]) -> Weights:
        """Return what `single_words` does, as `piece_weights` would."""
        return self._weighted(self._known_forms([[word] for word in words]), in_text=True)

    def texts(self, texts: Sequence[str]) -> "csr_array":
        if not self.vocabulary.phrases:
            return super().texts(texts)
        words = Names()
        numbered = [list(map(words.add, each)) for each in self._words_of_texts(texts)]
        return self.pooled(count_table(numbered, len(words.names)), self.single_words(words.names))

    def words(self, words: Sequence[str], classes: Sequence[str] = ()) -> "csr_array":
        """Return weights that add up to 1. A term without an entry is pooled like a text."""
        listed = super().words(words, classes)
        is_listed = np.diff(listed.indptr).tolist()
        terms = ["" if found else self._term(w) for w, found in zip(words, is_listed, strict=True)]
        pooled = self._weighted(self._known_forms(self._words_of_texts(terms)), in_text=False)
        return listed + as_shares(pooled.table(len(self.lookup.words)))

    def guess_kind(self, word: str) -> "Kind | None":
        (words,) = self._known_forms(self._words_of_texts([self._term(word)]))
        is_unseen = len(words) == 1 and words[0] not in self.vocabulary.known
        return self._guess(tuple(words), False).kinds[0] if is_unseen else None

    def words_of(self, pieces: Sequence[str]) -> list[list[str]]:
        """Return each piece's words. One that the corpus had whole, such as `e-mail`, stays so."""
        vocabulary = self.vocabulary
        known, normalised = vocabulary.known, vocabulary.normalised
        needs_marks = vocabulary.phrases or vocabulary.rules.has_lists
        plain_piece = _BARE_PIECE if needs_marks else _PLAIN_PIECE
        found: list[list[str]] = []
        others = []
        for piece in pieces:
            if (whole := normalised(piece)) in known:
                found.append([whole])
            elif plain := plain_piece.fullmatch(piece):
                found.append([normalised(plain[1])])
            else:
                others.append(len(found))
                found.append([])
        if others:
            segmented = vocabulary.rules.words([pieces[n] for n in others])
            for place, words in zip(others, segmented, strict=True):
                found[place] = words
        return found

    def _words_of_texts(self, texts: Sequence[str]) -> list[Sequence[str]]:
        """Return each text's words, with its phrases joined."""
        split = [text.replace("\0", " ").split() for text in texts]
        pieces = list(dict.fromkeys(chain.from_iterable(split)))
        words_of = dict(zip(pieces, self.words_of(pieces), strict=True))
        words = ([word for piece in each for word in words_of[piece]] for each in split)
        return [with_phrases(each, self.vocabulary.phrases) for each in words]

    def _term(self, typed: str) -> str:
        """Return a word or phrase as a text. Of `nation's` or `l'eau` only the noun counts."""
        term = "_".join(typed.split())
        if _WITH_APOSTROPHE.fullmatch(term):
            return max(self._known_forms(self.words_of([term]))[0], key=len, default="")
        return typed if self.vocabulary.rules.whole_tokens else term

    def _known_forms(self, words_of: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]:
        """Return words with each unknown one that has parts replaced by those."""
        known = self.vocabulary.known
        return [
            [part for word in words for part in ([word] if word in known else self._parts(word))]
            for words in words_of
        ]

    def _parts(self, word: str) -> list[str]:
        """Return the words of an unknown phrase or tag, and none of an address."""
        if word in self._words_of_phrase:
            return self._words_of_phrase[word]
        if word.isalnum():
            return [word]
        if not self.vocabulary.rules.whole_tokens:
            return term_words(word) if "_" in word else [word]
        return [] if is_address(word) else list(filter(None, _BETWEEN_PARTS.split(word)))

    @cached_property
    def _words_of_phrase(self) -> dict[str, list[str]]:
        return words_of_phrases(self.vocabulary.phrases)

    def _weighted(self, words_of: Sequence[Sequence[str]], *, in_text: bool) -> Weights:
        """Return the rows of each piece's words, each times its weight in a text."""
        known = self.vocabulary.known
        weights = Weights.counting([[known[w] for w in each if w in known] for each in words_of])
        weights.data[:] = self._word_weights[weights.indices]
        unseen: dict[str, int] = {}
        numbered = [
            [unseen.setdefault(word, len(unseen)) for word in words if word not in known]
            for words in words_of
        ]
        if unseen:
            shares = self._guess(tuple(unseen), in_text).shares
            guessed = count_table(numbered, len(unseen))
            guessed.data *= (shares @ self._word_weights)[guessed.indices]
            weights = Weights.of(weights.table(len(self.lookup.words)) + guessed @ shares)
        return weights.without_zeros()

    @cached_property
    def _guess(self) -> "Callable[[tuple[str, ...], bool], Guesses]":
        from ctxopt.embedder.unseen import Guesser

        return lru_cache(_KEPT_GUESSES)(Guesser(self.vocabulary).guess)

    @cached_property
    def _word_weights(self) -> NDArray[np.float32]:
        return word_weights(self.vocabulary)


class WordFileAnalyser(Analyser):
    """That of a file of word vectors: a word is there or not, and a text is its words' mean."""

    is_word_file = True

    def __init__(self, lookup: WordLookup, rules: WordRules) -> None:
        super().__init__(lookup)
        self._rules = rules

    def pieces(self, pieces: Sequence[str]) -> "csr_array":
        words_of = self._rules.words(pieces)
        if self._rules.whole_tokens:  # which the file's own corpus may have had split
            marked = {word for words in words_of for word in words if not word.isalnum()}
            unknown = [word for word in marked if self.lookup.find(word) == NOT_FOUND]
            parts = dict(zip(unknown, WordRules(self._rules.language).words(unknown), strict=True))
            words_of = [[p for w in words for p in parts.get(w, [w])] for words in words_of]
        found = (map(self.lookup.find, words) for words in words_of)
        return self._table([[row for row in rows if row != NOT_FOUND] for rows in found])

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
