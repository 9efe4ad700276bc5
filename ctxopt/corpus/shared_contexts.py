"""Finds the context words that two words share in a corpus, and sentences that show each."""

from collections.abc import Iterator, Sequence
from itertools import islice, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctxopt.corpus.sentence_index import Quotation, SentenceIndex
from ctxopt.embedder.lookup import NOT_FOUND, Positions, WordLookup, has_letter
from ctxopt.embedder.phrases import HYPHEN
from ctxopt.embedder.vectors import first_rows
from ctxopt.embedder.vocabulary import Vocabulary
from ctxopt.embedder.word_rules import WordRules

WINDOW = 4  # tokens on each side, within the sentence
MAX_OCCURRENCES = 10_000  # Of a commoner word, so many are taken, evenly over the corpus.

_OFFSETS = np.array([*range(-WINDOW, 0), *range(1, WINDOW + 1)])
_BEST_LENGTH = 16  # tokens
_TRIED_SENTENCES = 20
_SCANNED_TOKENS = 2**16  # at a time, so that they stay in the processor's cache


class Term(NamedTuple):
    """What is looked for: a model's row in any of its forms, or else a text."""

    text: str
    row: int


class Uses(NamedTuple):
    """Where a term stands, and what stands around it. A lexeme is a lemma with all its forms."""

    own: Positions  # its lexemes
    sentences: Positions  # of each occurrence
    windows: Positions  # for each occurrence and offset, the lexeme there, or NOT_FOUND
    contexts: Positions  # the lexemes that stand there more often than by chance, sorted
    weights: NDArray[np.float64]  # how distinctive each of these is


class Shown(NamedTuple):
    """A sentence that has one of two terms beside a context that they share."""

    side: int  # 0 for the first term and 1 for the second
    context: int
    quotation: Quotation


