"""The ingredients `passage` and `passage:SOURCE`: a span's context is the rest of its document."""

import re
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from pydantic import Field, field_validator

from ctxopt.embedder.lookup import NOT_FOUND
from ctxopt.embedder.provenance import TrainingRecord
from ctxopt.embedder.vectors import Matrix, Vectors, unit_rows
from ctxopt.ingredients.corpora import Corpora
from ctxopt.ingredients.ingredient import IngredientSettings, Table
from ctxopt.ingredients.pretrained import REVISION, Pretrained
from ctxopt.ingredients.search_corpus import Terms
from ctxopt.ingredients.search_ingredient import TermSettings, TermTable
from ctxopt.progress import Progress, no_progress
from ctxopt.training.passage_trainer import PassageTraining, start_weights, train_passages


class _SpanSettings(TermSettings):
    """`span` is a span's least and most words. A higher `scale` favours exact words over topics."""

    epochs: int = Field(default=30, ge=1)
    lr: float = Field(default=0.5, gt=0, le=100)
    span: str = "2-8"
    scale: float = Field(default=10.0, gt=0, le=40)

    @field_validator("span")
    @classmethod
    def _check_span(cls, text: str) -> str:
        match = re.fullmatch(r"([1-9][0-9]{0,2})-([1-9][0-9]{0,2})", text)
        if not match or int(match[1]) > int(match[2]):
            raise ValueError(
                f"Write a span's least and most words like 2-8, up to 999, and not {text!r}."
            )
        return text


class PassageSettings(_SpanSettings):
    """The settings of a training from random rows."""

    dim: int = Field(default=384, ge=1, le=4096)


class StartedSettings(_SpanSettings):
    """The settings of a training from a source's rows. `source_words` is the source's `words`."""

    revision: str | None = Field(default=None, pattern=REVISION)
    source_words: int | None = Field(default=None, ge=1)


@dataclass(frozen=True)
class PassageContexts(TermTable):
    """A table that is trained from random rows."""

    settings_type: ClassVar[type[IngredientSettings]] = PassageSettings

    @property
    def name(self) -> str:
        return "passage"

    def build(self, corpora: Corpora, progress: Progress = no_progress) -> Table:
        terms = self.terms(corpora, progress)
        start = self._random_rows(terms, self.parameters(corpora.settings)["dim"], corpora)
        matrix, record = self._train(terms, start, corpora, progress)
        return Table(Vectors(terms.names, matrix), record)

    def _random_rows(self, terms: Terms, dim: int, corpora: Corpora) -> Matrix:
        random = np.random.default_rng(self.parameters(corpora.settings)["seed"])
        return unit_rows(random.standard_normal((len(terms.names), dim), np.float32))

    def _train(
        self, terms: Terms, start: Matrix, corpora: Corpora, progress: Progress
    ) -> tuple[Matrix, TrainingRecord]:
        values = self.parameters(corpora.settings)
        least, most = map(int, values["span"].split("-"))
        settings = PassageTraining(
            epochs=values["epochs"],
            lr=values["lr"],
            span_lengths=range(least, most + 1),
            scale=values["scale"],
            seed=values["seed"],
            threads=corpora.cores,
        )
        return train_passages(terms.counts, start, settings, progress)


@dataclass(frozen=True)
class StartedPassage(PassageContexts):
    """A table that is trained from a source's. The source's other words keep their rows."""

    settings_type = StartedSettings
    prefix = "passage:"

    source_name: str

    @classmethod
    def parse(cls, argument: str) -> Self:
        """Return the ingredient that the text after the prefix names."""
        return cls(Pretrained.parse(argument).source_name)

    @classmethod
    def of(cls, start: Pretrained) -> Self:
        """Return the training from a source's table."""
        own = {"revision": start.settings.revision, "source_words": start.settings.words}
        return cls(start.source_name).with_settings({key: own[key] for key in own if own[key]})

    @property
    def start(self) -> Pretrained:
        """The table that it starts from."""
        own = dict(self.own_settings)
        settings = {"revision": own.get("revision"), "words": own.get("source_words")}
        settings["unit"] = own.get("unit", "stem")
        return Pretrained(self.source_name).with_settings({k: v for k, v in settings.items() if v})

    @property
    def name(self) -> str:
        return self.prefix + self.start.name.removeprefix(Pretrained.prefix)

    @property
    def files(self) -> list[str]:
        return self.start.files

    def without_paths(self) -> Self:
        return replace(self, source_name=self.start.without_paths().source_name)

    def pinned(self) -> Self:
        return self.with_settings({"revision": self.start.pinned().settings.revision})

    def check_unchanged(self) -> None:
        self.start.check_unchanged()

    def key(self, corpora: Corpora) -> object:
        values = self.pinned().parameters(corpora.settings)
        return [
            self.prefix,
            values,
            self.start.version,
            self.start.key(corpora),
            corpora.for_search.key,
        ]

    def prepare(self, corpora: Corpora) -> None:
        super().prepare(corpora)
        self.start.source(corpora)

    def build(self, corpora: Corpora, progress: Progress = no_progress) -> Table:
        terms, given = self.terms(corpora, progress), self.start.build(corpora, progress)
        words, rows = given.vectors.words, unit_rows(given.vectors.matrix)
        rows = unit_rows(rows - rows.mean(axis=0))
        unit, corpus = self.unit(corpora.settings), self.source(corpora).corpus
        positions = corpora.for_search.positions(terms.names, words, unit, corpus)
        start = self._random_rows(terms, rows.shape[1], corpora)
        start[positions != NOT_FOUND] = rows[positions[positions != NOT_FOUND]]
        matrix, record = self._train(terms, start, corpora, progress)

        # A query may well have a word that no document has.
        own = corpora.for_search.positions(words, terms.names, unit, corpus)
        others = np.flatnonzero(own == NOT_FOUND)
        names = terms.names + [words[row] for row in others.tolist()]
        matrix = np.vstack([matrix, rows[others] * start_weights(terms.counts).max()])
        return Table(Vectors(names, matrix), record, given.licences)
