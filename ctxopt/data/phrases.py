"""Joins the words of terms and collocations with `_`, so that each phrase gets a vector.

A collocation is two neighbours whose normalised pointwise mutual information (Bouma 2009) is high.
That is 0 if they meet by chance, and 1 if neither occurs without the other.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctxopt.contexts.pair_table_writer import count_keys
from ctxopt.contexts.source import ContextSource
from ctxopt.corpus.chunks import NEW_DOCUMENT
from ctxopt.words import normalise_in, term_words

ROUNDS = 2  # the second joins phrases of the first, up to four words
_HYPHEN = "-"
_SENTENCE, _DOCUMENT = 1, 2


class _Tokens(NamedTuple):
    """A stretch of whole sentences."""

    ids: NDArray[np.int64]
    opens: NDArray[np.int8]  # what each token opens: nothing, a _SENTENCE or a _DOCUMENT

    def neighbours(self) -> NDArray[np.int64]:
        """Return a key for each token and the next, or -1 where a sentence ends between them."""
        return np.where(self.opens[1:] == 0, _pair_key(self.ids[:-1], self.ids[1:]), -1)


class _Match(NamedTuple):
    start: int
    length: int
    phrase: int  # its id


def _pair_key(first: NDArray[np.int64], second: NDArray[np.int64]) -> NDArray[np.int64]:
    return first << 32 | second


class PhraseJoiner:
    """A corpus, and the steps that join its phrases. It is read a span at a time."""

    def __init__(self, source: ContextSource) -> None:
        self._source = source
        self._names = list(source.corpus.words.names)
        self._words = len(self._names)  # phrases that the corpus lacks get the ids after these
        self._ids = {name: number for number, name in enumerate(self._names)}
        self._steps: list[Callable[[_Tokens], _Tokens]] = []
        self._terms: set[int] = set()

    def add_terms(self, terms: Iterable[str]) -> list[str]:
        """Join those terms that have several words, with or without hyphens between them.

        Return their phrases, whether the corpus has them or not.
        """
        phrase_of: dict[tuple[int, ...], int] = {}
        phrases = []
        for term in terms:
            name = normalise_in(self._source.corpus.language, term)
            words = term_words(name)
            is_one_token = name in self._ids and "_" not in name  # such as aujourd'hui
            if len(words) > 1 and not is_one_token:
                phrases.append("_".join(words))
                phrase = self._id(phrases[-1])
                phrase_of[tuple(self._ids.get(word, -1) for word in words)] = phrase
                self._terms.add(phrase)
        if known := {ids: phrase for ids, phrase in phrase_of.items() if -1 not in ids}:
            self._add_step(known, self._ids.get(_HYPHEN))
        return list(dict.fromkeys(phrases))

    def add_collocations(self, min_count: int, threshold: float) -> None:
        """Join the neighbours that occur so often, and whose score is above the threshold.

        Stop words, punctuation, numbers and the user's terms are never joined.
        """
        counts = self._counts()
        keys, together = count_keys(tokens.neighbours() for tokens in self._spans())
        is_frequent = (keys >= 0) & (together >= min_count)
        first, second = np.divmod(keys[is_frequent], 2**32)
        shares, joint = counts / counts.sum(), together[is_frequent] / counts.sum()
        scores = np.log(joint / (shares[first] * shares[second])) / -np.log(joint)

        can_join = np.ones(len(self._names), bool)
        can_join[: self._words] = self._source.word_counts(without_stop_words=True) > 0
        can_join &= [any(map(str.isalpha, name)) for name in self._names]
        can_join[list(self._terms)] = False
        chosen = (scores > threshold) & can_join[first] & can_join[second]
        pairs = zip(first[chosen].tolist(), second[chosen].tolist(), strict=True)
        phrase_of: dict[tuple[int, ...], int] = {
            (a, b): self._id(f"{self._names[a]}_{self._names[b]}") for a, b in pairs
        }
        if phrase_of:
            self._add_step(phrase_of, hyphen=None)

    def phrase_counts(self) -> Counter[str]:
        """Return how often each phrase stands in the joined text."""
        counts = self._counts().tolist()
        phrases = sorted(self._terms.union(range(self._words, len(self._names))))
        return +Counter({self._names[phrase]: counts[phrase] for phrase in phrases})

    def text(self) -> Iterator[str]:
        """Yield the joined corpus in blocks, with a sentence on each line."""
        names = np.array(self._names, object)
        separators = np.array([" ", "\n", "\n" + NEW_DOCUMENT], object)
        for tokens in self._spans():
            parts = np.column_stack([separators[tokens.opens], names[tokens.ids]])
            yield "".join(parts.ravel().tolist())[1:] + "\n"

    def _id(self, name: str) -> int:
        if name not in self._ids:
            self._ids[name] = len(self._names)
            self._names.append(name)
        return self._ids[name]

    def _add_step(self, phrase_of: dict[tuple[int, ...], int], hyphen: int | None) -> None:
        self._steps.append(partial(_joined, _Matcher(phrase_of, hyphen)))

    def _counts(self) -> NDArray[np.int64]:
        counts = np.zeros(len(self._names), np.int64)
        for tokens in self._spans():
            counts += np.bincount(tokens.ids, minlength=len(counts))
        return counts

    def _spans(self) -> Iterator[_Tokens]:
        corpus = self._source.corpus
        for span in corpus.spans():
            opens = np.zeros(span.stop - span.start, np.int8)
            for starts, mark in ((corpus.sentences, _SENTENCE), (corpus.documents, _DOCUMENT)):
                first, last = np.searchsorted(starts, [span.start, span.stop])
                opens[starts[first:last] - span.start] = mark
            tokens = _Tokens(corpus.words.read(span).astype(np.int64), opens)
            for step in self._steps:
                tokens = step(tokens)
            yield tokens


class _Matcher:
    """Finds phrases from left to right. Of those that start at one token, the longest wins."""

    def __init__(self, phrase_of: dict[tuple[int, ...], int], hyphen: int | None) -> None:
        self._phrase_of = phrase_of
        self._hyphen = hyphen  # the id of a token that may stand between a phrase's words
        self._longest: dict[int, int] = defaultdict(int)  # by first word
        openings = {words[:2] for words in phrase_of}
        for words in phrase_of:
            self._longest[words[0]] = max(self._longest[words[0]], len(words))
            if hyphen is not None:
                openings.add((words[0], hyphen))
        self._openings = _pair_key(*np.array(list(openings), np.int64).T)

    def matches(self, tokens: _Tokens) -> Iterator[_Match]:
        ids, opens = tokens.ids.tolist(), tokens.opens.tolist()
        free_from = 0
        for start in np.flatnonzero(np.isin(tokens.neighbours(), self._openings)).tolist():
            if start >= free_from and (match := self._longest_at(start, ids, opens)):
                free_from = start + match.length
                yield match

    def _longest_at(self, start: int, ids: list[int], opens: list[int]) -> _Match | None:
        words: tuple[int, ...] = (ids[start],)
        match = None
        for at in range(start + 1, len(ids)):
            if opens[at] or len(words) == self._longest[words[0]]:
                break
            if ids[at] != self._hyphen:
                words += (ids[at],)
                if words in self._phrase_of:
                    match = _Match(start, at + 1 - start, self._phrase_of[words])
        return match


def _joined(matcher: _Matcher, tokens: _Tokens) -> _Tokens:
    ids, is_kept = tokens.ids.copy(), np.ones(len(tokens.ids), bool)
    for start, length, phrase in matcher.matches(tokens):
        ids[start] = phrase
        is_kept[start + 1 : start + length] = False
    return _Tokens(ids[is_kept], tokens.opens[is_kept])
