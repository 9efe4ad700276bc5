"""The lemmas of a corpus: its own, or else those of simplemma's dictionaries. And its stems."""

import logging
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ctxopt.cache import Cache, append_array, cache_key, map_array, read_names, write_names
from ctxopt.corpus.dictionary import (
    CAPITALISES_NOUNS,
    Case,
    Lemmatiser,
    has_dictionary,
    is_listed,
    listed_lemma,
)
from ctxopt.corpus.settings import LemmaSource, Reading
from ctxopt.corpus.store import Column, Corpus
from ctxopt.embedder.word_rules import WordRules
from ctxopt.errors import CtxoptError
from ctxopt.words import normalise_in

DEFAULT_LANGUAGE = "en"
FORM_LEMMAS = "form_lemmas.names"  # in a store with phrases, which has a lemma for each form
_OF_FORMS = ".of_forms"  # beside a column in which each form always has the same word
_NAME_WITH_MARKS = re.compile(r"[+#&@/]|::|^[-.]")  # such as .NET, #dogs or --options
# A text of no stated language counts as English if the dictionary knows this share of the tokens
# of its commonest words. It knows over 95% in English treebanks, and 35% or less in others.
_MIN_KNOWN_SHARE = 0.8
_CHECKED_WORDS = 1000
# A form is an acronym from this share in capitals on, so that "US" never becomes "we".
_ACRONYM_SHARE = 0.1
_MIN_TOKENS_TO_JUDGE_CASE = 1000

_log = logging.getLogger("ctxopt")


def lemma_source(corpus: Corpus, reading: Reading) -> LemmaSource | None:
    """Return where a corpus's lemmas come from, or None if there are none to be had."""
    if reading.lemmas:
        return reading.lemmas
    if corpus.lemmas is not None:
        return "corpus"
    if reading.language:
        return "dictionary" if has_dictionary(reading.language) else None
    return "dictionary" if _is_in_language(corpus.forms, DEFAULT_LANGUAGE) else None


def likely_language(corpus: Corpus) -> str | None:
    """Return the language that a corpus was read in, or else English if it looks so."""
    if corpus.language:
        return corpus.language
    return DEFAULT_LANGUAGE if _is_in_language(corpus.forms, DEFAULT_LANGUAGE) else None


def no_lemmas_reason(reading: Reading) -> str:
    """Return why `lemma_source` found none, and what would help."""
    if reading.language:
        return (
            f"There is no dictionary of lemmas for the language {reading.language}. "
            "`ctxopt corpus parse` can add lemmas."
        )
    return "The corpus has no lemmas, and does not look English. Name its language with --language."


def dictionary_versions() -> dict[str, str]:
    """Return the versions of the packages that the dictionary's lemmas depend on."""
    return {package: version(package) for package in ("simplemma", "pyspellchecker")}


def with_lemmas_as_words(corpus: Corpus, reading: Reading, cache: Cache) -> Corpus:
    """Return a corpus whose words are its lemmas. Where it has none, its forms stand in."""
    source = lemma_source(corpus, reading)
    if source is None:
        _log.warning("Word forms stand in for lemmas. %s", no_lemmas_reason(reading))
    if source != "dictionary":
        lemmas = corpus.lemmas or corpus.forms
        return replace(corpus, key=f"{corpus.key}/lemmas", unit="lemma", words=lemmas)

    language = reading.language or DEFAULT_LANGUAGE
    if not has_dictionary(language):
        raise CtxoptError(no_lemmas_reason(reading))
    key = cache_key("lemmas", corpus.key, language, dictionary_versions())
    rules = replace(reading.word_rules(tokenised=corpus.tokenised), language=language)
    folder = cache.entry(key, partial(_write_dictionary_lemmas, corpus, rules))
    return replace(corpus, key=key, unit="lemma", words=Column(folder / "lemmas"))


def with_stems_as_words(corpus: Corpus, reading: Reading, cache: Cache) -> Corpus:
    """Return a corpus whose words are its Snowball stems, each named by its commonest form."""
    language = likely_language(corpus)
    if language is None:
        _log.warning("Word forms stand in for stems. Name the corpus's language with --language.")

    def build(folder: Path) -> None:
        forms, first_form = corpus.forms.names, dict[str, str]()
        rules = replace(reading.word_rules(tokenised=corpus.tokenised), language=language)
        _write_words(corpus, map(first_form.setdefault, rules.stems(forms), forms), folder)

    key = cache_key("stems", corpus.key, language, version("PyStemmer"))
    return replace(corpus, key=key, unit="stem", words=Column(cache.entry(key, build) / "lemmas"))


