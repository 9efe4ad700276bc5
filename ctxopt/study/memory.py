"""Estimates the peak memory of a study's processes. `benchmarks/memory.py` checks it."""

from typing import NamedTuple

from ctxopt.contexts.memory import preparation_bytes
from ctxopt.ingredients.factory import ModelFactory
from ctxopt.ingredients.ingredient import Ingredient
from ctxopt.study.baselines import fixed_baselines
from ctxopt.study.definition import StudyDefinition

_WORKER_BYTES = 150_000_000  # Python with Optuna, NumPy and SciPy
_PARENT_BYTES = 290_000_000  # and with MLflow and Plotly
_TYPE_BYTES = 80  # a word's string
_KEPT_WORD_BYTES = 150  # in each kept model, a word's string and its place in the index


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
    members = dict.fromkeys(model for each in configurations for model in each.ingredients)
    kept_words = sum(len(model.source(models).words) for model in _kept_models(definition))
    peaks = []
    for model in members:
        cost, types = model.cost(models), len(model.source(models).corpus.words.counts)
        strings = _TYPE_BYTES * types + _KEPT_WORD_BYTES * kept_words
        peaks.append(Memory(_WORKER_BYTES + strings + cost.working_bytes, cost.mapped_bytes))
    private = max(peak.private_bytes for peak in peaks)
    return Memory(private, max(peak.total_bytes for peak in peaks) - private)


def kept_model_bytes(definition: StudyDefinition, models: ModelFactory) -> int:
    """Return the size of all the models that a study keeps for its blends."""
    return sum(model.cost(models).table_bytes for model in _kept_models(definition))


def parent_bytes(definition: StudyDefinition, models: ModelFactory) -> int:
    """Return the peak of the process that encodes the corpus, indexes it and logs the trials."""
    source = models.source()
    min_count = source.min_count if definition.space.needs_heads else None
    types, files = len(source.corpus.words.counts), len(definition.corpus_files)
    # They add up, since the allocator keeps most of what preparing has freed.
    return _PARENT_BYTES + preparation_bytes(definition.tokens, types, files, min_count)


def _kept_models(definition: StudyDefinition) -> list[Ingredient]:
    blends = definition.space.blends
    return list(blends.models.values()) if blends else []
