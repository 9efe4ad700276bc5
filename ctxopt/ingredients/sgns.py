"""The main ingredient: skip-gram or CBOW with negative sampling, on some definition of context."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from ctxopt.contexts.context import Context
from ctxopt.contexts.kinds import parse_context
from ctxopt.contexts.memory import preparation_bytes
from ctxopt.contexts.pair_subsampling import open_subsampling_pairs
from ctxopt.contexts.pair_table import MAX_COPIED_PAIRS, PAIR_BYTES
from ctxopt.contexts.source import ContextSource
from ctxopt.contexts.stream import Stream
from ctxopt.ingredients.corpora import BaseSettings, Corpora
from ctxopt.ingredients.ingredient import Cost, Ingredient, IngredientSettings, Table
from ctxopt.progress import Progress, no_progress
from ctxopt.training.noise import trained_noise
from ctxopt.training.settings import Training
from ctxopt.training.trainer import AfterEpoch, train

_ROW_OVERHEAD_FLOATS = 24  # a row's padding, and the tables that have an entry for it
_WORD_COLUMN_BYTES, _ARC_COLUMN_BYTES = 4, 6  # of the store, for each token


class SgnsSettings(Training, IngredientSettings):
    """The settings that one training of a configuration may have of its own."""

    subsample: Literal["pairs"] | None = None  # for windows, which otherwise subsample tokens


@dataclass(frozen=True)
class Sgns(Ingredient):
    """One training: its contexts, and the settings in which it differs from the study."""

    settings_type = SgnsSettings

    contexts: Context

    @property
    def name(self) -> str:
        return self.contexts.text

    @property
    def text(self) -> str:
        for name, named in NAMED_MODELS.items():
            if self.contexts == named.contexts and set(named.own_settings) <= set(
                self.own_settings
            ):
                others = [each for each in self.own_settings if each not in named.own_settings]
                return " ".join([name, *(f"{key}={value}" for key, value in others)])
        return super().text

    @property
    def version(self) -> int:
        return 4 if dict(self.own_settings).get("subwords") else 3

    def parameters(self, base: BaseSettings) -> dict[str, Any]:
        return self.training(base).model_dump() | super().parameters(base)

    def suited_to(self, base: BaseSettings) -> Self:
        """Return it with skip-gram in place of CBOW, if its contexts are not plain words."""
        supports_cbow = self.contexts.supports_cbow and not self._subsamples_pairs
        if self.training(base).model == "cbow" and not supports_cbow:
            return self.with_settings({"model": "sgns"})
        return self

    def training(self, base: BaseSettings) -> Training:
        """Return the base training settings, with its own in their place."""
        own = {key: value for key, value in self.own_settings if key in Training.model_fields}
        return base.training.model_copy(update=own)

    def source(self, corpora: Corpora, progress: Progress = no_progress) -> ContextSource:
        return corpora.source(
            progress,
            unit=self.unit(corpora.settings),
            min_count=self.training(corpora.settings).min_count,
            needs_heads=self.contexts.needs_heads,
        )

    def stream(self, corpora: Corpora, progress: Progress = no_progress) -> Stream:
        """Return the pairs that it is trained on."""
        source = self.source(corpora, progress)
        if self._subsamples_pairs:
            return open_subsampling_pairs(self.contexts, source)
        return self.contexts.open(source)

    def prepare(self, corpora: Corpora) -> None:
        self.stream(corpora)

    def key(self, corpora: Corpora) -> object:
        """Return all that the vectors depend on, the processor's kernel aside."""
        training = self.training(corpora.settings).model_dump()
        return [self.name, self._subsamples_pairs, self.source(corpora).definitions(), training]

    def cost(self, corpora: Corpora, progress: Progress = no_progress) -> Cost:
        source = self.source(corpora, progress)
        size, dim = self.contexts.size(source), self.training(corpora.settings).dim
        tokens, types = source.corpus.tokens, len(source.corpus.words.counts)
        working = 4 * (dim + _ROW_OVERHEAD_FLOATS) * (len(source.words) + size.contexts)
        mapped = _WORD_COLUMN_BYTES * tokens + size.index_bytes
        if size.index_bytes and size.pairs <= MAX_COPIED_PAIRS:
            working += PAIR_BYTES * size.pairs
        if not size.is_indexed:
            working = max(working, preparation_bytes(tokens, types, 0, source.min_count))
            mapped += _ARC_COLUMN_BYTES * tokens
        table_bytes = 4 * dim * len(source.words) if size.pairs else 0
        new_disk_bytes = 0 if size.is_indexed else size.index_bytes
        work = size.pairs * self.training(corpora.settings).epochs * dim
        return Cost(table_bytes, working, mapped, new_disk_bytes, work)

    def build(
        self,
        corpora: Corpora,
        progress: Progress = no_progress,
        after_epoch: AfterEpoch | None = None,
    ) -> Table:
        stream, training = self.stream(corpora, progress), self.training(corpora.settings)
        trained = train(stream, training, progress, after_epoch)
        source, vectors = self.source(corpora), trained.vectors
        count_of = dict(zip(source.words, source.word_counts().tolist(), strict=True))
        noise = trained_noise(vectors.matrix, np.array([count_of[word] for word in vectors.words]))
        return Table(vectors, trained.record, context_vectors=trained.context_vectors, noise=noise)

    @property
    def _subsamples_pairs(self) -> bool:
        """Whether windows are formed before subsampling."""
        return ("subsample", "pairs") in self.own_settings


# The defaults of gensim's Word2Vec, whose window is linear too.
_WORD2VEC = Sgns(parse_context("window:size=5")).with_settings(
    {"dim": 100, "negative": 5, "epochs": 5, "lr": 0.025, "sample": 1e-3, "min_count": 5}
)
NAMED_MODELS = {
    "word2vec": _WORD2VEC.with_settings({"model": "cbow"}),
    "word2vec-sg": _WORD2VEC.with_settings({"model": "sgns"}),
}


def parse_sgns(name: str, bags: Collection[str]) -> Sgns:
    """Return a named model, or the training on the contexts that a text names."""
    if name in NAMED_MODELS and name not in bags:
        return NAMED_MODELS[name]
    return Sgns(parse_context(name, bags))
