"""Trains a configuration on a corpus, for a trial, an export or `ctxopt train` alike."""

from pydantic import Field

from ctxopt.cache import Cache
from ctxopt.contexts.context import ContextSize
from ctxopt.contexts.pair_subsampling import open_subsampling_pairs
from ctxopt.contexts.settings import ContextSettings
from ctxopt.contexts.source import ContextSource
from ctxopt.contexts.stream import Stream
from ctxopt.corpus.loading import CorpusFiles, load_corpus
from ctxopt.corpus.settings import Reading
from ctxopt.corpus.store import no_heads
from ctxopt.progress import Progress, no_progress
from ctxopt.search_space.configuration import Configuration, Model, parse_configuration
from ctxopt.settings import Settings
from ctxopt.training.settings import Training
from ctxopt.training.trainer import TrainedModel, train


class BaseSettings(Settings):
    """The sections of a study file that hold for every model, unless it has its own settings."""

    reading: Reading = Field(default_factory=Reading)
    contexts: ContextSettings = Field(default_factory=ContextSettings)
    training: Training = Field(default_factory=Training)

    def configuration(self, text: str) -> Configuration:
        """Parse the text of a configuration, with these settings' table of bags."""
        return parse_configuration(text, self.contexts.bag_names)


class ModelFactory:
    """Trains models on one corpus, which it opens once for each unit and count cut."""

    def __init__(self, files: CorpusFiles, settings: BaseSettings, cache: Cache) -> None:
        self._files = files
        self._settings = settings
        self._cache = cache
        self._sources: dict[tuple[Reading, int], ContextSource] = {}

    def base_source(
        self, progress: Progress = no_progress, *, needs_heads: bool = False
    ) -> ContextSource:
        """Return the corpus under the base settings' unit and count cut."""
        settings = self._settings
        return self._open(settings.reading, settings.training.min_count, needs_heads, progress)

    def source(self, model: Model, progress: Progress = no_progress) -> ContextSource:
        """Return the corpus under a model's unit and count cut."""
        reading = model.reading(self._settings.reading)
        min_count = model.training(self._settings.training).min_count
        return self._open(reading, min_count, model.contexts.needs_heads, progress)

    def size(self, model: Model, progress: Progress = no_progress) -> ContextSize:
        """Estimate the size of a model's training."""
        return model.contexts.size(self.source(model, progress))

    def stream(self, model: Model, progress: Progress = no_progress) -> Stream:
        """Return the pairs that a model is trained on."""
        source = self.source(model, progress)
        if model.subsamples_pairs:
            return open_subsampling_pairs(model.contexts, source)
        return model.contexts.open(source)

    def train(self, configuration: Configuration, progress: Progress = no_progress) -> TrainedModel:
        """Train a configuration."""
        model = configuration.model
        training = model.training(self._settings.training)
        return train(self.stream(model, progress), training, progress)

    def _open(
        self, reading: Reading, min_count: int, needs_heads: bool, progress: Progress
    ) -> ContextSource:
        if (reading, min_count) not in self._sources:
            corpus = load_corpus(
                self._files, reading, self._cache, progress, needs_heads=needs_heads
            )
            contexts = self._settings.contexts
            self._sources[reading, min_count] = ContextSource(
                corpus, contexts, min_count, self._cache
            )
        source = self._sources[reading, min_count]
        if needs_heads and not source.corpus.has_heads:
            raise no_heads(source.corpus.name)
        return source
