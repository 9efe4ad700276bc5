"""Estimates the peak memory of a study's processes. `benchmarks/memory.py` checks it."""

from typing import NamedTuple

from ctxopt.contexts.memory import preparation_bytes
from ctxopt.contexts.pair_table import MAX_COPIED_PAIRS, PAIR_BYTES
from ctxopt.search_space.configuration import Model
from ctxopt.search_space.models import ModelFactory
from ctxopt.study.baselines import fixed_baselines
from ctxopt.study.definition import StudyDefinition

_WORKER_BYTES = 150_000_000  # Python with Optuna, NumPy and SciPy
_PARENT_BYTES = 290_000_000  # and with MLflow and Plotly
_TYPE_BYTES = 80  # a word's string
_KEPT_WORD_BYTES = 150  # in each kept model, a word's string and its place in the index
_ROW_OVERHEAD_FLOATS = 24  # a row's padding, and the tables that have an entry for it
_WORD_COLUMN_BYTES, _ARC_COLUMN_BYTES = 4, 6  # of the store, for each token


class Memory(NamedTuple):
    """The resident memory of one process."""

    private_bytes: int
    mapped_bytes: int  # files in the cache, which all processes share and the system can evict

    @property
    def total_bytes(self) -> int:
        """What `top` shows."""
        return self.private_bytes + self.mapped_bytes


def worker_memory(definition: StudyDefinition, models: ModelFactory) -> Memory:
    """Return a worker's peak, which it reaches in its largest training or in building an index."""
    configurations = [definition.space.largest_configuration(), *fixed_baselines(definition)]
    members = dict.fromkeys(model for each in configurations for model in each.models)
    peaks = [_training_memory(model, definition, models) for model in members]
    kept_words = sum(len(models.source(model).words) for model in definition.space.models.values())
    peaks = [Memory(private + _KEPT_WORD_BYTES * kept_words, mapped) for private, mapped in peaks]
    private = max(peak.private_bytes for peak in peaks)
    return Memory(private, max(peak.total_bytes for peak in peaks) - private)


def kept_model_bytes(definition: StudyDefinition, models: ModelFactory) -> int:
    """Return the size of all the models that a study keeps for its blends."""
    training = definition.settings.training
    return sum(
        4 * model.training(training).dim * len(models.source(model).words)
        for model in definition.space.models.values()
    )


def parent_bytes(definition: StudyDefinition, models: ModelFactory) -> int:
    """Return the peak of the process that encodes the corpus, indexes it and logs the trials."""
    source = models.base_source()
    min_count = source.min_count if definition.space.needs_heads else None
    types, files = len(source.corpus.words.counts), len(definition.corpus_files)
    # They add up, since the allocator keeps most of what preparing has freed.
    return _PARENT_BYTES + preparation_bytes(definition.tokens, types, files, min_count)


def _training_memory(model: Model, definition: StudyDefinition, models: ModelFactory) -> Memory:
    source, size = models.source(model), models.size(model)
    tokens, types = source.corpus.tokens, len(source.corpus.words.counts)
    dim = model.training(definition.settings.training).dim
    working = 4 * (dim + _ROW_OVERHEAD_FLOATS) * (len(source.words) + size.contexts)
    mapped = _WORD_COLUMN_BYTES * tokens + size.index_bytes
    if size.index_bytes:
        working += PAIR_BYTES * size.pairs if size.pairs <= MAX_COPIED_PAIRS else 0
    if not size.is_indexed:
        working = max(working, preparation_bytes(tokens, types, 0, source.min_count))
        mapped += _ARC_COLUMN_BYTES * tokens
    return Memory(_WORKER_BYTES + _TYPE_BYTES * types + working, mapped)
