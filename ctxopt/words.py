"""What counts as the same word, in corpora, benchmarks and word lists alike."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

# The universal part-of-speech tags, with CONJ and PRT from their first version.
UPOS = frozenset(
    {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON"}
    | {"PROPN", "PRT", "PUNCT", "SCONJ", "SYM", "VERB", "X"}
)


# Characters that only steer the layout. The joiners U+200C and U+200D belong to words in Persian
# and in Indic scripts, so they are not among them.
_INVISIBLE = [0xAD, 0x200B, 0x2060, 0xFEFF]
_DIRECTION_MARKS = [0x061C, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_PLAIN = {
    **dict.fromkeys(map(chr, _INVISIBLE + _DIRECTION_MARKS), ""),
    **dict.fromkeys("\u2019\u02bc", "'"),
    **{chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
}
# Presentation forms, mathematical letters, and full and half width but for Chinese punctuation.
_LAYOUT_FORMS = re.compile(
    r"[\ufb1d-\ufc5d\ufc64-\ufdf9\ufe80-\ufefc\U0001d400-\U0001d7ff"
    r"\uff03-\uff06\uff0a\uff0b\uff0d\uff0f-\uff19\uff20-\uff5a\uff61-\uffdc]+"
)
# The scripts that are written without spaces, as the inside of a character class.
UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_NEEDLESS_JOINTS = re.compile(rf"(?<=[{UNSPACED}])_|_(?=[{UNSPACED}])")
_MARKS_IN_TERMS = re.compile(r"""[-\u2010\u2011'_/.,:;!?&()"]+""")
DOTLESS_I_LANGUAGES = ("tr", "az")
_STEMMER_CODES: dict[str | None, str] = {"nb": "no", "nn": "no"}
_TERM_SEPARATORS = re.compile(r"[-\u2010\u2011'_]+")


def normalise(word: str) -> str:
    """Return a word as vocabularies hold it: lower-cased, composed, with `_` for spaces."""
    if word.isascii() and word.isalnum():
        return word.lower()
    # Lower-casing turns İ into an i with a second dot.
    composed = unicodedata.normalize("NFC", word.lower().replace("i\u0307", "i"))
    return "_".join(composed.split()) or "_"


def normalise_as_version_1(word: str) -> str:
    """Return a word as `normalise` does, but with the second dot that İ leaves."""
    return "_".join(unicodedata.normalize("NFC", word.lower()).split()) or "_"


def plain_spelling(text: str) -> str:
    """Return text composed, with one kind of apostrophe, no ligatures and nothing invisible."""
    if text.isascii():
        return text
    for character, plain in _PLAIN.items():  # on a long text, quicker than `str.translate`
        text = text.replace(character, plain)
    return unicodedata.normalize("NFC", text)


def plain_layout(text: str) -> str:
    """Return text without tatweel, and with the usual letters and hyphen for those of layout."""
    if text.isascii():
        return text
    text = _LAYOUT_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)
    return text.replace("\N{ARABIC TATWEEL}", "").replace("\u2010", "-").replace("\u2011", "-")


def ready_to_lower(language: str | None, text: str) -> str:
    """Return text in its plain spelling, such that `normalise` follows its language's rules."""
    text = plain_spelling(text)
    if language in DOTLESS_I_LANGUAGES:
        return text.replace("I", "\N{LATIN SMALL LETTER DOTLESS I}")
    return text


def normalise_in(language: str | None, word: str) -> str:
    """Return a word normalised, in its plain spelling and by its language's rules of case."""
    return normalise(ready_to_lower(language, word))


def spellings(word: str) -> Iterator[str]:
    """Yield the names that a word may have in a vocabulary, the most literal first.

    A vocabulary does not say how its corpus was read, so each way of reading gives one. A term
    such as `arc-en-ciel` is also tried as the phrase `arc_en_ciel`.
    """
    yield normalise(word)
    for language in (None, DOTLESS_I_LANGUAGES[0]):
        name = normalise_in(language, word)
        yield name
        yield _TERM_SEPARATORS.sub("_", name)
    name = normalise_in(None, plain_layout(word))
    yield name
    if "_" in (phrase := phrase_name(name)) or not phrase.isascii():
        yield phrase
    yield re.sub(r"_(?=\d)", "-", name)  # IL 6


def phrase_name(term: str) -> str:
    """Return a normalised term with one `_` between its words: `st._louis` is `st_louis`."""
    name = _MARKS_IN_TERMS.sub(lambda m: m[0] if m[0] in (".", ",", "&", "::") else "_", term)
    return without_needless_joints(name.strip("_").rstrip(".")) if "_" in name else name


def without_needless_joints(name: str) -> str:
    """Return a phrase without `_` beside a script that has no spaces, as its readers write it."""
    return name if name.isascii() else _NEEDLESS_JOINTS.sub("", name)


def term_words(name: str) -> list[str]:
    """Return the words of a normalised term, which `_`, hyphens or apostrophes part."""
    return [word for word in _TERM_SEPARATORS.split(name) if word]


def stems(words: Sequence[str], language: str | None) -> list[str]:
    """Return the Snowball stems of normalised words, or the words if the language has none."""
    from Stemmer import Stemmer

    try:  # anew each time, since threads cannot share one
        stemmer = Stemmer(_STEMMER_CODES.get(language, language or ""), 0)
    except KeyError:
        return list(words)
    return list(stemmer.stemWords(words))


def is_punctuation(word: str) -> bool:
    """Return whether a word consists of punctuation and symbols alone."""
    return all(unicodedata.category(character)[0] in "PS" for character in word)
