"""One training, outside any study."""

import logging
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ctxopt.api.outputs import ModelOutput, check_output, model_output
from ctxopt.cache import Cache
from ctxopt.contexts.pair_files import pair_file_table
from ctxopt.corpus.notes import reading_notes
from ctxopt.corpus.read_ahead import usable_cores
from ctxopt.corpus.settings import LIST_KEYS
from ctxopt.data.catalogue import find_corpus
from ctxopt.embedder.analyser import ModelAnalyser
from ctxopt.embedder.embedder import NO_CONTEXT_VECTORS, Embedder
from ctxopt.embedder.provenance import Provenance
from ctxopt.embedder.vectors import first_rows
from ctxopt.embedder.vocabulary import Vocabulary
from ctxopt.embedder.word2vec_files import check_vector_path
from ctxopt.errors import CtxoptError
from ctxopt.files import Paths, StrPath, as_paths, find_files
from ctxopt.ingredients.configuration import Configuration, ModelSettings
from ctxopt.ingredients.factory import ModelFactory
from ctxopt.ingredients.ingredient import Ingredient
from ctxopt.ingredients.sgns import Sgns
from ctxopt.limits import check_limits
from ctxopt.progress import Progress, no_progress
from ctxopt.search_space.candidates import AUTO, named_settings, named_values, with_auto_defaults
from ctxopt.search_space.default_blends import DEFAULT_BLENDS
from ctxopt.search_space.sources import named_sources
from ctxopt.settings import apply_overrides
from ctxopt.study.model_amounts import base_amounts, configuration_amounts
from ctxopt.training import trainer
from ctxopt.training.trainer import AfterEpoch
from ctxopt.user_code.given import function_name
from ctxopt.words import normalise

_log = logging.getLogger("ctxopt")


