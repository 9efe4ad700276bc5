"""What makes a stored study's scores wrong, or its new trials unlike its old ones."""

import logging
from collections.abc import Mapping
from importlib.metadata import version

from ctxopt.corpus.lemmas import dictionary_versions, word_of_form
from ctxopt.corpus.reader_versions import reader_versions
from ctxopt.evaluation.analogy import Analogies
from ctxopt.evaluation.benchmark import Benchmark
from ctxopt.evaluation.kinds import KINDS
from ctxopt.evaluation.labels import Labels
from ctxopt.ingredients.factory import ModelFactory
from ctxopt.study.definition import StudyDefinition
from ctxopt.words import normalise

_MAX_TIED_SHARE = 0.02

_log = logging.getLogger("ctxopt")


def word_libraries() -> dict[str, str]:
    """Return the versions of the libraries that turn files into words, lemmas and stems."""
    from icu4py import icu_version

    words = {"ICU": icu_version, **dictionary_versions(), "PyStemmer": version("PyStemmer")}
    return reader_versions() | words


def stored_faults(definition: StudyDefinition) -> list[str]:
    """Return the ways in which ctxopt 0.3 or earlier inflated a study's scores."""
    faults = []
    in_corpus = {sha256 for _, sha256 in definition.corpus_files}
    has_texts = any(KINDS[split.kind].may_share_a_table for split in definition.splits)
    if not (has_texts and definition.settings.reading.text_column):
        faults += [
            f"The benchmark {name} is part of the study's corpus, so its scores are too high."
            for name, sha256 in definition.benchmark_files
            if sha256 in in_corpus
        ]
    return faults


def may_score_by_identity(definition: StudyDefinition) -> bool:
    """Return whether ctxopt 0.3 scored a study's lemma models on analogies such as cat : cats."""
    has_analogies = any(split.kind == Analogies.kind for split in definition.splits)
    return has_analogies and _gave_credit_for_ties(definition)


def lemma_faults(
    definition: StudyDefinition, benchmarks: Mapping[str, Benchmark], models: ModelFactory
) -> list[str]:
    """Return a fault for each target's benchmark on which ctxopt 0.3 scored a lemma's forms."""
    if not _gave_credit_for_ties(definition):
        return []
    corpus = models.source(unit="lemma").corpus
    lemmas = word_of_form(corpus, models.cache).tolist()
    lemma_of = dict(zip(corpus.forms.names, lemmas, strict=True))
    steering = {split.name for target in definition.targets for split, _ in target.parts}
    faults = []
    for name, benchmark in benchmarks.items():
        if name in steering and benchmark.kind != Labels.kind:
            rows = [set(map(normalise, words)) for words in benchmark.secrets()]
            tied = sum(len({lemma_of.get(word, word) for word in row}) < len(row) for row in rows)
            if tied > _MAX_TIED_SHARE * len(rows):
                faults.append(
                    f"{tied:,} rows of {name} have two forms of one lemma, for which ctxopt 0.3 "
                    "gave models of lemmas credit without any training."
                )
    return faults


def _gave_credit_for_ties(definition: StudyDefinition) -> bool:
    settings, blends = definition.settings, definition.space.blends
    if settings.reading.version >= 3 or settings.reading.unit != "form" or not blends:
        return False
    return any(model.unit(settings) == "lemma" for model in blends.models.values())


def changed_words(definition: StudyDefinition, models: ModelFactory) -> str | None:
    """Return what has changed, if the corpus no longer gives the words that a study began with."""
    source = models.source()
    is_same = (source.corpus.tokens, len(source.words)) == (definition.tokens, definition.words)
    for unit, digest in definition.vocabularies.items():
        is_same &= models.vocabulary_digest(unit) == digest
    if not is_same:
        now = word_libraries()
        changes = [
            f"{name} was {then} and is {now.get(name, 'not used')} here"
            for name, then in definition.word_libraries.items()
            if now.get(name) != then
        ]
        cause = "; ".join(changes) or "ICU or simplemma may have been upgraded"
        return f"The corpus now gives other words than when the study was created: {cause}."
    if definition.may_have_old_lemmas:
        _log.warning(
            "This study keeps the lemmas of ctxopt 0.3, which recorded no version of simplemma. "
            "If that has been upgraded since, create the study afresh."
        )
    return None
