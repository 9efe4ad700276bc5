"""Documents as passages, which are what is trained on, scored and shown, and their words."""

import re
from array import array
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from ctxopt.embedder.bm25 import Bm25, TermScores, score_terms
from ctxopt.embedder.encoder import PieceNumbers, batches, gathered
from ctxopt.embedder.search_words import SearchWords
from ctxopt.errors import CtxoptError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Bytes of UTF-8 go with the number of words in any script. This is about 600 English ones.
MAX_PASSAGE_BYTES = 4000
# Where a passage ends if it can: at a blank line, a sentence, a line, and a space.
_ENDS = [
    re.compile(pattern)
    for pattern in (r"\n\s*\n", r"[.!?][\"')\u201d]*\s+|[\u3002\uff01\uff1f]", r"\n", r"\s")
]


def cut_passages(text: str) -> list[str]:
    """Return a text in parts of about equal length. Joined, they are the text."""
    count = -(-len(text.encode(errors="replace")) // MAX_PASSAGE_BYTES)
    length = len(text) // max(count, 1)
    edges = [
        _end_near(text, number * len(text) // count, length // 4) for number in range(1, count)
    ]
    return [text[start:end] for start, end in pairwise([0, *edges, len(text)])]


def _end_near(text: str, place: int, reach: int) -> int:
    for pattern in _ENDS:
        if ends := [match.end() for match in pattern.finditer(text, place - reach, place + reach)]:
            return min(ends, key=lambda end: abs(end - place))
    return place


@dataclass(frozen=True, eq=False)
class TermCounts:
    """Passages as numbers of terms, which are words or their stems or lemmas."""

    tokens: NDArray[np.int32]
    starts: NDArray[np.int64]  # of each passage's tokens, and then their end
    size: int  # the number of terms

    @cached_property
    def counts(self) -> "csr_array":
        """How often each passage has each term."""
        from scipy.sparse import csr_array  # a search of a kept index does without

        entries = np.ones(len(self.tokens), np.float32), self.tokens.copy(), _small(self.starts)
        counts = csr_array(entries, (len(self.starts) - 1, self.size))
        counts.sum_duplicates()
        return counts

    @cached_property
    def idf(self) -> NDArray[np.float32]:
        """Each term's inverse document frequency, as BM25 has it."""
        having = np.bincount(self.counts.indices, minlength=self.size)
        return np.log((len(self.starts) / (having + 0.5)), dtype=np.float32)

    def merged(self, term_of: NDArray[np.int64], size: int) -> "TermCounts":
        """Return the passages with each term replaced by another, or left out if that is -1."""
        return TermCounts(*self.mapped(term_of), size)

    def mapped(self, term_of: NDArray[np.int64]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """Return the tokens and starts of `merged`."""
        tokens = term_of.astype(np.int32)[self.tokens]
        dropped = np.flatnonzero(tokens < 0)
        starts = self.starts - np.searchsorted(dropped, self.starts)
        return np.delete(tokens, dropped), starts


@dataclass(frozen=True, eq=False)
class PassageWords:
    """The words of some passages."""

    names: list[str]  # the commonest first
    totals: NDArray[np.int64]  # how often each occurs
    terms: TermCounts
    rules: SearchWords
    _scores: dict[Bm25, TermScores] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, texts: Sequence[str], rules: SearchWords) -> Self:
        """Find the words of texts. Each distinct piece between spaces is analysed once."""
        pieces, numbers = PieceNumbers(), dict[str, int]()
        piece_starts, piece_words = array("q", [0]), array("i")
        tokens, lengths = [np.empty(0, np.int32)], [np.zeros(1, np.int64)]
        for batch in batches(texts):
            firsts, ids, new_pieces = pieces.number(texts[batch])
            for words in rules.of_pieces(new_pieces):
                piece_words.extend(numbers.setdefault(word, len(numbers)) for word in words)
                piece_starts.append(len(piece_words))
            before, places = gathered(np.frombuffer(piece_starts, np.int64), ids)
            tokens.append(np.frombuffer(piece_words, np.int32)[places])
            lengths.append(np.diff(before[firsts]))
        terms = TermCounts(np.concatenate(tokens), np.cumsum(np.concatenate(lengths)), len(numbers))
        totals = np.bincount(terms.tokens, minlength=terms.size)
        order, names = np.argsort(-totals, kind="stable"), list(numbers)
        by_frequency = terms.merged(np.argsort(order), terms.size)
        return cls([names[word] for word in order.tolist()], totals[order], by_frequency, rules)

    def term_scores(self, settings: Bm25) -> TermScores:
        """Return BM25's scores, which are kept for the next model of a study."""
        settings = replace(settings, share=1)
        if settings not in self._scores:
            self._scores[settings] = score_terms(
                self.names, self.terms.mapped, settings, self.rules
            )
        return self._scores[settings]


@dataclass(frozen=True, eq=False)
class Passages:
    """Documents, each cut into one passage or more."""

    ids: Sequence[Hashable]  # of the documents
    firsts: NDArray[np.int64]  # each document's first passage, and then the number of passages
    texts: Sequence[str]
    _words: dict[SearchWords, PassageWords] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, documents: Iterable[tuple[Hashable, str]]) -> Self:
        """Cut documents, which come with their ids. No id may stand twice."""
        places: dict[Hashable, int] = {}
        firsts, texts = [0], []
        for place, (name, text) in enumerate(documents):
            if not isinstance(text, str):
                raise CtxoptError(f"A document is a string, but {name!r} is {repr(text)[:40]}.")
            if places.setdefault(name, place) != place:
                raise CtxoptError(
                    f"Documents {places[name] + 1:,} and {place + 1:,} both have the id {name!r}. "
                    "Each needs its own."
                )
            texts += cut_passages(text)
            firsts.append(len(texts))
        return cls(list(places), np.array(firsts, np.int64), texts)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Passages, (self.ids, self.firsts, list(self.texts))

    def documents(self) -> Iterator[str]:
        """Yield each document's whole text."""
        return ("".join(self.texts[start:end]) for start, end in pairwise(self.firsts.tolist()))

    def empty_note(self) -> str | None:
        """Return a sentence on the documents that have no text, if there are any."""
        pairs = zip(self.ids, self.firsts.tolist(), strict=False)
        empty = [name for name, first in pairs if not self.texts[first].strip()]
        if not empty:
            return None
        return f"Empty documents are never found: {len(empty):,}, such as {empty[0]!r}"

    def words(self, rules: SearchWords) -> PassageWords:
        """Return the passages' words, which are kept for the next model of a study."""
        if rules not in self._words:
            self._words[rules] = PassageWords.of(self.texts, rules)
        return self._words[rules]


def _small(starts: NDArray[np.int64]) -> NDArray[np.int32] | NDArray[np.int64]:
    """Return a copy in 32 bits if they are enough, or SciPy would widen the tokens too."""
    return starts.astype(np.int32) if starts[-1] < 2**31 else starts.copy()
