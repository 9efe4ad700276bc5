"""Loads the word lists that settings name: stop words, and symmetric patterns."""

import logging
from pathlib import Path

from ctxopt.corpus.store import Corpus
from ctxopt.errors import CtxoptError, unknown
from ctxopt.files import read_entries
from ctxopt.words import normalise, normalise_in

# Schwartz et al. 2015
ENGLISH_PATTERNS = (
    "X and Y",
    "X or Y",
    "X and the Y",
    "X or the Y",
    "X or a Y",
    "X nor Y",
    "X and one Y",
    "either X or Y",
    "X rather than Y",
    "X as well as Y",
    "from X to Y",
)
_STOP_LISTS = {
    "da": "DANISH",
    "de": "GERMAN",
    "en": "EN_PLUS",
    "es": "SPANISH",
    "fr": "FRENCH",
    "it": "ITALIAN",
    "ko": "KOREAN",
    "nb": "NORWEGIAN",
    "nl": "DUTCH",
    "no": "NORWEGIAN",
    "pt": "PORTUGUESE",
    "ru": "RUSSIAN",
    "sv": "SWEDISH",
    "tr": "TURKISH",
    "zh": "CHINESE",
}
_FUNCTION_TAGS = {"ADP", "AUX", "CCONJ", "CONJ", "DET", "PART", "PRON", "PRT", "PUNCT", "SCONJ"}
_COMMONEST_WORDS = 100

_log = logging.getLogger("ctxopt")


def default_stop_list(corpus: Corpus) -> str:
    """Return the stop list of a corpus's language, or else the best that the corpus gives."""
    language = corpus.language or "en"
    if language in _STOP_LISTS:
        return language
    source = "commonest" if _FUNCTION_TAGS.isdisjoint(corpus.tags.names) else "upos"
    _log.info(
        "There is no stop list for %s, so %s stand in. contexts.stop_words can name a file.",
        language,
        "words tagged as function words" if source == "upos" else "the 100 commonest words",
    )
    return source


def load_stop_words(source: str, corpus: Corpus, min_count: int) -> tuple[str, ...]:
    """Return the stop words of a language code, of a file, or of the corpus's tags or counts."""
    if source in _STOP_LISTS:
        from bm25s import stopwords  # slow to import, and most configurations keep stop words

        words = getattr(stopwords, f"STOPWORDS_{_STOP_LISTS[source]}")
    elif source == "upos":
        if _FUNCTION_TAGS.isdisjoint(corpus.tags.names):
            raise CtxoptError(
                f"{corpus.name} has no universal part-of-speech tags to take stop words from. "
                "Name a language or a file."
            )
        frequent = corpus.words.frequent(min_count)
        tagged = zip(frequent, corpus.usual_tags(len(frequent)), strict=True)
        words = [corpus.untagged(word) for word, tag in tagged if tag in _FUNCTION_TAGS]
    elif source == "commonest":
        words = [corpus.untagged(word) for word in corpus.words.names[:_COMMONEST_WORDS]]
    elif Path(source).is_file():
        words = [word for _, line in read_entries(Path(source)) for word in line.split()]
        if not words:
            raise CtxoptError(f"There are no stop words in {source}.")
    else:
        raise unknown(
            "stop list", source, [*_STOP_LISTS, "upos", "commonest", "the path of a file"]
        )
    if corpus.language:
        words = [normalise_in(corpus.language, word) for word in words]
    return tuple(sorted(set(map(normalise, words))))


def load_patterns(source: str) -> tuple[str, ...]:
    """Return the patterns `en`, `none`, or those of a file, where text after a tab is ignored."""
    if source in ("en", "none"):
        return ENGLISH_PATTERNS if source == "en" else ()
    if not Path(source).is_file():
        raise unknown("pattern list", source, ["en", "none", "the path of a file"])
    patterns = []
    for number, line in read_entries(Path(source)):
        parts = line.partition("\t")[0].split()
        if parts.count("X") != 1 or parts.count("Y") != 1:
            raise CtxoptError(
                f"{source}, line {number}: a pattern has one X and one Y, as in 'X and Y', "
                f"but this is {line!r}."
            )
        patterns.append(" ".join(p if p in ("X", "Y") else normalise(p) for p in parts))
    return tuple(dict.fromkeys(patterns))
