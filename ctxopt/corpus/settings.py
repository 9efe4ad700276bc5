"""The settings of reading a corpus."""

from typing import Literal

from ctxopt.settings import Encoding, Settings

Unit = Literal["form", "lemma", "lemma_pos"]
LemmaSource = Literal["corpus", "dictionary"]


class Reading(Settings):
    """How a corpus is read. `unit` says what counts as a word."""

    unit: Unit = "form"
    encoding: Encoding = "utf-8"
    skip_damaged: bool = False
    language: str | None = None
    lemmas: LemmaSource | None = None  # by default the corpus's own, if it has any
