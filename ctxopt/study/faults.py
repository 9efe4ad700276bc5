"""What makes a stored study's scores wrong, or its new trials unlike its old ones."""

import logging

from ctxopt.corpus.lemmas import dictionary_versions
from ctxopt.evaluation.labels import Labels
from ctxopt.search_space.models import ModelFactory
from ctxopt.study.definition import StudyDefinition

_log = logging.getLogger("ctxopt")


def word_libraries() -> dict[str, str]:
    """Return the versions of the libraries that turn a text into words and lemmas."""
    from icu4py import icu_version

    return {"ICU": icu_version, **dictionary_versions()}


def stored_faults(definition: StudyDefinition) -> list[str]:
    """Return the ways in which ctxopt 0.3 or earlier inflated a study's scores."""
    faults = []
    in_corpus = {sha256 for _, sha256 in definition.corpus_files}
    has_labels = any(split.kind == Labels.kind for split in definition.splits)
    if not (has_labels and definition.settings.reading.text_column):
        faults += [
            f"The benchmark {name} is part of the study's corpus, so its scores are too high."
            for name, sha256 in definition.benchmark_files
            if sha256 in in_corpus
        ]
    return faults


def changed_words(definition: StudyDefinition, models: ModelFactory) -> str | None:
    """Return what has changed, if the corpus no longer gives the words that a study began with."""
    source = models.base_source()
    is_same = (source.corpus.tokens, len(source.words)) == (definition.tokens, definition.words)
    for unit, digest in definition.vocabularies.items():
        is_same &= models.vocabulary_digest(unit) == digest
    if not is_same:
        now = word_libraries()
        changes = [
            f"{name} was {then} and is {now[name]} here"
            for name, then in definition.word_libraries.items()
            if now[name] != then
        ]
        cause = "; ".join(changes) or "ICU or simplemma may have been upgraded"
        return f"The corpus now gives other words than when the study was created: {cause}."
    if definition.may_have_old_lemmas:
        _log.warning(
            "This study keeps the lemmas of ctxopt 0.3, which recorded no version of simplemma. "
            "If that has been upgraded since, create the study afresh."
        )
    return None