class Concordance:
    """A corpus's sentences, with the forms that a model takes for one word counted as one."""

    def __init__(self, index: SentenceIndex, lookup: WordLookup, rules: WordRules) -> None:
        self._index, self._words, self._rules = index, lookup.words, rules
        size = len(lookup.words)
        self._families = np.arange(size) if lookup.lemma_rows is None else lookup.lemma_rows
        self._row_of = _row_of_each_name(lookup, rules, index.has_lemmas)
        rows = np.fromiter(map(self._row_of.get, index.names, repeat(NOT_FOUND)), np.int64)
        # A lexeme is numbered by its row. A name without one is numbered after all the rows.
        others = size + np.arange(len(rows))
        self._lexemes = np.where(rows == NOT_FOUND, others, self._families[rows])
        self._shares = np.bincount(self._lexemes, index.counts, size) / len(index.tokens)

    def name(self, lexeme: int) -> str:
        """Return a lexeme as a word."""
        size = len(self._words)
        return self._words[lexeme] if lexeme < size else self._index.names[lexeme - size]

    def uses(self, terms: Sequence[Term]) -> Iterator[Uses]:
        """Yield the uses of each term, after one pass over the corpus."""
        spelled = [self._lexemes_of(term) for term in terms]
        places = self._places({lexemes[0] for lexemes in spelled if lexemes})
        for lexemes in spelled:
            yield self._uses(lexemes, places[lexemes[0]] if lexemes else np.empty(0, np.int64))

    def shared(self, first: Uses, second: Uses) -> Iterator[int]:
        """Yield the words that are contexts of both, those most distinctive of both first."""
        both, ours, theirs = np.intersect1d(first.contexts, second.contexts, True, True)
        a, b = first.weights[ours], second.weights[theirs]
        own = {*first.own.tolist(), *second.own.tolist()}
        for lexeme in both[np.argsort(-a * b / (a + b), kind="stable")].tolist():
            if lexeme not in own and has_letter(self.name(lexeme)):
                yield lexeme

    def show(self, first: Uses, second: Uses, count: int) -> list[Shown]:
        """Return a sentence of each term for each of `count` shared contexts. None is repeated."""
        shown: dict[str, Shown] = {}
        contexts: set[int] = set()
        for context in self.shared(first, second):
            found: dict[str, Shown] = {}
            for side, (own, other) in enumerate([(first, second), (second, first)]):
                for sentence in islice(self._best_sentences(own, other, context), _TRIED_SENTENCES):
                    quotation = self._index.quotation(sentence)
                    if quotation.text not in shown and quotation.text not in found:
                        found[quotation.text] = Shown(side, context, quotation)
                        break
            # With one sentence alone, both terms stand in it. That will do if nothing else does.
            if len(found) == 2 or (found and not shown):
                shown |= found
                contexts.add(context)
            if len(contexts) == count:
                break
        return list(shown.values())

    def _lexemes_of(self, term: Term) -> list[int]:
        """Return the lexemes that a term is a run of, or none if the corpus lacks one of them."""
        if term.row != NOT_FOUND:
            own = int(self._families[term.row])
            if self._shares[own]:
                return [own]
        pieces = self._rules.words(term.text.replace("_", " ").split())
        lexemes = [self._lexeme(word) for words in pieces for word in words if word != HYPHEN]
        return [] if NOT_FOUND in lexemes else lexemes

    def _lexeme(self, name: str) -> int:
        if name in self._row_of:
            return int(self._families[self._row_of[name]])
        names = self._index.names
        return len(self._words) + names.index(name) if name in names else NOT_FOUND

    def _places(self, lexemes: set[int]) -> dict[int, Positions]:
        """Return the tokens at which each of some lexemes stands."""
        wanted = sorted(lexemes)
        numbers = np.zeros(len(self._shares), np.min_scalar_type(len(wanted)))  # quick to sort
        numbers[wanted] = np.arange(1, len(wanted) + 1)
        numbers, tokens = numbers[self._lexemes], self._index.tokens
        places, found = [], []
        for start in range(0, len(tokens), _SCANNED_TOKENS):
            scanned = numbers.take(tokens[start : start + _SCANNED_TOKENS])
            hits = np.flatnonzero(scanned > 0)
            places.append(start + hits)
            found.append(scanned[hits])
        ordered = np.concatenate(places)[np.argsort(np.concatenate(found), kind="stable")]
        ends = np.cumsum(np.bincount(np.concatenate(found), minlength=len(wanted) + 1))
        return dict(zip(wanted, np.split(ordered, ends[1:]), strict=False))

    def _at(self, places: Positions) -> Positions:
        return self._lexemes.take(self._index.tokens.take(places, mode="clip"))

    def _uses(self, lexemes: Sequence[int], firsts: Positions) -> Uses:
        lasts, starts = firsts, self._index.starts
        for lexeme in lexemes[1:]:
            lasts = lasts + 1
            lasts += self._at(lasts) == self._lexeme(HYPHEN)
            goes_on = self._at(lasts) == lexeme
            firsts, lasts = firsts[goes_on], lasts[goes_on]
        taken = np.linspace(0, len(firsts) - 1, min(len(firsts), MAX_OCCURRENCES)).astype(np.int64)
        firsts, lasts = firsts[taken], lasts[taken]
        sentences = np.searchsorted(starts, firsts, "right") - 1
        is_whole = lasts < starts[sentences + 1]
        firsts, lasts, sentences = firsts[is_whole], lasts[is_whole], sentences[is_whole]
        places = np.where(_OFFSETS < 0, firsts[:, None], lasts[:, None]) + _OFFSETS
        is_inside = (places >= starts[sentences, None]) & (places < starts[sentences + 1, None])
        windows = np.where(is_inside, self._at(places), NOT_FOUND)

        contexts, counts = np.unique(windows[is_inside], return_counts=True)
        pmi = np.log(counts / (is_inside.sum() * self._shares[contexts]))
        # PMI alone favours a rare word that happens to stand there once.
        weights = pmi * np.log1p(counts)
        own = np.array(lexemes, np.int64)
        return Uses(own, sentences, windows, contexts[pmi > 0], weights[pmi > 0])

    def _best_sentences(self, own: Uses, other: Uses, context: int) -> list[int]:
        """Return a term's sentences with a context. Short ones that place it alike are first."""
        occurrences, columns = np.nonzero(own.windows == context)
        sentences, starts = own.sentences[occurrences], self._index.starts
        at_offset = [(uses.windows == context).sum(axis=0) for uses in (own, other)]
        agreement = np.minimum(*(counts / counts.sum() for counts in at_offset))
        lengths = starts[sentences + 1] - starts[sentences]
        costs = np.abs(np.log(lengths / _BEST_LENGTH)) + 0.1 * np.abs(_OFFSETS[columns])
        costs -= agreement[columns] > 0
        costs -= agreement[columns]
        return list(sentences[np.argsort(costs, kind="stable")].tolist())


def _row_of_each_name(lookup: WordLookup, rules: WordRules, has_lemmas: bool) -> dict[str, int]:
    """Return the row that each word of an index stands for."""
    if not isinstance(lookup, Vocabulary):
        return first_rows(list(map(rules.name, lookup.words)))
    if not has_lemmas:
        return lookup.known
    is_tagged = lookup.unit == "lemma_pos"  # and an index has the tags in lower case
    entries = list(map(str.lower, lookup.words)) if is_tagged else lookup.words
    return lookup.known | first_rows(entries)
