"""The settings of reading a corpus."""

import re
from typing import Literal

from pydantic import field_validator

from ctxopt.settings import Encoding, Settings

Unit = Literal["form", "lemma", "lemma_pos"]
LemmaSource = Literal["corpus", "dictionary"]
FileTypeName = Literal[
    "text", "csv", "jsonl", "parquet", "wikiextractor", "vertical",
    "conll", "conllu-plus", "conll-2009", "conll-wide", "conll-spaced",
]  # fmt: skip


class Reading(Settings):
    """How a corpus is read. `unit` says what counts as a word."""

    unit: Unit = "form"
    encoding: Encoding = "utf-8"
    skip_damaged: bool = False
    language: str | None = None
    lemmas: LemmaSource | None = None  # by default the corpus's own, if it has any
    tokenise: bool | None = None
    text_column: str | None = None
    format: FileTypeName | None = None  # by default told from each file
    version: Literal[1, 2] = 2  # of the rules. Studies that ctxopt 0.2 created have 1.

    @property
    def tokenises(self) -> bool:
        """Whether plain text is tokenised, and not just split at spaces."""
        if self.tokenise is None:
            return self.language is not None or self.text_column is not None
        return self.tokenise

    @field_validator("language")
    @classmethod
    def _language_without_region(cls, code: str | None) -> str | None:
        if code is None:
            return None
        if not (match := re.fullmatch(r"([a-z]{2,3})([-_][a-z0-9]+)*", code.lower())):
            raise ValueError(f"A language is an ISO 639 code such as en, de or fr, not {code!r}.")
        return match[1]

    @field_validator("text_column", mode="before")
    @classmethod
    def _number_as_text(cls, column: object) -> object:
        return str(column) if isinstance(column, int) else column
