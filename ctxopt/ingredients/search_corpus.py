"""A corpus as models for search see it: documents in passages, and their terms under a unit."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from importlib.metadata import version
from typing import NamedTuple

import numpy as np

from ctxopt.cache import Cache
from ctxopt.contexts.source import ContextSource
from ctxopt.contexts.word_lists import likeliest_language, search_stop_words
from ctxopt.corpus.lemmas import word_of_form
from ctxopt.corpus.settings import Division, Unit
from ctxopt.corpus.store import Corpus
from ctxopt.embedder.lookup import NOT_FOUND, Positions
from ctxopt.embedder.passages import Passages, PassageWords, TermCounts
from ctxopt.embedder.search_words import SearchWords, has_parts
from ctxopt.embedder.vectors import first_rows
from ctxopt.embedder.word_rules import WordRules
from ctxopt.errors import CtxoptError


class Terms(NamedTuple):
    """The words of a table, the commonest first, and the passages as their numbers."""

    names: list[str]
    counts: TermCounts


class SearchCorpus:
    """The documents of a corpus, which are read when they are first needed."""

    def __init__(
        self,
        documents: Callable[[], Passages],
        division: Division,
        source: ContextSource,
        word_rules: WordRules,
        cache: Cache,
    ) -> None:
        self._documents, self._division, self._cache = documents, division, cache
        self._name = source.corpus.name
        language = source.corpus.language or likeliest_language(source.corpus)
        is_named = source.settings.stop_words is not None
        stop_words = source.stop_words() if is_named else search_stop_words(language)
        self.rules = SearchWords(replace(word_rules, language=language), stop_words)

    @property
    def key(self) -> object:
        """All that the terms depend on, beside the corpus's words."""
        return [self._division, astuple(self.rules), version("PyStemmer")]

    @property
    def words(self) -> PassageWords:
        """The documents' words."""
        words = self._documents().words(self.rules)
        if not words.names:
            raise CtxoptError(f"{self._name} has nothing but stop words and marks.")
        return words

    def terms(self, unit: Unit, corpus: Corpus, limit: int, min_count: int) -> Terms:
        """Return the commonest terms. A stem is named by its commonest form."""
        forms = self.words.names
        keys = self._keys(forms, unit, corpus)
        first_of = first_rows(keys)
        firsts = np.array([first_of[key] for key in keys])
        # Beside its parts, a word such as x-ray makes vectors worse. Only BM25 has it whole.
        totals = np.bincount(firsts, self.words.totals * ~np.array(list(map(has_parts, forms))))
        order = np.argsort(-totals, kind="stable")
        kept = order[: min(limit, np.count_nonzero(totals >= min_count))]
        if not len(kept):
            raise CtxoptError(
                f"No word occurs {min_count} times in {corpus.name}. Lower min_count."
            )
        term_at = np.full(len(forms), NOT_FOUND)
        term_at[kept] = np.arange(len(kept))
        names = forms if unit == "stem" else keys
        counts = self.words.terms.merged(term_at[firsts], len(kept))
        return Terms([names[first] for first in kept.tolist()], counts)

    def positions(
        self, forms: Sequence[str], entries: Sequence[str], unit: Unit, corpus: Corpus
    ) -> Positions:
        """Return the place of each form among the entries of a table of some unit."""
        row_of = first_rows(self._keys(entries, unit, corpus) if unit == "stem" else entries)
        keys = self._keys(forms, unit, corpus)
        return np.array([row_of.get(key, NOT_FOUND) for key in keys], np.int64)

    def _keys(self, forms: Sequence[str], unit: Unit, corpus: Corpus) -> Sequence[str]:
        """Return what each form counts as. Lemmas come from a corpus that is read under them."""
        if unit == "form":
            return forms
        if unit == "stem":
            return self.rules.word_rules.stems(forms)
        lemmas = map(corpus.words.names.__getitem__, word_of_form(corpus, self._cache).tolist())
        lemma_of = dict(zip(corpus.forms.names, lemmas, strict=True))
        return [lemma_of.get(form, form) for form in forms]
