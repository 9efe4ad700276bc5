"""The ingredient `counts:CONTEXTS`: vectors from how often a word has each context."""

import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field

from ctxopt.contexts.context import Context
from ctxopt.contexts.kinds import parse_context
from ctxopt.contexts.source import ContextSource
from ctxopt.contexts.union import parts_of
from ctxopt.contexts.windows import Window
from ctxopt.embedder.provenance import TrainingRecord
from ctxopt.embedder.vectors import Vectors
from ctxopt.errors import CtxoptError, TrainingError
from ctxopt.ingredients.corpora import BaseSettings, Corpora
from ctxopt.ingredients.ingredient import Cost, Ingredient, IngredientSettings, Table
from ctxopt.progress import Progress, no_progress
from ctxopt.training.noise import counted_noise
from ctxopt.training.trainer import kernel_name

_TRAINING_KEYS = {"dim", "sample", "min_count", "seed"}
# A table of 5M tokens keeps about 7M entries, each by row and by column. They grow more slowly
# than the corpus.
_USUAL_ENTRIES, _ENTRIES_POWER = 700, 0.6
_ENTRY_BYTES, _TABLE_COPIES = 20, 4


class CountsSettings(IngredientSettings):
    """The training settings that have a meaning for counts."""

    dim: int = Field(default=100, ge=1, le=4096)
    sample: float = Field(default=1e-4, ge=0)
    min_count: int = Field(default=10, ge=1)
    seed: int = Field(default=1, ge=0)
    tag: str | None = Field(default=None, pattern=r"^\S+$")  # only the tokens with it are words


@dataclass(frozen=True)
class Counts(Ingredient):
    """The factorised counts of some contexts. It takes one pass over the corpus, and no epochs."""

    settings_type = CountsSettings
    prefix: ClassVar[str] = "counts:"

    contexts: Context

    @classmethod
    def parse(cls, argument: str, bags: Collection[str]) -> Self:
        """Parse the CONTEXTS of `counts:`."""
        if not argument.strip():
            raise CtxoptError("Name the contexts to count, as in `counts:window:size=2`.")
        return cls(parse_context(argument, bags))

    @property
    def name(self) -> str:
        return self.prefix + self.contexts.text

    @property
    def tag(self) -> str | None:
        """The part of speech whose tokens alone have their contexts counted."""
        tag: str | None = dict(self.own_settings).get("tag")
        return tag

    def parameters(self, base: BaseSettings) -> dict[str, Any]:
        values = base.training.model_dump(include=_TRAINING_KEYS) | dict(self.own_settings)
        return values | super().parameters(base)

    def source(self, corpora: Corpora, progress: Progress = no_progress) -> ContextSource:
        values = self.parameters(corpora.settings)
        if self.tag and not all(isinstance(part, Window) for part in parts_of(self.contexts)):
            raise CtxoptError(f"tag= needs windows, as in `counts:window:size=2 tag={self.tag}`.")
        source = corpora.source(
            progress,
            unit=values["unit"],
            min_count=values["min_count"],
            needs_heads=self.contexts.needs_heads,
        )
        if self.tag:
            source.corpus.tag_id(self.tag)  # which refuses one that the corpus lacks
        return source

    def key(self, corpora: Corpora) -> object:
        return [self.name, self.source(corpora).definitions(), self.parameters(corpora.settings)]

    def cost(self, corpora: Corpora, progress: Progress = no_progress) -> Cost:
        source = self.source(corpora, progress)
        size, dim = self.contexts.size(source), self.parameters(corpora.settings)["dim"]
        table_bytes = 4 * dim * len(source.words)
        entries = min(size.pairs, _USUAL_ENTRIES * source.corpus.tokens**_ENTRIES_POWER)
        working = _TABLE_COPIES * table_bytes + round(_ENTRY_BYTES * entries)
        mapped = 4 * source.corpus.tokens + size.index_bytes
        new_disk_bytes = 0 if size.is_indexed else size.index_bytes
        work = size.pairs * dim
        return Cost(table_bytes if size.pairs else 0, working, mapped, new_disk_bytes, work)

    def build(self, corpora: Corpora, progress: Progress = no_progress) -> Table:
        from ctxopt.contexts.pair_counts import count_pairs  # SciPy is slow to import
        from ctxopt.training.factorising import factorise

        source, values = self.source(corpora, progress), self.parameters(corpora.settings)
        started = time.perf_counter()
        parts = count_pairs(self.contexts, source, values["sample"], self.tag)
        matrix = factorise(parts, len(source.words), values["dim"], values["seed"], progress)
        kept = np.flatnonzero(matrix.any(axis=1))
        if not len(kept):
            raise TrainingError(
                f"At min_count={values['min_count']}, no word has one of these contexts more often "
                "than by chance. `ctxopt corpus stats` shows the pairs of each bag."
            )
        vectors = Vectors([source.words[word] for word in kept.tolist()], matrix[kept])
        pairs = self.contexts.size(source).pairs
        record = TrainingRecord(time.perf_counter() - started, pairs, pairs, kernel=kernel_name())
        counts = source.tagged_counts(self.tag) if self.tag else source.word_counts()
        return Table(vectors, record, noise=counted_noise(values["dim"], counts[kept]))
