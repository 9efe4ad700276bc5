"""The ingredient `pretrained:SOURCE`: a source's vectors for the corpus's words, and for others."""

import math
import os
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self
from urllib.parse import unquote

import numpy as np
from pydantic import Field

from ctxopt.contexts.source import ContextSource
from ctxopt.corpus.lemmas import dictionary_versions
from ctxopt.embedder.provenance import TrainingRecord
from ctxopt.embedder.vectors import Matrix, Vectors
from ctxopt.errors import CtxoptError
from ctxopt.ingredients.corpora import Corpora
from ctxopt.ingredients.ingredient import Cost, Ingredient, IngredientSettings, Table
from ctxopt.pretrained.locating import is_hub_name, locate
from ctxopt.pretrained.running import VERSION, run_source
from ctxopt.pretrained.sources import Layers, Source, open_source
from ctxopt.pretrained.word_choice import as_written, table_words
from ctxopt.progress import Progress, no_progress

REVISION = r"^([0-9a-f]{16}|[0-9a-f]{40})$"
# These would end the source's name in a configuration's text.
_ESCAPES = str.maketrans({"%": "%25", "&": "%26", "=": "%3D"})
_PIECE_SOURCE_WORDS = 60_000  # a source of word pieces has a vector for any string
_USUAL_BYTES = 4 * 768 * _PIECE_SOURCE_WORDS


class SourceSettings(IngredientSettings):
    """`revision` is the hub's commit or a digest of the files. `words` limits the table."""

    revision: str | None = Field(default=None, pattern=REVISION)
    words: int | None = Field(default=None, ge=1)
    layers: Layers = "all"


@dataclass(frozen=True)
class Pretrained(Ingredient):
    """A table from a hub name, a model folder or a vector file."""

    settings_type = SourceSettings
    prefix = "pretrained:"
    learns_from_corpus = False

    source_name: str

    @classmethod
    def parse(cls, argument: str) -> Self:
        """Return the ingredient that the text after the prefix names."""
        return cls(unquote(argument))

    @property
    def name(self) -> str:
        return self.prefix + self.source_name.translate(_ESCAPES)

    @property
    def version(self) -> int:
        return VERSION

    @property
    def settings(self) -> SourceSettings:
        """Its own settings, and the defaults of the others."""
        return SourceSettings(**dict(self.own_settings))

    @property
    def files(self) -> list[str]:
        return [] if is_hub_name(self.source_name, self.settings.revision) else [self.source_name]

    def without_paths(self) -> Self:
        if not self.files:
            return self
        return replace(self, source_name=Path(os.path.abspath(self.source_name)).name)

    def pinned(self) -> Self:
        return self.with_settings(
            {"revision": self.settings.revision or locate(self.source_name).revision}
        )

    def check_unchanged(self) -> None:
        if self.files:
            locate(self.source_name, self.settings.revision)

    def key(self, corpora: Corpora) -> object:
        return [dict(self.pinned().settings), dictionary_versions()]

    def cost(self, corpora: Corpora, progress: Progress = no_progress) -> Cost:
        return Cost(table_bytes=_USUAL_BYTES, working_bytes=0, mapped_bytes=_USUAL_BYTES)

    def source(self, corpora: Corpora, progress: Progress = no_progress) -> ContextSource:
        return corpora.source(progress, unit=self.unit(corpora.settings), min_count=1)

    def open(self) -> Source:
        """Return the source, which is downloaded if it is the hub's and not yet on this machine."""
        return open_source(locate(self.source_name, self.settings.revision))

    def within(self, seconds: float, corpora: Corpora, progress: Progress) -> Self:
        """Run the source for about so long. Return the ingredient of the words that it reached."""
        deadline = time.monotonic() + seconds
        words, rows = self._rows(self.open(), corpora, progress, deadline)
        return self if len(rows) == len(words) else self.with_settings({"words": len(rows)})

    def build(self, corpora: Corpora, progress: Progress = no_progress) -> Table:
        started, source = time.perf_counter(), self.open()
        words, rows = self._rows(source, corpora, progress)
        matrix = source.table(rows, self.settings.layers)
        known = np.flatnonzero(matrix.any(axis=1))
        found = [words[row] for row in known.tolist()]
        if set(found).isdisjoint(self.source(corpora).corpus.words.names):
            raise CtxoptError(f"{self.source_name} has no vector for any word of the corpus.")
        return Table(
            Vectors(found, matrix[known]),
            TrainingRecord(seconds=time.perf_counter() - started),
            source.location.licences(self.without_paths().source_name),
        )

    def _rows(
        self, source: Source, corpora: Corpora, progress: Progress, deadline: float = math.inf
    ) -> tuple[list[str], Matrix]:
        """Return the table's words, and the rows of those that are reached before a deadline."""
        progress(f"Reading {self.source_name}", 0)
        corpus, vocabulary = self.source(corpora).corpus, source.vocabulary()
        usual = _PIECE_SOURCE_WORDS if vocabulary is None else None
        words = table_words(corpus, vocabulary)[: self.settings.words or usual]
        if not words:
            raise CtxoptError(f"The corpus has too few words to ask {self.source_name} for any.")
        written = as_written(words, corpus)
        if vocabulary is not None:  # which is loaded by now, and only looked up
            return words, source.table_rows(written)
        rows = run_source(source, source.table_rows, written, corpora.cache, progress, deadline)
        return words, rows


@dataclass(frozen=True)
class WholeSource(Pretrained):
    """A source as its own users run it. It is a baseline that `study/whole_sources.py` scores."""

    prefix = "whole:"
    has_table = False

    def build(self, corpora: Corpora, progress: Progress = no_progress) -> Table:
        raise CtxoptError(
            f"{self.name} is the source itself, which can only be a study's baseline. "
            f"{Pretrained(self.source_name).name} is a table from it."
        )
