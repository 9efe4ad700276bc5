"""The models that `auto` may blend, and the default blend, fitted to a corpus.

docs/contexts.md says how they were chosen.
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
from ctxopt.corpus.store import Corpus
from ctxopt.ingredients.configuration import Configuration
from ctxopt.ingredients.corpora import BaseSettings
from ctxopt.ingredients.counts import Counts
from ctxopt.ingredients.factory import ModelFactory
from ctxopt.ingredients.ingredient import Ingredient
from ctxopt.ingredients.sgns import Sgns
from ctxopt.progress import Progress, no_progress
from ctxopt.search_space.sources import make_tables, source_weight

AUTO = "auto"
REFERENCE = "word2vec"
CORPUS_ONLY = "corpus-only"  # the default blend without its pretrained sources
# These two differ in their unit alone, and so show what lemmas gain.
LEMMA_PROBE, FORM_PROBE = "window2", "window2-forms"
VERBS, VERB_MODEL = "similar verbs", "counts-verbs"  # a preset, and the model that it needs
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
    cost: float  # of an epoch, or of counts, at 100 dimensions, where that of window:size=2 is 1
    like: str | None = None  # see `samplers.blends.Candidate`
    dims: tuple[int, int] = (96, 96)  # in a small corpus and in a large one
    effort: float = 1  # its epochs, as a share of the usual ones


_SHARP = "negative=40 sample=0.001"  # better for similarity, and worse for relatedness
_TOPICAL = "cross=yes sample=2e-05"
_SIDES = "counts:window:size=2,position=left+window:size=2,position=right sample=5e-05"
_NEAR = "counts:window:size=6 sample=5e-05"
_NEXT = "posit:1 subsample=pairs negative=20 lr=0.07 sample=0.0003"
# 96 numbers fill whole cache lines. Counts find one more axis than they keep, 64 at a time.
_WIDE, _COUNTS, _WIDE_COUNTS = (96, 192), (190, 250), (250, 380)
# The opening models come first, the most useful first.
_TABLE = [
    Row(LEMMA_PROBE, "window:size=2", 1.0, dims=_WIDE, effort=0.8),
    Row(REFERENCE, "word2vec", 1.3),
    Row("counts-sides", _SIDES, 1.6, dims=_WIDE_COUNTS),
    Row("bags", f"{_ALL_BAGS} {_SHARP}", 1.1, dims=_WIDE, effort=1.5),
    Row("posit1-pairs", _NEXT, 1.0, dims=_WIDE),
    Row("counts6", _NEAR, 2.2, dims=_COUNTS),
    Row(VERB_MODEL, f"{_SIDES} tag=VERB", 0.5, dims=(126, 190)),
    Row(FORM_PROBE, "window:size=2 unit=form", 1.0, dims=_WIDE, effort=0.8),
    Row("core-bags", f"{_CORE_BAGS} negative=40 lr=0.07", 0.7, "bags", (96, 128), 2),
    Row("deps", f"deps-all {_SHARP}", 1.1, "bags"),
    Row("counts-bags", f"counts:{_ALL_BAGS}", 0.8, "bags", _COUNTS),
    Row("counts4", "counts:window:size=4 sample=2e-05", 2.0, "counts6", _WIDE_COUNTS),
    Row("counts10", "counts:window:size=10,cross=yes sample=1e-05", 4.0, "counts6", _COUNTS),
    Row("window10", f"window:size=10,{_TOPICAL}", 2.1, "counts6", effort=0.75),
    Row("window5", "window:size=5", 1.6, "counts6"),
    Row("counts-posit2", "counts:posit:2 sample=2e-05", 1.5, "counts-sides", _COUNTS),
    Row("posit2-pairs", f"posit:2 subsample=pairs {_SHARP}", 2.0, "posit1-pairs", _WIDE),
    Row("posit2", "posit:2", 1.4, "posit1-pairs"),
    Row("window2-wide", "window:size=2 negative=40", 1.1, LEMMA_PROBE, (192, 192), 1.5),
    Row("window3-subwords", "window:size=3 subwords=3-6", 1.1, LEMMA_PROBE, effort=0.5),
    Row("window5-wide", "window:size=5 negative=40 sample=2e-05", 1.3, "counts6", _WIDE, 1.5),
    Row("deps-wide", "deps-all negative=40", 1.0, "bags", _WIDE, 1.5),
    Row("counts-sides-forms", f"{_SIDES} unit=form", 1.6, FORM_PROBE, _WIDE_COUNTS),
    Row("counts6-forms", f"{_NEAR} unit=form", 2.2, FORM_PROBE, _COUNTS),
    Row("posit1-forms", f"{_NEXT} unit=form", 1.0, FORM_PROBE),
    Row("deps-forms", f"deps-all {_SHARP} unit=form", 1.1, FORM_PROBE),
    Row("window5-forms", "window:size=5 unit=form", 1.6, FORM_PROBE),
    Row("subwords-forms", "window:size=3 subwords=3-6 unit=form", 1.1, FORM_PROBE, effort=0.5),
]
_DEFAULT_WEIGHTS = {LEMMA_PROBE: 1, "counts-sides": 1, "bags": 2, "posit1-pairs": 1, "counts6": 1}
_SIMILAR = {"counts-sides": 2, "core-bags": 2, "bags": 1, "deps": 1, "posit1-pairs": 1}
_TOPICS = {"window10": 2, "window5-wide": 2, "counts4": 2, "counts10": 1, "window3-subwords": 1}
_OF_VERBS = {VERB_MODEL: 2, "core-bags": 2, "deps-wide": 2, "bags": 1}
# The default serves every purpose, and these lean to one. Each has weights, `whiten` and `spread`.
PRESETS = {
    "similar words": (_SIMILAR | {LEMMA_PROBE: 1}, (0.125, 1.0)),
    "related words": (_TOPICS | {"deps": 1, "posit1-pairs": 1}, (0.125, 0.5)),
    VERBS: (_OF_VERBS | {"counts4": 1}, (0.125, 0.5)),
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
    """Return the models of some rows of word contexts, and those of the user's extractors."""
    settings, source = models.settings, models.source()
    tokens = source.corpus.tokens
    has_lemmas = "unit" not in fixed and lemma_source(source.corpus, settings.reading) is not None
    fitted: dict[Ingredient, FittedModel] = {}
    for row in [*rows, *_own_rows(settings)]:
        text = _with_bags(row.text, source)
        model = settings.configuration(text).ingredient if text else None
        if not isinstance(model, Sgns | Counts) or not _has_annotations(source.corpus, model):
            continue
        if row.name != REFERENCE:
            epochs = max(1, round(_usual_epochs(tokens) * row.effort * epoch_share))
            dim = row.dims[tokens >= _LARGE_CORPUS]
            unit = "lemma" if has_lemmas else "form"
            own = {"epochs": epochs, "dim": dim, "unit": unit} | dict(model.own_settings)
            model = type(model)(model.contexts).with_settings(_departures(own, settings, fixed))
        model = model.suited_to(settings).completed(settings)
        work = row.cost * tokens * _relative_work(model.parameters(settings))
        weight = default_weights.get(row.name, 0)
        # Without lemmas, a row for forms can be the same model as an earlier row.
        fitted.setdefault(model, FittedModel(row.name, model.text, work, row.like, weight))
    return list(fitted.values())


def _has_annotations(corpus: Corpus, model: Sgns | Counts) -> bool:
    """Return whether a corpus has the heads and the tag that a model needs."""
    if isinstance(model, Counts) and model.tag and model.tag not in corpus.tags.names:
        return False
    return corpus.has_heads or not model.contexts.needs_heads


def _own_rows(settings: BaseSettings) -> list[Row]:
    """Return a row for each of the user's extractors."""
    names = [custom.PREFIX + name for name in settings.contexts.extractors]
    return [Row(name, name, 1.4) for name in names]


def with_auto_defaults(settings: SomeSettings) -> SomeSettings:
    """Return the settings with the minimum count of `auto`, unless the user has named one."""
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


def _relative_work(parameters: Mapping[str, Any]) -> float:
    subwords = _SUBWORD_COST if parameters.get("subwords") else 1
    return float(parameters.get("epochs", 1) * subwords * (parameters["dim"] + 50) / 150)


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
