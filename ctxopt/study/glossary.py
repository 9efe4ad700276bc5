"""Makes phrases of the terms in a study's benchmarks, so that each can have its own vector.

Which terms there are gives away no group and no rating.
"""

import re
from dataclasses import replace

from ctxopt.contexts.phrases import words_of_terms
from ctxopt.evaluation.labels import Labels
from ctxopt.ingredients.factory import ModelFactory
from ctxopt.ingredients.joined_corpus import phrase_steps
from ctxopt.progress import Progress
from ctxopt.search_space.spaces import space_type
from ctxopt.study.inputs import Inputs
from ctxopt.study.settings import StudySettings

_WITH_APOSTROPHE = re.compile(r"\w+['\u2019]\w*")  # "nation's" and "l'eau" are one word each


def with_glossary(
    settings: StudySettings, inputs: Inputs, progress: Progress
) -> tuple[StudySettings, Inputs]:
    """Return a new study's settings and inputs, with those phrases if it is `auto` on raw text."""
    reading, is_raw = settings.reading, inputs.models.source().corpus.tokenised
    takes_phrases = is_raw and reading.version >= 3 and reading.phrases != ()
    if not (takes_phrases and space_type(settings).joins_terms):
        return settings, inputs
    entries = {
        " ".join(entry.split())
        for benchmark in inputs.benchmarks.values()
        if benchmark.has_words and benchmark.kind != Labels.kind
        for item in benchmark.items
        for entry in item
    }
    listed = [entry for entry in entries if not _WITH_APOSTROPHE.fullmatch(entry)]
    words = words_of_terms(listed, reading.word_rules(tokenised=True))
    terms = {term for term, each in zip(listed, words, strict=True) if len(each) > 1}
    if not terms:
        return settings, inputs
    phrases = tuple(sorted(terms.union(reading.phrases or ())))
    joined = settings.model_copy(
        update={"reading": reading.model_copy(update={"phrases": phrases})}
    )
    models = ModelFactory(inputs.models.files, joined, inputs.cache)
    if not phrase_steps(models.source(progress).corpus):  # the corpus lacks their words
        return settings, inputs
    return joined, replace(inputs, models=models)
