"""The models that `auto` may blend, and the default blend, fitted to a corpus.

They were chosen by WordNet's synonyms, WordSim-353 and Rare Words: see docs/auto.md.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from ctxopt.contexts import custom
from ctxopt.contexts.bags import Bags
from ctxopt.contexts.source import ContextSource
from ctxopt.corpus.lemmas import lemma_source
from ctxopt.corpus.settings import Unit
from ctxopt.ingredients.configuration import Configuration
from ctxopt.ingredients.corpora import BaseSettings
from ctxopt.ingredients.factory import ModelFactory
from ctxopt.ingredients.sgns import Sgns
from ctxopt.progress import Progress, no_progress
from ctxopt.search_space.sources import make_tables, source_weight
from ctxopt.training.settings import Training

AUTO = "auto"
REFERENCE = "word2vec"
CORPUS_ONLY = "corpus-only"  # the default blend without its pretrained sources
# These two differ in their unit alone, and so show what lemmas gain.
LEMMA_PROBE, FORM_PROBE = "window2", "window2-forms"
MIN_COUNT = 5  # `auto` keeps the words that gensim keeps
SomeSettings = TypeVar("SomeSettings", bound=BaseSettings)

_LARGE_CORPUS = 15_000_000  # from here on, more dimensions and more whitening pay
_MIN_EPOCHS, _MAX_EPOCHS = 2, 25
_ALL_BAGS, _CORE_BAGS = "all bags", "core bags"
_CORE = ("adv", "amod", "comp", "conjll", "conjlr", "obj", "prep", "subj")
_SUBWORD_COST = 4


class Row(NamedTuple):
    """A candidate, before it is fitted to a corpus."""

    name: str
    text: str
    cost: float  # of an epoch at 100 dimensions, where that of window:size=2 is 1
    like: str | None = None  # see `samplers.blends.Candidate`
    is_wide: bool = False  # whether it gets 200 dimensions in a large corpus
    effort: float = 1  # its epochs, as a share of the usual ones


_SHARP = "negative=40 sample=0.001"  # better for similarity, and worse for relatedness
_TOPICAL = "cross=yes sample=2e-05"
# The opening models come first, the most useful first.
_TABLE = [
    Row(LEMMA_PROBE, "window:size=2 negative=40", 1.1, is_wide=True),
    Row(REFERENCE, "word2vec", 1.3),
    Row("bags", f"{_ALL_BAGS} {_SHARP}", 0.9, is_wide=True, effort=1.5),
    Row("posit2-pairs", f"posit:2 subsample=pairs {_SHARP}", 2.0, is_wide=True),
    Row("window10", f"window:size=10,{_TOPICAL}", 2.1, effort=0.75),
    Row("deps", f"deps-all {_SHARP}", 1.1),
    Row("window5", "window:size=5", 1.4),
    Row("posit2", "posit:2", 1.4),
    Row(FORM_PROBE, "window:size=2 negative=40 unit=form", 1.1, is_wide=True),
    Row("core-bags", f"{_CORE_BAGS} {_SHARP} lr=0.1", 0.8, "bags", effort=1.5),
    Row("window5-wide", "window:size=5 negative=40 sample=2e-05", 1.3, "window5", True, 1.5),
    Row("posit1-pairs", f"posit:1 subsample=pairs {_SHARP}", 1.1, "posit2-pairs", True),
    Row("window1", "window:size=1 negative=40", 0.8, LEMMA_PROBE, effort=1.5),
    Row("window3-subwords", "window:size=3 subwords=3-6", 1.1, LEMMA_PROBE, effort=0.5),
    Row("deps-wide", "deps-all negative=40", 1.0, "deps", True, 1.5),
    Row("window20", f"window:size=20,{_TOPICAL}", 3.8, "window10", effort=0.5),
    Row("posit3", "posit:3 negative=40 sample=2e-05", 1.5, "posit2"),
    Row("posit2-forms", f"posit:2 subsample=pairs {_SHARP} unit=form", 2.0, FORM_PROBE),
    Row("deps-forms", f"deps-all {_SHARP} unit=form", 1.1, FORM_PROBE),
    Row("window5-forms", "window:size=5 unit=form", 1.4, FORM_PROBE),
    Row("window10-forms", f"window:size=10,{_TOPICAL} unit=form", 2.1, FORM_PROBE, effort=0.75),
    Row("subwords-forms", "window:size=3 subwords=3-6 unit=form", 1.1, FORM_PROBE, effort=0.5),
]
_DEFAULT_WEIGHTS = {
    LEMMA_PROBE: 1,
    "bags": 2,
    "posit2-pairs": 1,
    "window10": 1,
    "deps": 1,
    "window5": 1,
    "posit2": 1,
}


@dataclass(frozen=True)
class FittedModel:
    """A candidate for one corpus."""

    name: str
    text: str
    work: float  # in tokens times epochs of window:size=2 at 100 dimensions
    like: str | None
    default_weight: int


def fit_candidates(
    models: ModelFactory, fixed: Collection[str], epoch_share: float = 1.0
) -> list[FittedModel]:
    """Return the candidates that a corpus allows, with so much of their usual epochs.

    They take the `fixed` training settings from the base settings, and choose the others.
    """
    return fit_rows(_TABLE, _DEFAULT_WEIGHTS, models, fixed, epoch_share)


def fit_rows(
    rows: Sequence[Row],
    default_weights: Mapping[str, int],
    models: ModelFactory,
    fixed: Collection[str],
    epoch_share: float,
) -> list[FittedModel]:
    """Return the trainings on word contexts of some rows, and of the user's extractors."""
    settings, source = models.settings, models.source()
    tokens = source.corpus.tokens
    has_lemmas = "unit" not in fixed and lemma_source(source.corpus, settings.reading) is not None
    fitted: dict[Sgns, FittedModel] = {}
    for row in [*rows, *_own_rows(settings)]:
        text = _with_bags(row.text, source)
        model = settings.configuration(text).ingredient if text else None
        if not isinstance(model, Sgns) or (
            model.contexts.needs_heads and not source.corpus.has_heads
        ):
            continue
        if row.name != REFERENCE:
            epochs = max(1, round(_usual_epochs(tokens) * row.effort * epoch_share))
            dim = 200 if row.is_wide and tokens >= _LARGE_CORPUS else 100
            unit = "lemma" if has_lemmas else "form"
            own = {"epochs": epochs, "dim": dim, "unit": unit} | dict(model.own_settings)
            model = Sgns(model.contexts).with_settings(_departures(own, settings, fixed))
        model = model.suited_to(settings).completed(settings)
        work = row.cost * tokens * _relative_work(model.training(settings))
        weight = default_weights.get(row.name, 0)
        # Without lemmas, a row for forms can be the same model as an earlier row.
        fitted.setdefault(model, FittedModel(row.name, model.text, work, row.like, weight))
    return list(fitted.values())