def word_of_form(corpus: Corpus, cache: Cache) -> NDArray[np.int32]:
    """Return, for each form's id, the id of the word that it most often stands for."""
    if corpus.words is corpus.forms:
        return np.arange(len(corpus.forms.counts), dtype=np.int32)
    if (listed := corpus.words.path.with_suffix(_OF_FORMS)).exists():
        return map_array(listed, np.int32)

    def build(folder: Path) -> None:
        append_array(folder / "words", _commonest_words(corpus), np.int32)

    return map_array(cache.entry(cache_key("form-map", corpus.key), build) / "words", np.int32)


def _commonest_words(corpus: Corpus) -> NDArray[np.int64]:
    from scipy.sparse import csr_array

    counts = csr_array((len(corpus.forms.counts), len(corpus.words.counts)), dtype=np.int64)
    for span in corpus.spans():
        forms, words = corpus.forms.read(span), corpus.words.read(span)
        counts += csr_array((np.ones(len(forms), np.int64), (forms, words)), counts.shape)
    table = counts.tocoo()
    best_first = np.lexsort((table.col, -table.data, table.row))
    return np.asarray(table.col[best_first][counts.indptr[:-1]])


def _is_in_language(forms: Column, language: str) -> bool:
    known = total = 0
    for form, count in zip(forms.names[:_CHECKED_WORDS], forms.counts, strict=False):
        if form.isalpha():
            total += count
            known += count * is_listed(form, language)
    return bool(known > _MIN_KNOWN_SHARE * total)


def _write_dictionary_lemmas(corpus: Corpus, rules: WordRules, folder: Path) -> None:
    """Write the column of lemmas, looking each distinct form up once."""
    if (corpus.folder / FORM_LEMMAS).exists():
        _write_words(corpus, read_names(corpus.folder / FORM_LEMMAS), folder)
        return
    find = _lemmas_of_version_2 if corpus.version < 3 else _lemmas
    lemmas = find(corpus, rules)
    for place, form in enumerate(corpus.forms.names):
        has_marks = rules.whole_tokens and not form.isalnum() and _NAME_WITH_MARKS.search(form)
        if has_marks or form in rules.uninflected:
            lemmas[place] = form
        elif lemmas[place] in rules.replacements:
            lemmas[place] = rules.replacements[lemmas[place]]
    _write_words(corpus, lemmas, folder)


def _write_words(corpus: Corpus, word_of_each_form: Iterable[str], folder: Path) -> None:
    numbers: dict[str, int] = {}
    number_of_form = [numbers.setdefault(word, len(numbers)) for word in word_of_each_form]
    counts = np.bincount(number_of_form, corpus.forms.counts)
    order = np.argsort(-counts, kind="stable")
    id_of_form = np.argsort(order).astype(np.int32)[number_of_form]
    for span in corpus.spans():
        append_array(folder / "lemmas", id_of_form.take(corpus.forms.read(span)), np.int32)
    names = list(numbers)
    write_names(folder / "lemmas.names", [names[number] for number in order.tolist()])
    append_array((folder / "lemmas").with_suffix(_OF_FORMS), id_of_form, np.int32)
    append_array(folder / "lemmas.counts", counts[order], np.int64)


def _lemmas(corpus: Corpus, rules: WordRules) -> list[str]:
    """Return the lemma of each form."""
    forms, language = corpus.forms.names, str(rules.language)
    counts = dict(zip(forms, corpus.forms.counts.tolist(), strict=True))
    # A replaced spelling is still in use, as the lemma of "colours".
    counts |= {old: counts.get(new, 0) for old, new in rules.replacements.items()}
    lemmatiser = Lemmatiser(language, counts)
    return list(map(lemmatiser.lemma, forms, usual_cases(corpus, language)))


def usual_cases(corpus: Corpus, language: str | None) -> list[Case]:
    """Return how each form is written. A capital that opens a sentence says little."""
    counts, cases = corpus.forms.counts, corpus.case_counts()
    usual = np.full(len(counts), Case.LOWER, object)
    is_all_capitals = 2 * cases.upper.sum() > corpus.tokens > _MIN_TOKENS_TO_JUDGE_CASE
    if not is_all_capitals:
        is_capital = 2 * cases.capital > counts
        usual[is_capital & (cases.inner == 0)] = Case.OPENING
        usual[2 * cases.inner_capital > cases.inner] = Case.CAPITAL
        if language not in CAPITALISES_NOUNS:  # there a word in capitals is mostly a heading
            usual[cases.upper >= _ACRONYM_SHARE * counts] = Case.UPPER
    return list(usual.tolist())


def _lemmas_of_version_2(corpus: Corpus, rules: WordRules) -> list[str]:
    """Return the dictionary's lemmas unchecked, which studies of ctxopt 0.3 were trained on."""
    language = str(rules.language)
    is_noun = (2 * corpus.case_counts().capital > corpus.forms.counts) & (
        language in CAPITALISES_NOUNS
    )
    return [
        normalise_in(language, listed_lemma(form.capitalize() if noun else form, language))
        for form, noun in zip(corpus.forms.names, is_noun, strict=True)
    ]
