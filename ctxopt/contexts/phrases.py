"""Finds a corpus's terms and collocations, and joins their words, so that each gets a vector.

A collocation is two neighbours whose normalised pointwise mutual information (Bouma 2009) is high.
That is 0 if they meet by chance, and 1 if neither occurs without the other.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, dropwhile

import numpy as np
from numpy.typing import NDArray

from ctxopt.contexts.pair_table_writer import count_keys
from ctxopt.contexts.source import ContextSource
from ctxopt.corpus.lemmas import likely_language
from ctxopt.embedder.phrases import HYPHEN, Names, PhraseStep, QuickStep, Tokens
from ctxopt.embedder.word_rules import WordRules
from ctxopt.progress import Progress
from ctxopt.words import is_punctuation, normalise, phrase_name, term_words

MIN_COUNT, THRESHOLD = 10, 0.5  # of a collocation, by default
SENTENCE, DOCUMENT = 1, 2  # what a token may open
_ROUNDS = 2  # the second joins phrases of the first, up to four words


def words_of_terms(terms: Iterable[str], rules: WordRules) -> list[tuple[str, ...]]:
    """Return the tokens of each term, without hyphens, and without marks at its ends."""
    split = [term.replace("_", " ").split() for term in terms]
    of_pieces = iter(rules.words(list(chain.from_iterable(split))))
    found = []
    for pieces in split:
        words = [word for _ in pieces for word in next(of_pieces) if word != HYPHEN]
        words = list(dropwhile(is_punctuation, reversed(words)))
        found.append(tuple(dropwhile(is_punctuation, reversed(words))))
    return found


class PhraseJoiner:
    """A corpus, and the steps that join its phrases. It is read a span at a time."""

    def __init__(self, source: ContextSource, rules: WordRules) -> None:
        self._source, self._rules = source, rules
        self._words = len(source.corpus.words.names)  # the ids after these are of new names
        self._is_mark = source.corpus.words.where(is_punctuation)
        self._names = Names(source.corpus.words.names)
        self._quick_steps: list[QuickStep] = []
        self.names, self.ids = self._names.names, self._names.ids
        self.steps: list[PhraseStep] = []
        self.terms: set[str] = set()  # the phrases of the user's own terms

    def add_terms(self, terms: Sequence[str], lemma_of: Mapping[str, str] | None = None) -> None:
        """Join the terms of several words, with or without hyphens, full stops and commas.

        Given the lemma of each word, also join their inflections.
        """
        phrase_of: dict[tuple[str, ...], str] = {}
        for term, words in zip(terms, words_of_terms(terms, self._rules), strict=True):
            name = self._rules.name(term)
            variants = [words, tuple(word for word in words if word not in (".", ","))]
            if not self._source.corpus.tokenised:  # whose tokens need not follow Unicode's rules
                is_one_token = name in self.ids and "_" not in name
                variants = [] if is_one_token else [tuple(term_words(name)), *variants]
            if variants := [each for each in variants if len(each) > 1]:
                phrase = _name(variants[0])
                self.terms.add(phrase)
                phrase_of |= dict.fromkeys(variants, phrase)
        known = set(self.ids)
        if lemma_of and phrase_of:
            phrase_of = self._inflections(phrase_of, lemma_of) | phrase_of
            lemmas = {lemma_of[word] for word in known}
            known |= lemmas | {word for word, lemma in lemma_of.items() if lemma in lemmas}
        possible = {" ".join(ws): name for ws, name in phrase_of.items() if known.issuperset(ws)}
        self._add_step(PhraseStep(possible, skips_hyphens=True))

    def find_collocations(self, min_count: int, threshold: float, progress: Progress) -> None:
        """Join collocations of up to four words."""
        for number in range(_ROUNDS):
            progress("Finding collocations", number / _ROUNDS)
            self.add_collocations(min_count, threshold)

    def add_collocations(self, min_count: int, threshold: float) -> None:
        """Join the neighbours that occur so often, and whose score is above the threshold.

        Stop words, punctuation, numbers and the user's terms are never joined.
        """
        counts = self.counts()
        keys, together = count_keys(tokens.neighbours() for tokens in self.spans())
        is_frequent = (keys >= 0) & (together >= min_count)
        first, second = np.divmod(keys[is_frequent], 2**32)
        shares, joint = counts / counts.sum(), together[is_frequent] / counts.sum()
        scores = np.log(joint / (shares[first] * shares[second])) / -np.log(joint)

        can_join = np.ones(len(self.names), bool)
        can_join[: self._words] = self._source.word_counts(without_stop_words=True) > 0
        terms = self._term_phrases()
        can_join &= [any(map(str.isalpha, name)) and name not in terms for name in self.names]
        chosen = (scores > threshold) & can_join[first] & can_join[second]
        ids = zip(first[chosen].tolist(), second[chosen].tolist(), strict=True)
        pairs = [(self.names[a], self.names[b]) for a, b in ids]
        self._add_step(PhraseStep({" ".join(p): _name(p) for p in pairs}, skips_hyphens=False))

    def phrase_counts(self) -> Counter[str]:
        """Return how often each phrase stands in the joined text."""
        counts, ids = self.counts().tolist(), self.ids
        phrases = self.terms.union(*(step.phrase_of.values() for step in self.steps)) & ids.keys()
        return +Counter({name: counts[ids[name]] for name in sorted(phrases, key=ids.__getitem__)})

    def counts(self) -> NDArray[np.int64]:
        """Return how often each of `names` stands in the joined text."""
        counts = np.zeros(len(self.names), np.int64)
        for tokens in self.spans():
            counts += np.bincount(tokens.ids, minlength=len(counts))
        return counts

    def spans(self) -> Iterator[Tokens]:
        """Yield the joined corpus in stretches of whole sentences."""
        corpus = self._source.corpus
        for span in corpus.spans():
            opens = np.zeros(span.stop - span.start, np.int8)
            for starts, mark in ((corpus.sentences, SENTENCE), (corpus.documents, DOCUMENT)):
                first, last = np.searchsorted(starts, [span.start, span.stop])
                opens[starts[first:last] - span.start] = mark
            ids = corpus.words.read(span).astype(np.int64)
            # A term's own mark ends no sentence, as in "Yahoo! Japan".
            breaks = opens > np.where(np.roll(self._is_mark[ids], 1), SENTENCE, 0)
            tokens = Tokens(ids, opens, breaks)
            for step in self._quick_steps:
                tokens, _ = step.join(tokens)
            yield tokens

    def _inflections(
        self, phrase_of: Mapping[tuple[str, ...], str], lemma_of: Mapping[str, str]
    ) -> dict[tuple[str, ...], str]:
        """Return a phrase for each run of words in the corpus that has the lemmas of a term."""
        terms: dict[str, list[tuple[str, ...]]] = {}
        for words in phrase_of:
            terms.setdefault(" ".join(lemma_of.get(w, w) for w in words), []).append(words)
        lemmas = Names()
        lemma_ids = np.array([lemmas.add(lemma_of.get(name, name)) for name in self.names])
        step = QuickStep(PhraseStep({text: text for text in terms}, skips_hyphens=True), lemmas)
        runs = set()
        for tokens in self.spans():
            for start, end, text in step.matches(tokens._replace(ids=lemma_ids[tokens.ids])):
                forms = (self.names[form] for form in tokens.ids[start:end].tolist())
                runs.add((tuple(form for form in forms if form != HYPHEN), text))
        if likely_language(self._source.corpus) == "en":
            # Only its last word inflects: "booked clubs" is no "book club".
            runs = {
                (run, text)
                for run, text in runs
                if any(run[:-1] == term[:-1] for term in terms[text])
            }
        return {run: _name(run) for run, _ in sorted(runs)}

    def _term_phrases(self) -> set[str]:
        of_steps = (step.phrase_of.values() for step in self.steps if step.skips_hyphens)
        return self.terms.union(*of_steps)

    def _add_step(self, step: PhraseStep) -> None:
        if step.phrase_of:
            self.steps.append(step)
            self._quick_steps.append(QuickStep(step, self._names))


def _name(words: Sequence[str]) -> str:
    return phrase_name(normalise("_".join(words)))
