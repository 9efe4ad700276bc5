"""What the readers share: their settings, and the sentence that they yield."""

import unicodedata
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ctxopt.settings import Encoding, Settings

LONGEST_SENTENCE = 100_000
UPOS = frozenset(
    {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON"}
    | {"PROPN", "PRT", "PUNCT", "SCONJ", "SYM", "VERB", "X"}
)


class Reading(Settings):
    """How a corpus is read."""

    unit: Literal["form", "lemma", "lemma_pos"] = "form"
    encoding: Encoding = "utf-8"
    skip_damaged: bool = False


class Sentence(NamedTuple):
    """A sentence by columns. Heads count from 1, and 0 is the root or no head."""

    forms: Sequence[str]
    lemmas: Sequence[str]
    tags: Sequence[str]
    heads: Sequence[int]
    labels: Sequence[str]


class Damage(NamedTuple):
    line: int
    reason: str


class NewDocument:
    """Marks that the next sentence opens a document."""


Event = Sentence | Damage | NewDocument


def opens_document(line: str) -> bool:
    return line.startswith("#") and line[1:].lstrip().startswith("newdoc")


def normalise(word: str) -> str:
    """Return a word as vocabularies hold it: lower-cased, composed, with `_` for spaces."""
    return "_".join(unicodedata.normalize("NFC", word.lower()).split()) or "_"
