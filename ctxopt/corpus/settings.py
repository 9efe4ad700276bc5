"""The settings of reading a corpus."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import ValidationInfo, field_validator, model_validator

from ctxopt.corpus import listed_words
from ctxopt.corpus.type_names import FileTypeName
from ctxopt.embedder.word_rules import WordRules
from ctxopt.settings import Encoding, Settings

Unit = Literal["form", "lemma", "lemma_pos", "stem"]
Division = Literal["files", "lines"]  # what a document of plain text is
LemmaSource = Literal["corpus", "dictionary"]

_LIST_READERS = {
    "protect": listed_words.single_words,
    "keep_case": listed_words.single_words,
    "spellings": listed_words.replacements,
    "phrases": listed_words.terms,
}
LIST_KEYS = tuple(_LIST_READERS)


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
    # Each of these lists may be given as a file's path, and then holds the file's entries.
    protect: tuple[str, ...] = ()
    keep_case: tuple[str, ...] = ()
    spellings: tuple[str, ...] = ()
    phrases: tuple[str, ...] | None = None  # if empty, not even a glossary's terms are joined
    find_phrases: bool = False

    @property
    def tokenises(self) -> bool:
        """Whether plain text is tokenised, and not just split at spaces."""
        if self.tokenise is None:
            return self.version >= 3 or self.language is not None or self.text_column is not None
        return self.tokenise

    def word_rules(self, *, tokenised: bool) -> WordRules:
        """Return how words are made, in a corpus that is tokenised or that has its own tokens."""
        sides = (rule.partition(listed_words.ARROW) for rule in self.spellings)
        spellings = tuple((old, new) for old, _, new in sides)
        whole_tokens = tokenised and self.version >= 3
        return WordRules(self.language, whole_tokens, self.protect, self.keep_case, spellings)

    @model_validator(mode="before")
    @classmethod
    def _phrases_by_name(cls, given: Any) -> Any:
        name = given.get("phrases") if isinstance(given, Mapping) else None
        if name == "auto":
            return {**given, "phrases": None, "find_phrases": True}
        return {**given, "phrases": ()} if name == "none" else given

    @field_validator(*LIST_KEYS, mode="before")
    @classmethod
    def _read_list(cls, given: object, info: ValidationInfo) -> object:
        read = _LIST_READERS[str(info.field_name)]
        return None if given is None else read(given, info.data.get("encoding", "utf-8"))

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
