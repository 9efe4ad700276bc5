"""The ingredient `bm25`: word matching, which counts in searches and adds no dimensions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from ctxopt.embedder.bm25 import Bm25
from ctxopt.embedder.provenance import TrainingRecord
from ctxopt.embedder.vectors import Vectors
from ctxopt.ingredients.corpora import BaseSettings, Corpora
from ctxopt.ingredients.ingredient import Cost, IngredientSettings, Table
from ctxopt.ingredients.search_ingredient import SearchIngredient
from ctxopt.progress import Progress, no_progress


class Bm25Settings(IngredientSettings):
    """The defaults of `k1` and `b` are those of bm25s."""

    unit: Literal["form", "stem"] = "stem"
    k1: float = Field(default=1.5, gt=0, le=100)
    b: float = Field(default=0.75, ge=0, le=1)


@dataclass(frozen=True)
class WordMatching(SearchIngredient):
    """Its table is empty. Its statistics come from the documents that are searched."""

    settings_type = Bm25Settings

    @property
    def name(self) -> str:
        return "bm25"

    def with_named(self, settings: Mapping[str, Any]) -> Self:
        return super().with_named({"unit": "form"} if settings.get("unit") == "form" else {})

    def width(self, base: BaseSettings) -> int:
        return 0

    def key(self, corpora: Corpora) -> object:
        return self.name

    def cost(self, corpora: Corpora, progress: Progress = no_progress) -> Cost:
        return Cost(table_bytes=1, working_bytes=0)

    def build(self, corpora: Corpora, progress: Progress = no_progress) -> Table:
        return Table(Vectors([], np.zeros((0, 0), np.float32)), TrainingRecord())

    def matching(self, base: BaseSettings, share: float) -> Bm25:
        """Return its settings as a model keeps them."""
        return Bm25(**self.parameters(base), share=share)
