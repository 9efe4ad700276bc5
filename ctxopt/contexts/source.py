"""A corpus under one minimum count, with the indexes and word lists that contexts need."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ctxopt.cache import Cache
from ctxopt.contexts.pair_table import PairTable
from ctxopt.contexts.pair_table_writer import PairSource
from ctxopt.contexts.schemes import choose_scheme
from ctxopt.contexts.settings import ContextSettings, Extractor
from ctxopt.contexts.word_lists import (
    default_stop_list,
    is_stop_word,
    load_patterns,
    load_stop_words,
)
from ctxopt.corpus.store import Corpus
from ctxopt.errors import CtxoptError, unknown
from ctxopt.user_code.references import source_fingerprint
from ctxopt.words import is_punctuation


class ContextSource:
    """What contexts are opened on. Each index and word list is made when it is first needed."""

    def __init__(
        self, corpus: Corpus, settings: ContextSettings, min_count: int, cache: Cache
    ) -> None:
        self.corpus = corpus
        self.settings = settings
        self.min_count = min_count
        self.words = corpus.words.frequent(min_count)
        if not self.words:
            raise CtxoptError(
                f"No word occurs {min_count} times in {corpus.name}. Lower min_count."
            )
        labels = dict(zip(corpus.labels.names, corpus.labels.counts.tolist(), strict=True))
        self.scheme = choose_scheme(labels, settings.scheme, settings.bags)
        self._cache = cache
        self._stop_words = None if isinstance(settings.stop_words, str) else settings.stop_words

    def pair_table(self, key: str, make_source: Callable[[], PairSource]) -> PairTable:
        """Return the index of pairs with this cache key, and build it if there is none.

        It is mapped anew each time, so that a worker does not hold the pages of several.
        """
        return PairTable.open(self._cache, key, make_source, self.min_count)

    def stop_words(self) -> tuple[str, ...]:
        """Return the stop words that the settings name."""
        if self._stop_words is None:
            name = str(self.settings.stop_words or default_stop_list(self.corpus))
            self._stop_words = load_stop_words(name, self.corpus, self.min_count)
        return self._stop_words

    @cached_property
    def patterns(self) -> tuple[str, ...]:
        """The symmetric patterns that the settings name."""
        given = self.settings.patterns
        return load_patterns(given) if isinstance(given, str) else given

    @cached_property
    def extractors(self) -> dict[str, Extractor]:
        """The user's extractors, each with its file's SHA-256, which must be any stored one."""
        found = {}
        for name, extractor in self.settings.extractors.items():
            sha256 = source_fingerprint(extractor.function, "extractor")
            if extractor.sha256 not in (None, sha256):
                raise CtxoptError(
                    f"The file of the extractor {extractor.function} has changed since the study "
                    "was created. Restore it, or create a new study."
                )
            found[name] = Extractor(function=extractor.function, sha256=sha256)
        return found

    def extractor(self, name: str) -> Extractor:
        """Return the extractor of this name."""
        if name not in self.extractors:
            raise unknown("extractor", name, self.extractors, "contexts.extractors")
        return self.extractors[name]

    def word_counts(self, *, without_stop_words: bool = False) -> NDArray[np.int64]:
        """Return the count of each word that reaches min_count, with 0 for a removed word."""
        counts = self.corpus.words.counts[: len(self.words)].copy()
        if without_stop_words:
            counts[self._is_stop_word_or_punctuation] = 0
        return counts

    def tagged_counts(self, tag: str) -> NDArray[np.int64]:
        """Return how often each word has a part of speech, or 0 where that is below min_count."""
        corpus, words = self.corpus, len(self.words)
        counts, wanted = np.zeros(words, np.int64), corpus.tag_id(tag)
        for span in corpus.spans():
            tagged = corpus.words.read(span)[corpus.tags.read(span) == wanted]
            counts += np.bincount(tagged[tagged < words], minlength=words)
        counts[counts < self.min_count] = 0
        return counts

    @cached_property
    def _is_stop_word_or_punctuation(self) -> NDArray[np.bool_]:
        is_stop = is_stop_word(self.corpus, self.stop_words())[: len(self.words)]
        untagged = map(self.corpus.untagged, self.words)
        return np.asarray(is_stop | np.array(list(map(is_punctuation, untagged))))

    def definitions(self) -> list[object]:
        """Return the scheme, bags and word lists that give contexts their meaning, for a key."""
        stop_words = self.settings.stop_words
        if isinstance(stop_words, str) and Path(stop_words).is_file():
            stop_words = self.stop_words()
        extractors = {name: each.model_dump() for name, each in self.extractors.items()}
        bags = list(self.scheme.table.items())
        return [self.scheme.name, bags, self.patterns, stop_words, extractors]

    def resolved_settings(self) -> ContextSettings:
        """Return the settings with the inferred scheme and the loaded word lists written out."""
        resolved = {
            "scheme": self.scheme.name,
            "patterns": self.patterns,
            "extractors": self.extractors,
        }
        if self._stop_words is not None:
            resolved["stop_words"] = self._stop_words
        return self.settings.model_copy(update=resolved)