def train(
    corpus: Paths,
    contexts: str | Callable[..., Any],
    settings: Mapping[str, Any] | None = None,
    *,
    after_epoch: AfterEpoch | None = None,
    progress: Progress = no_progress,
) -> Embedder:
    """Train a model on a corpus.

    Args:
        corpus: One or more files, folders, globs or `data:NAME`s.
        contexts: The text of a configuration, such as `amod+conj` or `window:size=2 dim=300`.
            `auto` is the default blend for this corpus, and `auto:search` that for search.
            A function is an extractor, whose pairs are trained on.
        settings: Keys of a study file's sections `reading`, `contexts` and `training`, and
            `max_dim` and `pretrained`, dotted or nested. A configuration's own settings win.
        after_epoch: Called with each epoch's number, from 1, and the vectors so far. What it raises
            ends the training. It needs a single model without whitening or spreading.
        progress: Called now and then with a message and the share that is done.

    Returns:
        The model, which embeds words and texts, and can be saved.

    Raises:
        CtxoptError: A file or setting is wrong, the contexts have no pairs, or training diverged.

    Example:
        >>> model = ctxopt.train("corpus.conllu", "obj+prep", {"training.dim": 20})
        >>> model.vectors["verb0"].shape
        (20,)
    """
    if callable(contexts):
        name = re.sub(r"^[^A-Za-z]+|[^A-Za-z0-9_]", "", function_name(contexts))[:64] or "own"
        settings = {**(settings or {}), f"contexts.extractors.{name}": contexts}
        contexts = f"custom:{name}"
    base = parse_base_settings(settings)
    name = contexts.strip()
    if name in DEFAULT_BLENDS and name not in base.contexts.bag_names:
        if "dim" in base.training.model_fields_set:  # the user means that of the whole
            base = base.model_copy(update={"max_dim": base.max_dim or base.training.dim})
        for source in named_sources(base).values():  # a wrong name is refused before any work
            source.pinned()
        models = model_factory(corpus, with_auto_defaults(base) if name == AUTO else base)
        models.source(progress, min_count=None if name == AUTO else 1)
        configuration = DEFAULT_BLENDS[name](models, progress)
    else:
        if base.pretrained:
            raise CtxoptError(
                "--pretrained goes with --contexts auto or auto:search. To blend a source with "
                "other contexts, write it in their text: `window:size=2 & pretrained:SOURCE`."
            )
        configuration = base.configuration(contexts)
        check_limits(configuration_amounts(configuration))
        named = named_values(base, named_settings(base))
        configuration = configuration.changed(lambda each: each.with_named(named).pinned())
        for model in configuration.ingredients:
            _warn_of_overridden_settings(model, base)
        models = model_factory(corpus, base)
    for note in base.contexts.notes_of_unused([configuration.text]):
        _log.warning(note)
    for note in reading_notes(configuration.ingredients[0].source(models, progress).corpus):
        _log.info(note)
    if configuration.is_for_search and (base.reading.phrases or base.reading.find_phrases):
        _log.warning("A model for search has no phrases. It finds a term by its words.")
    workers = max(1, usable_cores() // base.training.threads)
    if after_epoch:
        table = single_training(configuration).build(models, progress, after_epoch)
        return models.of_table(configuration, table)
    built = models.build(configuration, progress, workers=workers)
    built.reused_tables = len(models.reused)
    return built


def train_pairs(
    pairs: Paths, settings: Mapping[str, Any] | None = None, *, progress: Progress = no_progress
) -> Embedder:
    """Train word vectors on files of pairs, as word2vecf does.

    Args:
        pairs: One or more files, folders or globs, with a word and a context on each line.
        settings: Keys of a study file's section `training`, and `reading.encoding`.
        progress: Called now and then with a message and the share that is done.

    Returns:
        A model with the same attributes as one from `train`, whose words keep their case.

    Raises:
        CtxoptError: A file or setting is wrong, no pair reaches min_count, or training diverged.

    Example:
        >>> _ = Path("pairs.txt").write_text("dog barks_subj-1\\ncat purrs_subj-1\\n" * 10)
        >>> ctxopt.train_pairs("pairs.txt", {"training.sample": 0}).vectors.words
        ['dog', 'cat']
    """
    base = parse_base_settings(settings)
    files = find_files(as_paths(pairs), markdown=False)
    table = pair_file_table(files, base.reading.encoding, base.training.min_count)
    stream = table.stream()
    trained = trainer.train(stream, base.training, progress)
    words, count_of = (
        trained.vectors.words,
        dict(zip(stream.words, stream.word_counts, strict=True)),
    )
    counts = np.array([count_of[word] for word in words], np.int64)
    forms = first_rows([normalise(word) for word in words])
    analyser = ModelAnalyser(Vocabulary(words, counts, forms=forms))
    provenance = Provenance(training=trained.record)
    return Embedder(analyser, trained.vectors.matrix, provenance, trained.context_vectors)


def single_training(configuration: Configuration) -> Sgns:
    """Return the one training of a configuration, or refuse one that is anything else."""
    if not isinstance(ingredient := configuration.ingredient, Sgns):
        raise CtxoptError(f"This needs contexts to train on, not {configuration.text!r}.")
    return ingredient


def checked_output(
    output: StrPath,
    format: str | None,
    context_file: Path | None,
    inputs: Sequence[StrPath],
    settings: Mapping[str, Any],
    text: str | None,
) -> ModelOutput:
    """Return where a training is saved. Refuse, before it starts, what could not be written."""
    base = parse_base_settings(settings)
    contexts = base.contexts
    word_lists = [
        name for name in (contexts.stop_words, contexts.patterns) if isinstance(name, str)
    ]
    configuration = (
        base.configuration(text) if text and text.strip() not in DEFAULT_BLENDS else None
    )
    files = (
        [file for each in configuration.ingredients for file in each.files] if configuration else []
    )
    inputs = [*inputs, *word_lists, *files, *base.pretrained, *list_files(settings)]
    if context_file:
        if text and not (configuration and configuration.completed(base).is_plain):
            raise CtxoptError(NO_CONTEXT_VECTORS)
        if context_file.resolve().is_relative_to(Path(output).resolve()):
            raise CtxoptError(f"The word and context vectors cannot both go to {output}.")
        check_vector_path(context_file)
        check_output(context_file, inputs)
    return model_output(output, format, inputs, base.reading.language)


def list_files(settings: Mapping[str, Any]) -> list[StrPath]:
    """Return the files that some valid settings read lists of words from."""
    reading = apply_overrides({}, settings).get("reading", {})
    return [given for key in LIST_KEYS if isinstance(given := reading.get(key), str | Path)]


def _warn_of_overridden_settings(model: Ingredient, base: ModelSettings) -> None:
    given = base.training.model_dump(exclude_unset=True)
    for key, value in model.own_settings:
        if given.get(key, value) != value:
            _log.warning("%s has %s=%s, which wins over %s.", model.text, key, value, given[key])


def parse_base_settings(settings: Mapping[str, Any] | None) -> ModelSettings:
    """Validate the keys of one training, which may be dotted or nested."""
    base = ModelSettings.parse(apply_overrides({}, settings or {}))
    check_limits(base_amounts(base))
    return base


def model_factory(corpus: Paths, settings: ModelSettings) -> ModelFactory:
    """Return what trains models on a corpus, as the user names it."""
    return ModelFactory(find_corpus(as_paths(corpus)), settings, Cache())
