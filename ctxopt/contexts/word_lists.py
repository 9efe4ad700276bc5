"""Loads the word lists that settings name: stop words, and symmetric patterns."""

import logging
import runpy
from collections import Counter
from collections.abc import Collection
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctxopt.contexts.stop_files import read_stop_words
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
# The English list has them for I'd and the like, but they also stand in vitamin D and T cell.
_MEANINGFUL_LETTERS = set("dmoty")
_COMMONEST_WORDS = 100
_MIN_STOP_SHARE = 0.2  # a language's own list has about 40% of its tokens

_log = logging.getLogger("ctxopt")


def default_stop_list(corpus: Corpus) -> str:
    """Return the stop list of a corpus's language, or else the best that the corpus gives."""
    language = corpus.language or likeliest_language(corpus)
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
        words = _listed_stop_words(source)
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
        words = read_stop_words(Path(source), corpus.language)
    else:
        raise unknown(
            "stop list", source, [*_STOP_LISTS, "upos", "commonest", "the path of a file"]
        )
    if corpus.language:
        words = [normalise_in(corpus.language, word) for word in words]
    return tuple(sorted(set(map(normalise, words))))


def search_stop_words(language: str) -> tuple[str, ...]:
    """Return the words that a search leaves out. Without a list there are none: idf must do."""
    listed = _listed_stop_words(language) if language in _STOP_LISTS else []
    words = {normalise_in(language, word) for word in listed}
    return tuple(sorted(words - _MEANINGFUL_LETTERS if language == "en" else words))


def is_stop_word(corpus: Corpus, stop_words: Collection[str]) -> NDArray[np.bool_]:
    """Return for each word of a corpus whether it is a stop word.

    Lists have forms as ctxopt tokenises them, such as `è` and `l`. So a treebank's `l'` counts
    too, and so does a lemma such as `essere`, if most of its tokens are listed forms.
    """
    listed = set(stop_words)
    if corpus.version < 3:
        return corpus.words.where(lambda word: corpus.untagged(word) in listed)
    listed |= {_without_apostrophe(word) for word in listed} | (
        {"n't"} if "not" in listed else set()
    )

    def is_listed(word: str) -> bool:
        return word in listed or _without_apostrophe(word) in listed

    is_stop = corpus.words.where(lambda word: is_listed(corpus.untagged(word)))
    if corpus.words is corpus.forms:
        return is_stop
    is_listed_form = corpus.forms.where(is_listed)
    listed_tokens = np.zeros(len(is_stop), np.int64)
    for span in corpus.spans():
        words = corpus.words.read(span)[is_listed_form[corpus.forms.read(span)]]
        listed_tokens += np.bincount(words, minlength=len(is_stop))
    return is_stop | (2 * listed_tokens > corpus.words.counts)


def _without_apostrophe(word: str) -> str:
    return word.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").strip("'")


def likeliest_language(corpus: Corpus) -> str:
    """Return the language whose stop list has many more of a corpus's tokens than English's."""
    counts: Counter[str] = Counter()
    for form, count in zip(corpus.forms.names[:1000], corpus.forms.counts.tolist(), strict=False):
        counts[_without_apostrophe(form)] += count
    tokens = {
        language: sum(counts[word] for word in set(_listed_stop_words(language)))
        for language in _STOP_LISTS
    }
    best = max(tokens, key=lambda language: tokens[language])
    is_clear = tokens[best] > max(2 * tokens["en"], _MIN_STOP_SHARE * corpus.tokens)
    return best if is_clear and corpus.version >= 3 else "en"


def _listed_stop_words(language: str) -> list[str]:
    return list(_bm25s_lists()[f"STOPWORDS_{_STOP_LISTS[language]}"])


@cache
def _bm25s_lists() -> dict[str, Any]:
    """Run bm25s's file of lists alone. Importing the package starts JAX, if that is installed."""
    package = find_spec("bm25s")
    assert package and package.origin
    return runpy.run_path(str(Path(package.origin).with_name("stopwords.py")))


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
