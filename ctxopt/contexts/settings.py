"""The settings that the text of a context leaves open."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import Field, field_validator, model_validator

from ctxopt.contexts.schemes import BAG_ALIASES, BAGS, MAX_BAGS, SchemeName
from ctxopt.settings import Settings
from ctxopt.user_code.references import FunctionReference

# This list cannot grow, since a stored study may have a bag of any other name.
_RESERVED_NAMES = ("deps-all", "sp", *BAG_ALIASES)
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")


class Extractor(Settings):
    """A user's function from a sentence to pairs. The function or its reference stands for one."""

    function: FunctionReference
    sha256: str | None = None  # of its file, or a given function's digest, which a study stores

    @model_validator(mode="before")
    @classmethod
    def _from_reference(cls, given: Any) -> Any:
        return {"function": given} if isinstance(given, str) or callable(given) else given


class ContextSettings(Settings):
    """The `contexts` section of a study file. A word list is a name, a file, or the list itself."""

    scheme: SchemeName | None = None
    bags: dict[str, list[str]] | None = None
    stop_words: str | tuple[str, ...] | None = None  # by default those of the corpus's language
    patterns: str | tuple[str, ...] = "en"
    extractors: dict[str, Extractor] = Field(default={}, max_length=MAX_BAGS)

    @field_validator("extractors")
    @classmethod
    def _check_extractors(cls, extractors: dict[str, Extractor]) -> dict[str, Extractor]:
        for name in extractors:
            if not _NAME.fullmatch(name):
                raise ValueError(
                    f"{name!r} cannot name an extractor. Use letters, digits, _ and -."
                )
        return extractors

    @field_validator("bags")
    @classmethod
    def _check_table(cls, table: dict[str, list[str]] | None) -> dict[str, list[str]] | None:
        names = list(table or ())
        if len(names) > MAX_BAGS:
            raise ValueError(f"A table is limited to {MAX_BAGS} bags, and this has {len(names)}.")
        for name in names:
            taken = name in _RESERVED_NAMES or (name == "conj" and "conjlr" in names)
            if taken or not _NAME.fullmatch(name):
                raise ValueError(
                    f"{name!r} cannot name a bag. Use letters, digits, _ and -, "
                    f"and none of {', '.join(_RESERVED_NAMES)}."
                )
        return table

    def notes_of_unused(self, texts: Iterable[str]) -> list[str]:
        """Return a note for each of the user's settings that no text of a configuration uses."""
        terms = set(re.findall(r"[\w:-]+(?:=remove)?", " ".join(texts)))
        needed = {f"extractors.{name}": f"custom:{name}" for name in self.extractors}
        needed |= {"stop_words": "stop=remove"} if self.stop_words else {}
        needed |= {"patterns": "sp"} if "patterns" in self.model_fields_set else {}
        return [
            f"contexts.{key} changes nothing here, since no model is trained with {term}."
            for key, term in needed.items()
            if not any(each == term or each.endswith(f":{term}") for each in terms)
        ]

    @property
    def bag_names(self) -> Sequence[str]:
        """The bags of the user's own table, or else those of the bag paper."""
        return list(self.bags) if self.bags else BAGS
