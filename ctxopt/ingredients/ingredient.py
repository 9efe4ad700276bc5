"""What every kind of ingredient offers. Searches, budgets, caches and reports know no more."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Self

from ctxopt.contexts.source import ContextSource
from ctxopt.corpus.settings import Unit
from ctxopt.embedder.provenance import TrainingRecord
from ctxopt.embedder.vectors import Matrix, Vectors
from ctxopt.ingredients.corpora import BaseSettings, Corpora
from ctxopt.progress import Progress, no_progress
from ctxopt.settings import Settings


@dataclass(frozen=True)
class Table:
    """What an ingredient makes: vectors for the corpus's words, and perhaps for others."""

    vectors: Vectors
    record: TrainingRecord
    licences: dict[str, str] = field(default_factory=dict)  # by the pretrained source's name
    context_vectors: Callable[[], Vectors] | None = None  # which the cache does not keep
    noise: Matrix | None = None  # of each row, if that is known: see `training/noise.py`


class Cost(NamedTuple):
    """Roughly what it takes to make a table."""

    table_bytes: int  # 0 only if the table would surely be empty
    working_bytes: int  # of memory, at the peak
    mapped_bytes: int = 0  # of files in the cache that it reads, and that workers share
    new_disk_bytes: int = 0  # of indexes that it would add to the cache
    work: int = 0  # pairs times epochs times dimensions, if it has those


class IngredientSettings(Settings):
    """The settings that an ingredient of any kind may have of its own."""

    unit: Unit = "form"


@dataclass(frozen=True)
class Ingredient(ABC):
    """A way to make one table. Two are equal if their texts are."""

    settings_type: ClassVar[type[IngredientSettings]] = IngredientSettings
    has_table: ClassVar[bool] = True  # without one it can be a baseline, but never an answer
    learns_from_corpus: ClassVar[bool] = True
    is_for_search: ClassVar[bool] = False  # see `search_ingredient.py`

    own_settings: tuple[tuple[str, Any], ...] = field(default=(), kw_only=True)  # sorted by key

    @property
    @abstractmethod
    def name(self) -> str:
        """Its canonical text without the settings, which its kind's parser takes."""

    @abstractmethod
    def key(self, corpora: Corpora) -> object:
        """Return, as JSON, all but the corpus's words that the table depends on."""

    @abstractmethod
    def cost(self, corpora: Corpora, progress: Progress = no_progress) -> Cost:
        """Estimate what `build` takes."""

    @abstractmethod
    def build(self, corpora: Corpora, progress: Progress = no_progress) -> Table:
        """Make the table. `progress` may raise an error to stop that."""

    @property
    def version(self) -> int:
        """A number that is raised whenever the same text and corpus give another table."""
        return 1

    @property
    def text(self) -> str:
        """The canonical text."""
        return " ".join([self.name, *(f"{key}={value}" for key, value in self.own_settings)])

    @property
    def files(self) -> list[str]:
        """The user's files that it reads, which no output may replace."""
        return []

    def without_paths(self) -> Self:
        """Return it as a saved model names it, which says nothing of this machine."""
        return self

    def pinned(self) -> Self:
        """Return it with the present revision of what it reads, so that no other is taken."""
        return self

    def check_unchanged(self) -> None:  # noqa: B027 - most read only the corpus
        """Refuse a file of the user's that is no longer the one that it is pinned to."""

    def with_settings(self, settings: Mapping[str, Any]) -> Self:
        """Return it with those of these settings that its kind has, in place of any of its own."""
        known = {key: settings[key] for key in settings if key in self.settings_type.model_fields}
        return replace(self, own_settings=tuple(sorted((dict(self.own_settings) | known).items())))

    def with_named(self, settings: Mapping[str, Any]) -> Self:
        """Return it with the base settings that the user has named, if it takes no others."""
        return self

    def parameters(self, base: BaseSettings) -> dict[str, Any]:
        """Return the value of each setting that counts, whether its own or the study's."""
        return {"unit": self.unit(base)}

    def width(self, base: BaseSettings) -> int | None:
        """Return its table's dimensions, or None if only the table can tell."""
        return self.parameters(base).get("dim")

    def completed(self, base: BaseSettings) -> Self:
        """Return it with the base settings written in, so that it needs none."""
        ours, usual = self.parameters(base), self.parameters(BaseSettings())
        differing = {key: value for key, value in ours.items() if value != usual[key]}
        differing.pop("threads", None)  # that is the machine's matter
        return self.with_settings(differing)

    def suited_to(self, base: BaseSettings) -> Self:
        """Return it with a setting of its own wherever a base setting could not be followed."""
        return self

    def unit(self, base: BaseSettings) -> Unit:
        """Return what its words are."""
        unit: Unit = dict(self.own_settings).get("unit", base.reading.unit)
        return unit

    def prepare(self, corpora: Corpora) -> None:
        """Do the work that is done only once for a corpus, so that `build` can be timed."""
        self.source(corpora)

    def source(self, corpora: Corpora, progress: Progress = no_progress) -> ContextSource:
        """Return the corpus as it reads it."""
        return corpora.source(progress, unit=self.unit(corpora.settings))
