"""The pretrained sources of `auto`: their tables, their default weights and their baselines."""

import math
import time
from collections.abc import Mapping, Sequence

from ctxopt.corpus.settings import Unit
from ctxopt.errors import CtxoptError
from ctxopt.ingredients.configuration import Configuration, ModelSettings
from ctxopt.ingredients.factory import ModelFactory
from ctxopt.ingredients.pretrained import Pretrained
from ctxopt.pretrained.sources import TransformerSource
from ctxopt.progress import Progress

# The sources get the largest power of two that is at most so many times the corpus's weight.
_WEIGHT_RATIO = 2


def named_sources(settings: ModelSettings) -> dict[str, Pretrained]:
    """Return the sources that the settings name, each by a name that has no path."""
    sources: dict[str, Pretrained] = {}
    for source in map(Pretrained, dict.fromkeys(settings.pretrained)):
        if sources.setdefault(source.without_paths().name, source) != source:
            raise CtxoptError(f"Two sources are named {source.without_paths().source_name}.")
    return sources


def make_tables(
    models: ModelFactory, unit: Unit, progress: Progress, seconds: float = math.inf
) -> dict[str, Pretrained]:
    """Put each source's table into the cache, and return its ingredient. Time limits its words."""
    settings, deadline = models.settings, time.monotonic() + seconds
    sources = {name: source.pinned() for name, source in named_sources(settings).items()}
    for left, name in zip(range(len(sources), 0, -1), sources, strict=True):
        source = sources[name].with_settings({} if unit == "form" else {"unit": unit})
        if seconds < math.inf and not models.has_kept(source):
            source = source.within((deadline - time.monotonic()) / left, models, progress)
        models.build(Configuration.blend({source: 1}), progress, keep=True)
        sources[name] = source
    return sources


def budget_notes(sources: Mapping[str, Pretrained]) -> list[str]:
    """Return a note for each source whose words the time has limited."""
    return [
        f"To fit the budget, {source.source_name} was run on {words:,} words alone. A later "
        "study of this corpus goes on from there."
        for source in sources.values()
        if (words := source.settings.words)
    ]


def other_tables(sources: Mapping[str, Pretrained], models: ModelFactory) -> dict[str, Pretrained]:
    """Return the further tables that a search may take of each transformer, at no further cost."""
    others = {
        f"{name} layers=last": source.with_settings({"layers": "last"})
        for name, source in sources.items()
        if isinstance(source.open(), TransformerSource)
    }
    for other in others.values():
        models.build(Configuration.blend({other: 1}), keep=True)
    return others


def source_weight(own_weights: Sequence[float], sources: int) -> int:
    """Return the weight of each source in a default blend whose trained models have these."""
    return int(2 ** max(math.floor(math.log2(_WEIGHT_RATIO * sum(own_weights) / sources)), 0))
