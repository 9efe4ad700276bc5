"""Trains a configuration on a corpus, for a trial, an export or `ctxopt train` alike."""

import hashlib
from functools import partial

from pydantic import Field

from ctxopt.cache import Cache, cache_folder, cache_key
from ctxopt.contexts.context import ContextSize
from ctxopt.contexts.pair_subsampling import open_subsampling_pairs
from ctxopt.contexts.settings import ContextSettings
from ctxopt.contexts.source import ContextSource
from ctxopt.contexts.stream import Stream
from ctxopt.corpus.loading import CorpusFiles, load_corpus
from ctxopt.corpus.settings import Reading, Unit
from ctxopt.corpus.store import no_heads
from ctxopt.progress import Progress, no_progress, run_tasks
from ctxopt.search_space.configuration import Configuration, Model, parse_configuration
from ctxopt.search_space.model_cache import MODEL_KIND, KeptModel, TrainingRecord, open_model
from ctxopt.search_space.trained import Member, TrainedConfiguration
from ctxopt.settings import Settings
from ctxopt.training.settings import Training
from ctxopt.training.trainer import TRAINER_VERSION, AfterEpoch, TrainedModel, train
from ctxopt.vectors.blend import Moments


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
        self.settings = settings
        self._cache = cache
        self._sources: dict[tuple[Reading, int], ContextSource] = {}
        self._kept: dict[Model, Member] = {}
        self._moments = Moments()

    def base_source(
        self, progress: Progress = no_progress, *, needs_heads: bool = False
    ) -> ContextSource:
        """Return the corpus under the base settings' unit and count cut."""
        settings = self.settings
        return self._open(settings.reading, settings.training.min_count, needs_heads, progress)

    def source(self, model: Model, progress: Progress = no_progress) -> ContextSource:
        """Return the corpus under a model's unit and count cut."""
        reading = model.reading(self.settings.reading)
        min_count = model.training(self.settings.training).min_count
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

    def train(
        self,
        configuration: Configuration,
        progress: Progress = no_progress,
        *,
        keep: bool = False,
        workers: int = 1,
        after_epoch: AfterEpoch | None = None,
    ) -> TrainedConfiguration:
        """Train a configuration, up to `workers` of its models at a time.

        Models come from the cache and go into it. A plain configuration's does only with `keep`.
        `after_epoch` needs a plain configuration.
        """
        if after_epoch or (configuration.is_plain and not keep):
            fresh = self._train(configuration.model, progress, after_epoch)
            kept = KeptModel(fresh.vectors, fresh.subwords, TrainingRecord.of(fresh))
            members = [self._member(configuration.model, kept)]
            return TrainedConfiguration(configuration, members, self._moments, fresh)
        for model, member in self._kept.items():  # or a worker would hold all that it has blended
            if model not in configuration.shares:
                member.model.release_pages()
        for model in configuration.models:  # threads would each open the corpus
            self.source(model, progress)
        tasks = [partial(self._kept_member, model) for model in configuration.models]
        members = run_tasks(tasks, workers, progress, "models")
        return TrainedConfiguration(configuration, members, self._moments)

    @property
    def units(self) -> list[Unit]:
        """The units under which the corpus has been opened so far."""
        return sorted({reading.unit for reading, _ in self._sources})

    def vocabulary_digest(self, unit: Unit) -> str:
        """Return a digest of the corpus's words under a unit, and of their counts."""
        reading = self.settings.reading.model_copy(update={"unit": unit})
        words = load_corpus(self._files, reading, self._cache).words
        return hashlib.sha256("\n".join(words.names).encode() + words.counts.tobytes()).hexdigest()

    def has_kept(self, model: Model) -> bool:
        """Return whether a model is in the cache, and so needs no training."""
        return model in self._kept or (cache_folder() / self._key(model)).is_dir()

    def _train(
        self, model: Model, progress: Progress, after_epoch: AfterEpoch | None = None
    ) -> TrainedModel:
        training = model.training(self.settings.training)
        return train(self.stream(model, progress), training, progress, after_epoch)

    def _kept_member(self, model: Model, progress: Progress) -> Member:
        if model not in self._kept:
            lengths = model.training(self.settings.training).ngram_lengths
            make = partial(self._train, model, progress)
            kept = open_model(self._cache, self._key(model), lengths, make)
            self._kept[model] = self._member(model, kept)
        return self._kept[model]

    def _member(self, model: Model, kept: KeptModel) -> Member:
        source = self.source(model)
        return Member(self._key(model), kept, source.corpus, source.form_map)

    def _key(self, model: Model) -> str:
        """Return the cache key of all that a model's vectors depend on, the kernel aside."""
        source = self.source(model)
        return cache_key(
            MODEL_KIND,
            source.corpus.key,
            model.contexts.text,
            model.subsamples_pairs,
            source.definitions(),
            model.training(self.settings.training).model_dump(),
            TRAINER_VERSION,
        )

    def _open(
        self, reading: Reading, min_count: int, needs_heads: bool, progress: Progress
    ) -> ContextSource:
        source = self._sources.get((reading, min_count))
        if source:
            corpus = source.corpus
        else:
            corpus = load_corpus(
                self._files, reading, self._cache, progress, needs_heads=needs_heads
            )
        if needs_heads and not corpus.has_heads:
            raise no_heads(corpus.name)
        if not source:
            source = ContextSource(corpus, self.settings.contexts, min_count, self._cache)
            self._sources[reading, min_count] = source
        return source
