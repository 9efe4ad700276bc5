"""Lemmas from simplemma's dictionaries, checked against a corpus and against lists of words.

The dictionaries come from Wiktionary, and know nothing of a text. They drop negation, take names
for plurals, and have obsolete spellings such as "develope". A form that is merged with the wrong
word loses its own vector, and one that stays apart loses little. So in doubt a form is kept.
"""

import re
from collections.abc import Mapping
from enum import Enum
from functools import cache

from ctxopt.words import normalise_in

_CODES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs", "fil": "tl"}
# Here a capital marks a noun: "Haus" is its own lemma, and "haus" is a form of "hausen".
CAPITALISES_NOUNS = {"de", "lb"}
# Here the tokeniser leaves `l` and `qu` of "l'eau" and "qu'il".
_ELIDES = {"ca", "fr", "it", "oc"}
_ELIDED = re.compile(r".*([^aeiouàèéìíòóùú']|qu)")
# Numbers such as "1990s", and abbreviations without a vowel, such as "km" and "fs".
_NEVER_INFLECTED = re.compile(r"\D*+\d.*|[b-df-hj-np-tv-xz]+")

# What marks negation in a word, in the languages whose dictionaries drop it.
_PREFIX_NE = r"^ne|(?<=^ne)ne"
_NEGATIONS = {
    "cs": _PREFIX_NE,
    "en": r"n't$|^(can)?not$|^dont$",
    "et": r"^pol[en]",
    "fa": r"^ن",
    "ga": r"^níl",
    "hbs": r"^n[ei]",
    "lt": _PREFIX_NE,
    "lv": rf"{_PREFIX_NE}|^nav$",
    "sk": _PREFIX_NE,
    "sl": r"^n[eio]",
    "tr": r"(?<=..)(m[ae](?![kl])|m[ıiuü]yor|s[ıiuü]z)",  # noqa: RUF001
}

# Common forms to which the English dictionary gives another real word, such as "singe".
_ENGLISH_CORRECTIONS = {
    "calves": "calf",
    "gone": "go",
    "greed": "greed",
    "halves": "half",
    "shelves": "shelf",
    "singing": "sing",
    "thieves": "thief",
    "wives": "wife",
    "worse": "bad",
}
# From the endings of obsolete English lemmas to today's: playe, preferr, determin, fantasie, loave.
_MODERN_ENDINGS = [
    (r"(?<=...)e$", ""),
    (r"(?<=...(.))\1$", ""),
    (r"(?<=....)$", "e"),
    (r"ie$", "y"),
    (r"ve$", "f"),
]
# A lemma that is so many times rarer than one of its forms may be a slip, or another word.
_RARITY = 20
_MIN_NAME_COUNT = 5


class Case(Enum):
    """How a corpus usually writes a form."""

    LOWER = "lower"
    OPENING = "opening"  # with a capital, but it only opens sentences
    CAPITAL = "capital"  # a name, or a German noun
    UPPER = "upper"  # an acronym


def has_dictionary(language: str) -> bool:
    """Return whether simplemma has the lemmas of a language."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return _CODES.get(language, language) in SUPPORTED_LANGUAGES


def listed_lemma(spelling: str, language: str) -> str:
    """Return what the dictionary says of a word, unchecked and in the dictionary's own case."""
    from simplemma import lemmatize

    return lemmatize(spelling, _CODES.get(language, language))


def is_listed(spelling: str, language: str) -> bool:
    """Return whether the dictionary has an entry for a word."""
    from simplemma import is_known

    return is_known(spelling, _CODES.get(language, language))


class Lemmatiser:
    """Gives each normalised form of a corpus its lemma. `counts` are those of the forms."""

    def __init__(self, language: str, counts: Mapping[str, int]) -> None:
        self._language = language
        self._counts = counts
        self._negation = re.compile(_NEGATIONS.get(_CODES.get(language, language), "(?!)"))

    def lemma(self, form: str, case: Case = Case.LOWER) -> str:
        """Return a form's lemma, or the form itself if it has none that can be trusted."""
        proposed = self._proposed(form, case)
        if proposed == form:
            return form
        if len(self._negation.findall(proposed)) < len(self._negation.findall(form)):
            return form
        return self._real_word(proposed, form) or form

    def _proposed(self, form: str, case: Case) -> str:
        language = self._language
        if language in _ELIDES and _ELIDED.fullmatch(form) and is_listed(f"{form}'", language):
            return self._normalised_lemma(f"{form}'")
        is_name = case is Case.CAPITAL and language == "en"  # Edwards is no plural of Edward
        if is_name or case is Case.UPPER or _NEVER_INFLECTED.fullmatch(form):
            return form
        if case is Case.CAPITAL:
            return self._lemma_of_name(form)
        if language == "en" and form in _ENGLISH_CORRECTIONS:
            return _ENGLISH_CORRECTIONS[form]
        if case is Case.OPENING:
            return self._normalised_lemma(form.capitalize())
        lemma = self._normalised_lemma(form)
        return form if self._is_name_in_lower_case(form, lemma) else lemma

    def _lemma_of_name(self, form: str) -> str:
        """Return the lemma if it is a name or a noun too: Praze is Praha, but Gates is no gate."""
        lemma = listed_lemma(form.capitalize(), self._language)
        return normalise_in(self._language, lemma) if lemma[0].isupper() else form

    def _is_name_in_lower_case(self, form: str, lemma: str) -> bool:
        """Return whether a form is like "wales" in a text without capitals, which has no wale."""
        if lemma == form or self._language in CAPITALISES_NOUNS:
            return False
        if self._counts.get(form, 0) < max(_RARITY * self._counts.get(lemma, 0), _MIN_NAME_COUNT):
            return False
        return listed_lemma(form.capitalize(), self._language) == form.capitalize()

    def _real_word(self, lemma: str, form: str) -> str | None:
        """Return a lemma in a spelling that the corpus or the language's word list has."""
        words = word_list(self._language)
        if words is None:
            return lemma if lemma in self._counts or is_listed(lemma, self._language) else None
        if lemma in words:
            return lemma
        endings = _MODERN_ENDINGS if self._language == "en" else []
        spellings = (re.sub(old, new, lemma) for old, new in endings)
        is_in_use = _RARITY * self._counts.get(lemma, 0) > self._counts.get(form, 0)
        return next((each for each in spellings if each in words), lemma if is_in_use else None)

    def _normalised_lemma(self, spelling: str) -> str:
        return normalise_in(self._language, listed_lemma(spelling, self._language))


@cache
def word_list(language: str) -> Mapping[str, int] | None:
    """Return the words of today's language with their counts, if pyspellchecker has them."""
    from spellchecker import SpellChecker

    if language not in SpellChecker.languages():
        return None
    return SpellChecker(language=language).word_frequency.dictionary
