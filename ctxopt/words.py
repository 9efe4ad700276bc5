"""What counts as the same word, in corpora, benchmarks and word lists alike."""

import unicodedata

# The universal part-of-speech tags, with CONJ and PRT from their first version.
UPOS = frozenset(
    {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON"}
    | {"PROPN", "PRT", "PUNCT", "SCONJ", "SYM", "VERB", "X"}
)


def normalise(word: str) -> str:
    """Return a word as vocabularies hold it: lower-cased, composed, with `_` for spaces."""
    composed = unicodedata.normalize("NFC", word.lower())
    return "_".join(composed.split()) or "_"


def is_punctuation(word: str) -> bool:
    """Return whether a word consists of punctuation and symbols alone."""
    return all(unicodedata.category(character)[0] in "PS" for character in word)
