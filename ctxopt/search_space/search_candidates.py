"""The models that a study may blend to find documents, and the default blend `auto:search`.

They were chosen by the training and development queries of SciFact, NFCorpus and CoSQA: see
docs/results.md.
"""

from collections.abc import Collection, Mapping
from typing import Any

from ctxopt.corpus.lemmas import lemma_source
from ctxopt.ingredients.configuration import Configuration
from ctxopt.ingredients.factory import ModelFactory
from ctxopt.ingredients.ingredient import Ingredient
from ctxopt.ingredients.passage import PassageContexts, StartedPassage
from ctxopt.ingredients.pretrained import Pretrained
from ctxopt.progress import Progress, no_progress
from ctxopt.search_space.candidates import (
    REFERENCE,
    FittedModel,
    Row,
    fit_rows,
    named_settings,
    named_values,
)
from ctxopt.search_space.sources import make_tables

AUTO_SEARCH = "auto:search"
PASSAGE, BM25 = "passage", "bm25"
DEFAULT_WEIGHTS = {PASSAGE: 4, BM25: 4, "document": 1}
DEFAULT_MAX_DIM = 384  # at which the default blend scores as it does uncut

# The opening models come first. A cost is relative to the default `passage`.
_TABLE = [
    Row(PASSAGE, "passage", 1),
    Row(BM25, "bm25", 0),
    Row("document", "document", 0.3),
    Row("passage-broad", "passage scale=6 span=4-16", 1, PASSAGE),
    Row("passage-short", "passage scale=14 span=1-4", 1, PASSAGE),
    Row("topics", "document dim=64", 0.1, "document"),
    Row("passage-lemmas", "passage unit=lemma", 1, PASSAGE),
    Row("passage-forms", "passage unit=form", 1, PASSAGE),
]
_WORD_CONTEXTS = [
    Row(REFERENCE, "word2vec", 1.3),
    Row("window10", "window:size=10,cross=yes sample=0.0001 unit=stem", 2.1, effort=0.75),
    Row("window3-subwords", "window:size=3 subwords=3-6 unit=stem", 1.1, "window10", effort=0.5),
    Row("window2", "window:size=2 negative=40", 1.1, "window10"),
    Row("deps", "deps-all", 1.1, "window10"),
]
_OPENING = 3  # the rows of the table that come before the first word contexts
# The work of an epoch of `passage`, in the unit of `FittedModel.work`.
_PASSAGE_WORK, _TOKEN_WORK = 80, 0.15


def fit_search_candidates(
    models: ModelFactory,
    fixed: Collection[str],
    sources: Mapping[str, Pretrained],
    epoch_share: float = 1.0,
) -> list[FittedModel]:
    """Return the candidates that a corpus allows, with so much of their usual epochs."""
    settings, corpus = models.settings, models.source().corpus
    named = named_values(settings, fixed)
    has_lemmas = lemma_source(corpus, settings.reading) is not None
    work = _PASSAGE_WORK * len(models.documents.texts) + _TOKEN_WORK * corpus.tokens
    usual_epochs = PassageContexts().parameters(settings)["epochs"]
    weights = _default_weights(sources)

    def fitted(row: Row, model: Ingredient) -> FittedModel:
        model = model.with_named(named)
        if epoch_share < 1 and "epochs" not in fixed:
            model = model.with_settings({"epochs": max(1, round(usual_epochs * epoch_share))})
        epochs = model.parameters(settings).get("epochs", usual_epochs)
        text = model.completed(settings).text
        return FittedModel(
            row.name, text, row.cost * work * epochs, row.like, weights.get(row.name, 0)
        )

    rows = [row for row in _TABLE if has_lemmas or "unit=lemma" not in row.text]
    if "unit" in fixed:
        rows = [row for row in rows if "unit=" not in row.text]
    own = [fitted(row, settings.configuration(row.text).ingredient) for row in rows]
    started = [
        fitted(Row(_started_name(source), "", 1.3), StartedPassage.of(source))
        for source in sources.values()
    ]
    tables = [FittedModel(name, each.text, 0, PASSAGE, 0) for name, each in sources.items()]
    word_contexts = fit_rows(_WORD_CONTEXTS, {}, models, fixed, epoch_share)
    first, later = word_contexts[:2], word_contexts[2:]
    ordered = [own[0], *started, *own[1:_OPENING], *first, *own[_OPENING:], *tables, *later]
    return list({each.text: each for each in reversed(ordered)}.values())[::-1]


def default_search_blend(models: ModelFactory, progress: Progress = no_progress) -> Configuration:
    """Return what `auto:search` stands for outside a study."""
    settings = models.settings
    named = named_values(settings, named_settings(settings))
    sources = make_tables(models, named.get("unit", "stem"), progress)
    started: dict[str, Any] = {
        _started_name(each): StartedPassage.of(each) for each in sources.values()
    }
    weights = {
        (started.get(name) or settings.configuration(name).ingredient).with_named(named): weight
        for name, weight in _default_weights(sources).items()
    }
    max_dim = settings.max_dim or DEFAULT_MAX_DIM
    return Configuration.blend(weights).cut(max_dim, settings).completed(settings)


def _default_weights(sources: Mapping[str, Pretrained]) -> dict[str, int]:
    """Return the default's weights. Trainings from the sources share that of `passage`."""
    if not sources:
        return DEFAULT_WEIGHTS
    weights = dict(DEFAULT_WEIGHTS)
    each = max(weights.pop(PASSAGE) >> (len(sources) - 1).bit_length(), 1)
    return dict.fromkeys(map(_started_name, sources.values()), each) | weights


def _started_name(source: Pretrained) -> str:
    return StartedPassage.of(source).without_paths().name
