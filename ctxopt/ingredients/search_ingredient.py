"""What the ingredients for search share: `document`, `passage` and `bm25`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import Field

from ctxopt.contexts.source import ContextSource
from ctxopt.ingredients.corpora import BaseSettings, Corpora
from ctxopt.ingredients.ingredient import Cost, Ingredient, IngredientSettings
from ctxopt.ingredients.search_corpus import Terms
from ctxopt.progress import Progress, no_progress

_TOKEN_BYTES = 40  # of the documents' text, their terms and their counts


class TermSettings(IngredientSettings):
    """`words` limits the table to the commonest. BM25 still finds a document by the others."""

    unit: Literal["form", "lemma", "stem"] = "stem"
    words: int = Field(default=100_000, ge=1)
    min_count: int = Field(default=1, ge=1)
    seed: int = Field(default=1, ge=0)


@dataclass(frozen=True)
class SearchIngredient(Ingredient):
    """An ingredient that makes its configuration a model for search.

    Its settings have defaults of their own. Of the study's it takes the seed alone, since the
    others' defaults suit word contexts.
    """

    is_for_search = True

    @property
    def text(self) -> str:
        own = (f"{key}={value}".removesuffix(".0") for key, value in self.own_settings)
        return " ".join([self.name, *own])

    def parameters(self, base: BaseSettings) -> dict[str, Any]:
        values = self.settings_type().model_dump()
        if "seed" in values:
            values["seed"] = base.training.seed
        return values | dict(self.own_settings)

    def with_named(self, settings: Mapping[str, Any]) -> Self:
        named = {key: settings[key] for key in settings if key in self.settings_type.model_fields}
        self.settings_type.parse(named, f"the settings of {self.name}")
        return self.with_settings(named | dict(self.own_settings))

    def unit(self, base: BaseSettings) -> Any:
        return self.parameters(base)["unit"]

    def source(self, corpora: Corpora, progress: Progress = no_progress) -> ContextSource:
        has_lemmas = self.unit(corpora.settings) == "lemma"
        return corpora.source(progress, unit="lemma" if has_lemmas else "form", min_count=1)


@dataclass(frozen=True)
class TermTable(SearchIngredient):
    """A table that is learned from the terms of passages. A row's length is its term's weight."""

    def key(self, corpora: Corpora) -> object:
        return [self.name, self.parameters(corpora.settings), corpora.for_search.key]

    def cost(self, corpora: Corpora, progress: Progress = no_progress) -> Cost:
        corpus, values = self.source(corpora, progress).corpus, self.parameters(corpora.settings)
        table_bytes = 4 * values.get("dim", 768) * min(len(corpus.words.counts), values["words"])
        return Cost(table_bytes, 6 * table_bytes + _TOKEN_BYTES * corpus.tokens)

    def prepare(self, corpora: Corpora) -> None:
        self.source(corpora)
        corpora.for_search.words  # noqa: B018 - which reads the documents

    def terms(self, corpora: Corpora, progress: Progress) -> Terms:
        """Return the terms that its table has."""
        corpus, values = self.source(corpora, progress).corpus, self.parameters(corpora.settings)
        return corpora.for_search.terms(
            values["unit"], corpus, values["words"], values["min_count"]
        )
