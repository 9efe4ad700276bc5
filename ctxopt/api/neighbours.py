"""Lists neighbours with their evidence: counts, support, and sentences of the corpus."""

import logging
from collections.abc import Iterable, Mapping
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ctxopt.api.models import AnyModel
from ctxopt.api.named_models import is_study_name, model_or_study
from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.neighbour_lists import NeighbourLister
from ctxopt.errors import CtxoptError
from ctxopt.progress import Progress, no_progress
from ctxopt.reporting.neighbours import NeighbourLists, neighbour_table, place_of, shared_sentence

if TYPE_CHECKING:
    from ctxopt.api.examples import Texts
    from ctxopt.files import Paths

__all__ = ["NeighbourLists", "neighbour_table", "neighbours", "place_of", "shared_sentence"]

_log = logging.getLogger("ctxopt")


def neighbours(
    model: AnyModel,
    words: str | Iterable[str],
    count: int = 10,
    *,
    examples: int = 0,
    corpus: "Paths | None" = None,
    reading: Mapping[str, Any] | None = None,
    study: str | None = None,
    target: str | None = None,
    storage: str | None = None,
    encoding: str = "utf-8",
    progress: Progress = no_progress,
) -> NeighbourLists:
    """List each word's nearest neighbours, with their counts and support.

    Args:
        model: A model or vectors, the path of their folder or file, or the name of a study.
        words: One word or phrase, or several.
        count: How many neighbours to list for each.
        examples: For so many context words that a word shares with a neighbour, give a sentence
            of each of the two.
        corpus: The files, folders or globs that the sentences are taken from.
        reading: How those are read: `encoding`, `text_column` or `format`, as in a study file.
        study: The name of a study whose corpus is taken instead.
        target: Whose answer is meant, if `model` is a study that has several.
        storage: Where the studies are, as for `create_study`.
        encoding: That of a file of word vectors.
        progress: Called now and then with a message and the share that is done.

    Returns:
        For each word, the fields of `neighbours --json` as attributes. A notebook shows tables.

    Raises:
        CtxoptError: A word has no vector, or examples are asked for without a corpus or a study.

    Example:
        >>> model = ctxopt.train("corpus.conllu", "obj")
        >>> (found,) = ctxopt.neighbours(model, "verb0", 3, examples=1, corpus="corpus.conllu")
        >>> len(found.neighbours), found.neighbours[0].examples[0].source
        (3, 'corpus.conllu')
    """
    check_number("count", count, least=1)
    check_number("examples", examples, least=0)
    texts = example_texts(model, examples, corpus, reading, study, storage)
    opened = model_or_study(model, encoding, target, storage, progress)
    listed = [words] if isinstance(words, str) or not isinstance(words, Iterable) else list(words)
    return neighbour_lists(opened, listed, count, examples, texts, progress)


def neighbour_lists(
    model: Embedder,
    words: list[str],
    count: int,
    examples: int,
    texts: "Texts | None",
    progress: Progress,
) -> NeighbourLists:
    """Return what `neighbours` does, once the model is open and the texts are found."""
    lists = list(NeighbourLister(model).lists(words, count))
    if not (texts and lists):
        return NeighbourLists(each.entry for each in lists)
    from ctxopt.api.examples import with_examples

    return NeighbourLists(with_examples(model, lists, examples, texts, progress), has_examples=True)


def without_vectors(model: Embedder, words: Iterable[str]) -> dict[str, str]:
    """Return the words that have no vector, each with the reason."""
    model.check_has_vectors()
    reasons = {}
    for word in words:
        try:
            model.weights_of(word)
        except CtxoptError as error:
            reasons[word] = str(error)
    return reasons


def check_number(name: str, value: object, least: int) -> None:
    """Refuse an argument that is not a whole number, or is too small."""
    if not isinstance(value, Integral) or int(value) < least:
        raise CtxoptError(f"{name} is a whole number of {least} or more, not {repr(value)[:40]}.")


def example_texts(
    model: AnyModel,
    examples: int,
    corpus: "Paths | None",
    reading: Mapping[str, Any] | None,
    study: str | None,
    storage: str | None,
) -> "Texts | None":
    """Return where examples are taken from, if any are wanted."""
    if corpus and study:
        raise CtxoptError("Take the examples from --corpus or from --study, not from both.")
    if not examples:
        if corpus or study:
            raise CtxoptError("--corpus and --study are for examples. Add --examples 2.")
        return None
    from ctxopt.api.examples import Texts
    from ctxopt.files import as_paths, find_files

    if corpus:
        named = as_paths(corpus)
        if any(str(path).startswith("data:") for path in named):
            from ctxopt.data.catalogue import locate  # slow to import

            named = list(map(locate, named))
        return Texts(find_files(named), reading or {})
    from ctxopt.api.study_models import has_study, study_texts

    if not study and is_study_name(model):
        study = str(model)
    elif not study and isinstance(model, str | Path) and has_study(Path(model).name, storage):
        study = Path(model).name
        _log.info("The examples are from the corpus of the study %r.", study)
    if not study:
        raise CtxoptError(
            "A model holds no sentences. Name its texts with --corpus, or its study with --study."
        )
    files, own_reading = study_texts(study, storage)
    return Texts(files, {**own_reading, **(reading or {})})
