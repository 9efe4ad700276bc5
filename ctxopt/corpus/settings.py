"""The settings of reading a corpus."""

import re
from typing import Literal

from pydantic import ValidationInfo, field_validator

from ctxopt.corpus.type_names import FileTypeName
from ctxopt.settings import Encoding, Settings

Unit = Literal["form", "lemma", "lemma_pos", "stem"]
Division = Literal["files", "lines"]  # what a document of plain text is
LemmaSource = Literal["corpus", "dictionary"]


class Reading(Settings):
    """How a corpus is read. `unit` says what counts as a word."""

    # Of the rules that make words. A study keeps its own: 1 from ctxopt 0.2, and 2 from 0.3.
    version: Literal[1, 2, 3] = 3
    unit: Unit = "form"
    encoding: Encoding = "utf-8"
    skip_damaged: bool = False
    language: str | None = None
    lemmas: LemmaSource | None = None  # by default the corpus's own, if it has any
    tokenise: bool | None = None
    text_column: str | None = None
    format: FileTypeName | None = None  # by default told from each file
    clean: bool = True  # whether raw text is mended: wrapped lines, entities and the like
    keep_repeats: bool = False  # whether a document that repeats another is trained on again
    id_column: str | None = None
    documents: Division | None = None  # see `documents.division_of`

    @property
    def tokenises(self) -> bool:
        """Whether plain text is tokenised, and not just split at spaces."""
        if self.tokenise is None:
            return self.version >= 3 or self.language is not None or self.text_column is not None
        return self.tokenise

    @field_validator("language")
    @classmethod
    def _shortest_code(cls, code: str | None, info: ValidationInfo) -> str | None:
        if code is None:
            return None
        if not (match := re.fullmatch(r"([a-z]{2,3})([-_][a-z0-9]+)*", code.lower())):
            raise ValueError(f"A language is an ISO 639 code such as en, de or fr, not {code!r}.")
        if info.data.get("version", 3) < 3:
            return match[1]
        from langcodes import Language  # which knows that fra and fre are fr

        return Language.get(match[1]).prefer_macrolanguage().language

    @field_validator("text_column", "id_column", mode="before")
    @classmethod
    def _number_as_text(cls, column: object) -> object:
        return str(column) if isinstance(column, int) else column
