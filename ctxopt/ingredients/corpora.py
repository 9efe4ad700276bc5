"""The corpus that tables are made from, and the settings that hold for all of them."""

import hashlib
import logging
from functools import cached_property, partial

from pydantic import Field

from ctxopt.cache import Cache
from ctxopt.contexts.settings import ContextSettings
from ctxopt.contexts.source import ContextSource
from ctxopt.corpus.documents import division_of, read_documents
from ctxopt.corpus.loading import CorpusFiles, load_corpus, under_unit
from ctxopt.corpus.settings import Reading, Unit
from ctxopt.corpus.store import Corpus, no_heads
from ctxopt.embedder.passages import Passages
from ctxopt.ingredients.joined_corpus import with_phrases_joined
from ctxopt.ingredients.search_corpus import SearchCorpus
from ctxopt.progress import Progress, no_progress
from ctxopt.settings import Settings
from ctxopt.training.settings import Training

MAX_CUT = 100_000  # dimensions

_log = logging.getLogger("ctxopt")


class BaseSettings(Settings):
    """The keys of a study file that hold for every model, unless it has its own settings."""

    reading: Reading = Field(default_factory=Reading)
    contexts: ContextSettings = Field(default_factory=ContextSettings)
    training: Training = Field(default_factory=Training)
    max_dim: int | None = Field(default=None, ge=1, le=MAX_CUT)


class Corpora:
    """One corpus, which is opened once for each unit and minimum count."""

    def __init__(self, files: CorpusFiles, settings: BaseSettings, cache: Cache) -> None:
        self.files = files
        self.settings = settings
        self.cache = cache
        # For a table that is the same on any number of threads.
        self.cores = settings.training.threads
        self._sources: dict[tuple[Unit, int], ContextSource] = {}

    def source(
        self,
        progress: Progress = no_progress,
        *,
        unit: Unit | None = None,
        min_count: int | None = None,
        needs_heads: bool = False,
    ) -> ContextSource:
        """Return the corpus under a unit and a minimum count, by default those of the settings."""
        unit = unit or self.settings.reading.unit
        min_count = min_count or self.settings.training.min_count
        source = self._sources.get((unit, min_count))
        corpus = source.corpus if source else self._load(unit, progress, needs_heads=needs_heads)
        if needs_heads and not corpus.has_heads:
            raise no_heads(corpus.name)
        if not source:
            source = ContextSource(corpus, self.settings.contexts, min_count, self.cache)
            self._sources[unit, min_count] = source
        return source

    @cached_property
    def documents(self) -> Passages:
        """The corpus as documents with ids."""
        files = self.files
        return Passages.of(read_documents(files.named, self.settings.reading, files.paths))

    @cached_property
    def for_search(self) -> SearchCorpus:
        """The documents' words, as models for search have them."""
        source = self.source(unit="form", min_count=1)
        division = division_of(self.files.named, self.settings.reading)
        rules = self.settings.reading.word_rules(tokenised=True)
        return SearchCorpus(lambda: self.documents, division, source, rules, self.cache)

    @property
    def units(self) -> list[Unit]:
        """The units under which the corpus has been opened so far."""
        return sorted({unit for unit, _ in self._sources})

    def vocabulary_digest(self, unit: Unit) -> str:
        """Return a digest of the corpus's words under a unit, and of their counts."""
        words = self._load(unit).words
        return hashlib.sha256("\n".join(words.names).encode() + words.counts.tobytes()).hexdigest()

    def _load(
        self, unit: Unit, progress: Progress = no_progress, *, needs_heads: bool = False
    ) -> Corpus:
        reading = self.settings.reading.model_copy(update={"unit": unit})
        load = partial(load_corpus, cache=self.cache, progress=progress, needs_heads=needs_heads)
        if not (reading.phrases or reading.find_phrases) or unit == "lemma_pos":
            return load(self.files, reading)
        corpus = load(self.files, reading.model_copy(update={"unit": "form"}))
        if corpus.is_text:
            corpus = with_phrases_joined(corpus, reading, self.cache, progress)
        elif not self._sources:
            _log.warning("No phrases are joined in %s, whose files mark its tokens.", corpus.name)
        return under_unit(corpus, reading, self.cache)
