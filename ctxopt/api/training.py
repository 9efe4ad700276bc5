"""One training, outside any study."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ctxopt.api.outputs import check_output
from ctxopt.cache import Cache
from ctxopt.contexts.pair_files import pair_file_table
from ctxopt.corpus.notes import reading_notes
from ctxopt.corpus.read_ahead import usable_cores
from ctxopt.data.catalogue import find_corpus
from ctxopt.errors import CtxoptError
from ctxopt.files import StrPath, find_files
from ctxopt.limits import check_limits
from ctxopt.progress import Progress, no_progress
from ctxopt.search_space.amounts import base_amounts, configuration_amounts
from ctxopt.search_space.candidates import AUTO, default_blend, with_auto_defaults
from ctxopt.search_space.configuration import Model
from ctxopt.search_space.models import BaseSettings, ModelFactory
from ctxopt.search_space.trained import NO_CONTEXT_VECTORS, TrainedConfiguration
from ctxopt.settings import apply_overrides
from ctxopt.training import trainer
from ctxopt.training.trainer import AfterEpoch, TrainedModel
from ctxopt.vectors.word2vec_files import check_vector_path

Paths = StrPath | Sequence[StrPath]
Trained = TrainedModel | TrainedConfiguration

_log = logging.getLogger("ctxopt")


def train(
    corpus: Paths,
    contexts: str,
    settings: Mapping[str, Any] | None = None,
    *,
    after_epoch: AfterEpoch | None = None,
    progress: Progress = no_progress,
) -> TrainedConfiguration:
    """Train word vectors on a corpus.

    Args:
        corpus: One or more files, folders, globs or `data:NAME`s.
        contexts: The text of a configuration, such as `amod+conj` or `window:size=2 dim=300`.
            `auto` is the default blend for this corpus.
        settings: Keys of a study file's sections `reading`, `contexts` and `training`, dotted
            or nested. A configuration's own settings win over these.
        after_epoch: Called with each epoch's number, from 1, and the vectors so far. What it raises
            ends the training. It needs a single model without whitening.
        progress: Called now and then with a message and the share that is done.

    Returns:
        A model with `.vectors`, `.context_vectors()`, `.losses`, `.updates`, `.seconds` and
        `.kernel`. `.form_vectors()` has a row for every word form, and `.vector(word)` finds any
        form, with `subwords` even one that the corpus lacks.

    Raises:
        CtxoptError: A file or setting is wrong, the contexts have no pairs, or training diverged.

    Example:
        >>> model = ctxopt.train("corpus.conllu", "obj+prep", {"training.dim": 20})
        >>> model.vectors["verb0"].shape
        (20,)
    """
    base = parse_base_settings(settings)
    if contexts.strip() == AUTO and AUTO not in base.contexts.bag_names:
        models = model_factory(corpus, with_auto_defaults(base))
        models.base_source(progress)
        configuration = default_blend(models)
    else:
        configuration = base.configuration(contexts)
        check_limits(configuration_amounts(configuration))
        for model in configuration.models:
            _warn_of_overridden_settings(model, base)
        models = model_factory(corpus, base)
    for note in base.contexts.notes_of_unused([configuration.text]):
        _log.warning(note)
    for note in reading_notes(models.source(configuration.models[0], progress).corpus):
        _log.info(note)
    workers = max(1, usable_cores() // base.training.threads)
    return models.train(configuration, progress, workers=workers, after_epoch=after_epoch)


def train_pairs(
    pairs: Paths, settings: Mapping[str, Any] | None = None, *, progress: Progress = no_progress
) -> TrainedModel:
    """Train word vectors on files of pairs, as word2vecf does.

    Args:
        pairs: One or more files, folders or globs, with a word and a context on each line.
        settings: Keys of a study file's section `training`, and `reading.encoding`.
        progress: Called now and then with a message and the share that is done.

    Returns:
        A model with the same attributes as one from `train`, but without its word forms.

    Raises:
        CtxoptError: A file or setting is wrong, no pair passes the count cut, or training diverged.

    Example:
        >>> _ = Path("pairs.txt").write_text("dog barks_subj-1\\ncat purrs_subj-1\\n" * 10)
        >>> ctxopt.train_pairs("pairs.txt", {"training.sample": 0}).vectors.words
        ['dog', 'cat']
    """
    base = parse_base_settings(settings)
    files = find_files(as_paths(pairs))
    table = pair_file_table(files, base.reading.encoding, base.training.min_count)
    return trainer.train(table.stream(), base.training, progress)


def check_vector_outputs(
    paths: Sequence[Path], inputs: Sequence[StrPath], settings: Mapping[str, Any], text: str | None
) -> None:
    """Refuse, before a training, files that its word and context vectors cannot be saved to."""
    base = parse_base_settings(settings)
    if len(paths) > 1 and text and (text == AUTO or not base.configuration(text).is_plain):
        raise CtxoptError(NO_CONTEXT_VECTORS)
    contexts = base.contexts
    word_lists = [
        name for name in (contexts.stop_words, contexts.patterns) if isinstance(name, str)
    ]
    if len({path.resolve() for path in paths}) < len(paths):
        raise CtxoptError(f"The word and context vectors cannot both go to {paths[0]}.")
    for path in paths:
        check_vector_path(path)
        check_output(path, [*inputs, *word_lists])


def _warn_of_overridden_settings(model: Model, base: BaseSettings) -> None:
    given = base.training.model_dump(exclude_unset=True)
    for key, value in model.own_settings:
        if given.get(key, value) != value:
            _log.warning("%s has %s=%s, which wins over %s.", model.text, key, value, given[key])


def parse_base_settings(settings: Mapping[str, Any] | None) -> BaseSettings:
    """Validate the keys of one training, which may be dotted or nested."""
    base = BaseSettings.parse(apply_overrides({}, settings or {}))
    check_limits(base_amounts(base))
    return base


def model_factory(corpus: Paths, settings: BaseSettings) -> ModelFactory:
    """Return what trains models on a corpus, as the user names it."""
    return ModelFactory(find_corpus(as_paths(corpus)), settings, Cache())


def as_paths(paths: Paths) -> list[StrPath]:
    """Return one path or several as a list."""
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)
