"""Opens any SPEC on a corpus."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from pydantic import field_validator

from ctxopt.contexts.bags import arc_table
from ctxopt.contexts.patterns import load_patterns, pattern_table
from ctxopt.contexts.spec import RESERVED, Bags, Positional, Spec, parse_spec
from ctxopt.contexts.stopwords import is_punctuation, load_stop_words
from ctxopt.contexts.stream import Stream
from ctxopt.contexts.table import PairTable
from ctxopt.contexts.windows import PositionalStream, Window, WindowStream
from ctxopt.corpus.schemes import BAGS, MOST_BAGS, SchemeName, choose_scheme
from ctxopt.corpus.store import Corpus
from ctxopt.errors import CtxoptError
from ctxopt.settings import Settings


class ContextSettings(Settings):
    """What a SPEC leaves open. A word list is a name, a file, or the list itself."""

    scheme: SchemeName | None = None
    bags: dict[str, list[str]] | None = None
    stop_words: str | tuple[str, ...] = "en"
    patterns: str | tuple[str, ...] = "en"

    @field_validator("bags")
    @classmethod
    def _check_table(cls, table: dict[str, list[str]] | None) -> dict[str, list[str]] | None:
        names = list(table or ())
        if len(names) > MOST_BAGS:
            raise ValueError(f"A table is limited to {MOST_BAGS} bags, and this has {len(names)}.")
        for name in names:
            taken = name in RESERVED or (name == "conj" and "conjlr" in names)
            if taken or not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,63}", name):
                raise ValueError(
                    f"{name!r} cannot name a bag. Use letters, digits, _ and -, "
                    f"and none of {', '.join(RESERVED)}."
                )
        return table

    @property
    def bag_names(self) -> Sequence[str]:
        return list(self.bags) if self.bags else BAGS

    def spec(self, text: str) -> Spec:
        return parse_spec(text, self.bag_names)


class ContextSource:
    """A corpus under one count cut. It builds each index when a SPEC first needs it."""

    def __init__(self, corpus: Corpus, settings: ContextSettings, min_count: int) -> None:
        self.corpus, self.settings, self.min_count = corpus, settings, min_count
        labels = dict(zip(corpus.labels.names, corpus.labels.counts.tolist(), strict=True))
        self.scheme = choose_scheme(labels, settings.scheme, settings.bags)
        self.words = corpus.words.names[: corpus.words.frequent(min_count)]
        if not self.words:
            raise CtxoptError(
                f"No word occurs {min_count} times in {corpus.name}. Lower min_count."
            )

    @cached_property
    def bag_table(self) -> PairTable:
        return arc_table(self.corpus, self.scheme, self.min_count, bagged=True)

    @cached_property
    def stop_words(self) -> tuple[str, ...]:
        given = self.settings.stop_words
        if isinstance(given, str):
            return load_stop_words(given, self.corpus, self.min_count)
        return given

    @cached_property
    def patterns(self) -> tuple[str, ...]:
        given = self.settings.patterns
        return load_patterns(given) if isinstance(given, str) else given

    def stream(self, spec: Spec) -> Stream:
        if isinstance(spec, Bags):
            return self.bag_table.stream(spec.rates)
        if isinstance(spec, Window):
            return WindowStream(self.corpus, spec, self._counts(spec.stop == "remove"))
        if isinstance(spec, Positional):
            return PositionalStream(self.corpus, spec.size, self._counts(False), self.min_count)
        if spec == "sp":
            return pattern_table(self.corpus, self.patterns, self.min_count).stream()
        return arc_table(self.corpus, self.scheme, self.min_count, bagged=False).stream()

    def _counts(self, without_stop_words: bool) -> NDArray[np.int64]:
        counts = self.corpus.words.counts[: len(self.words)].copy()
        if without_stop_words:
            stop, words = set(self.stop_words), map(self.corpus.untagged, self.words)
            counts[[word in stop or is_punctuation(word) for word in words]] = 0
        return counts
