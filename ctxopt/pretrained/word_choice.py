"""Chooses the words that a source's table has: the corpus's, and ordinary ones that it lacks."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from string import capwords

from ctxopt.corpus.dictionary import (
    CAPITALISES_NOUNS,
    Case,
    Lemmatiser,
    has_dictionary,
    is_listed,
    listed_lemma,
    word_list,
)
from ctxopt.corpus.lemmas import likely_language, usual_cases
from ctxopt.corpus.store import Corpus
from ctxopt.pretrained.locating import optional_package
from ctxopt.words import normalise_in

_MIN_COUNT = 2  # of a word that no list has, or it is most likely a slip or a name
_ORDINARY_FORMS = 30_000
_ALPHABET_WORDS = 5000  # of the corpus, whose letters are those of its script


def table_words(corpus: Corpus, vocabulary: Sequence[str] | None) -> list[str]:
    """Return the words for a table, the most useful first. `vocabulary` is the source's, if any.

    The corpus's words and the language's take turns, each by frequency.
    """
    own = corpus.words.frequent(1)
    if vocabulary is None:
        vocabulary = _words_by_frequency(likely_language(corpus))
        listed, repeated = set(vocabulary), len(corpus.words.frequent(_MIN_COUNT))
        own = own[:repeated] + [word for word in own[repeated:] if word in listed]
    ordinary = [] if corpus.unit == "lemma_pos" else _ordinary_words(corpus, vocabulary)
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(own, ordinary)))))


def as_written(words: Sequence[str], corpus: Corpus) -> list[str]:
    """Return a table's words as people write them, since a source may tell "Haus" from "haus"."""
    language = likely_language(corpus)
    case_of = dict(zip(corpus.forms.names, usual_cases(corpus, language), strict=True))
    written = []
    for word in map(corpus.untagged, words):
        is_german_noun = language in CAPITALISES_NOUNS and _is_noun(word, language)
        case = case_of.get(word, Case.CAPITAL if is_german_noun else Case.LOWER)
        word = word.replace("_", " ").strip() or word
        written.append({Case.CAPITAL: capwords(word), Case.UPPER: word.upper()}.get(case, word))
    return written


def _words_by_frequency(language: str | None) -> list[str]:
    """Return a language's words, the commonest first, if wordfreq has them."""
    wordfreq = optional_package("wordfreq", "A source that reads pieces of words")
    if language is None or language not in wordfreq.available_languages():
        return []
    frequencies = wordfreq.get_frequency_dict(language)
    # A spelling list has few names and slips. It also has "straße", which wordfreq folds.
    words = word_list(language) or frequencies
    return sorted(words, key=lambda word: -frequencies.get(word.casefold(), 0))


def _is_noun(word: str, language: str) -> bool:
    """Return whether the dictionary lists a word with a capital, and has no lemma without one."""
    is_lemma = is_listed(word, language) and listed_lemma(word, language) == word
    return is_listed(word.capitalize(), language) and not is_lemma


def _ordinary_words(corpus: Corpus, vocabulary: Sequence[str]) -> Iterator[str]:
    """Yield a vocabulary's first words that have the corpus's script, under the corpus's unit."""
    language = likely_language(corpus)
    letters = set("".join(corpus.forms.names[:_ALPHABET_WORDS]))
    forms = (normalise_in(language, word) for word in vocabulary)
    forms = (form for form in forms if form.isalpha() and letters.issuperset(form))
    lemmatiser = None
    if corpus.unit == "lemma" and language and has_dictionary(language):
        lemmatiser = Lemmatiser(language, {})
    entries, own_forms = set(corpus.words.names), set(corpus.forms.names)
    for form in islice(forms, _ORDINARY_FORMS):
        case = (
            Case.OPENING
            if language in CAPITALISES_NOUNS and _is_noun(form, language)
            else Case.LOWER
        )
        word = lemmatiser.lemma(form, case) if lemmatiser else form
        if word in entries or word not in own_forms:  # or else the corpus has another lemma for it
            yield word