def _own_rows(settings: BaseSettings) -> list[Row]:
    """Return a row for each of the user's extractors."""
    names = [custom.PREFIX + name for name in settings.contexts.extractors]
    return [Row(name, name, 1.4) for name in names]


def with_auto_defaults(settings: SomeSettings) -> SomeSettings:
    """Return the settings with the count cut of `auto`, unless the user has named one."""
    if "min_count" in settings.training.model_fields_set:
        return settings
    training = settings.training.model_copy(update={"min_count": MIN_COUNT})
    return settings.model_copy(update={"training": training})


def default_whitening(tokens: int) -> float:
    """Return the default blend's `whiten`. In a small corpus, the minor axes hold more noise."""
    return 0.25 if tokens >= _LARGE_CORPUS else 0.125


def default_blend(models: ModelFactory, progress: Progress = no_progress) -> Configuration:
    """Return what `auto` stands for outside a study."""
    settings = models.settings
    weights = {
        settings.configuration(each.text).ingredient: each.default_weight
        for each in fit_candidates(models, named_settings(settings))
        if each.default_weight
    }
    if sources := make_tables(models, source_unit(models, named_settings(settings)), progress):
        weights |= dict.fromkeys(sources.values(), source_weight([*weights.values()], len(sources)))
    whiten = default_whitening(models.source().corpus.tokens)
    return Configuration.blend(weights).whitened(whiten).completed(settings)


def named_settings(settings: BaseSettings) -> list[str]:
    """Return the training settings, and the unit, that the user has named."""
    unit = settings.reading.model_fields_set & {"unit"}
    return sorted(settings.training.model_fields_set | unit)


def named_values(settings: BaseSettings, named: Collection[str]) -> dict[str, Any]:
    """Return the values of some of the training settings and the unit."""
    values = settings.training.model_dump() | {"unit": settings.reading.unit}
    return {key: values[key] for key in named if key in values}


def source_unit(models: ModelFactory, fixed: Collection[str]) -> Unit:
    """Return the unit of a pretrained source's table, which is that of the trained models."""
    has_lemmas = lemma_source(models.source().corpus, models.settings.reading) is not None
    return "lemma" if has_lemmas and "unit" not in fixed else models.settings.reading.unit


def _usual_epochs(tokens: int) -> float:
    """Return 10 epochs at 4M tokens and 5 at 32M, and keep to that rule beyond them."""
    return min(max(10 * math.cbrt(4e6 / tokens), _MIN_EPOCHS), _MAX_EPOCHS)


def _relative_work(training: Training) -> float:
    subwords = _SUBWORD_COST if training.subwords else 1
    return training.epochs * subwords * (training.dim + 50) / 150


def _departures(own: dict[str, Any], base: BaseSettings, fixed: Collection[str]) -> dict[str, Any]:
    """Return the settings that differ from the base's, and that a model is free to choose."""
    given = base.training.model_dump() | {"unit": base.reading.unit}
    return {key: own[key] for key in own if key not in fixed and own[key] != given.get(key)}


def _with_bags(text: str, source: ContextSource) -> str | None:
    """Return a row's text with its bags written out, or None if the corpus has none of them."""
    for placeholder in (_ALL_BAGS, _CORE_BAGS):
        if placeholder in text:
            labels = [*source.corpus.labels.names, "prep:of"]  # which collapsing makes
            used = {bag for label in labels for bag in source.scheme.bags_of(label)}
            bags = used if placeholder == _ALL_BAGS else used.intersection(_CORE)
            return text.replace(placeholder, Bags.of(dict.fromkeys(bags, 1)).text) if bags else None
    return text
