"""Stop words: a language's list, the user's file, or the corpus's own function words."""

import unicodedata
from pathlib import Path

from ctxopt.corpus.reading import normalise
from ctxopt.corpus.store import Corpus
from ctxopt.errors import CtxoptError, unknown
from ctxopt.files import read_entries

_LISTS = {
    "da": "DANISH",
    "de": "GERMAN",
    "en": "EN_PLUS",
    "es": "SPANISH",
    "fr": "FRENCH",
    "it": "ITALIAN",
    "ko": "KOREAN",
    "nl": "DUTCH",
    "no": "NORWEGIAN",
    "pt": "PORTUGUESE",
    "ru": "RUSSIAN",
    "sv": "SWEDISH",
    "tr": "TURKISH",
    "zh": "CHINESE",
}
_FUNCTION_TAGS = {"ADP", "AUX", "CCONJ", "CONJ", "DET", "PART", "PRON", "PRT", "PUNCT", "SCONJ"}


def is_punctuation(word: str) -> bool:
    return all(unicodedata.category(character)[0] in "PS" for character in word)


def load_stop_words(source: str, corpus: Corpus, min_count: int) -> tuple[str, ...]:
    """`source` is a language code, `upos`, or a file of words."""
    if source in _LISTS:
        from bm25s import stopwords  # slow to import, and most configurations keep stop words

        words = getattr(stopwords, f"STOPWORDS_{_LISTS[source]}")
    elif source == "upos":
        if _FUNCTION_TAGS.isdisjoint(corpus.tags.names):
            raise CtxoptError(
                f"{corpus.name} has no universal part-of-speech tags to take stop words from. "
                "Name a language or a file."
            )
        tags = corpus.usual_tags(corpus.words.frequent(min_count))
        names = corpus.words.names
        words = [corpus.untagged(names[i]) for i, tag in enumerate(tags) if tag in _FUNCTION_TAGS]
    elif Path(source).is_file():
        words = [word for _, line in read_entries(Path(source)) for word in line.split()]
        if not words:
            raise CtxoptError(f"There are no stop words in {source}.")
    else:
        raise unknown("stop list", source, [*_LISTS, "upos", "the path of a file"])
    return tuple(sorted(set(map(normalise, words))))
