"""The settings that the text of a context leaves open."""

import re
from collections.abc import Sequence

from pydantic import field_validator

from ctxopt.contexts.schemes import BAG_ALIASES, BAGS, MAX_BAGS, SchemeName
from ctxopt.settings import Settings

# This list cannot grow, since a stored study may have a bag of any other name.
_RESERVED_NAMES = ("deps-all", "sp", *BAG_ALIASES)


class ContextSettings(Settings):
    """The `contexts` section of a study file. A word list is a name, a file, or the list itself."""

    scheme: SchemeName | None = None
    bags: dict[str, list[str]] | None = None
    stop_words: str | tuple[str, ...] | None = None  # by default those of the corpus's language
    patterns: str | tuple[str, ...] = "en"

    @field_validator("bags")
    @classmethod
    def _check_table(cls, table: dict[str, list[str]] | None) -> dict[str, list[str]] | None:
        names = list(table or ())
        if len(names) > MAX_BAGS:
            raise ValueError(f"A table is limited to {MAX_BAGS} bags, and this has {len(names)}.")
        for name in names:
            taken = name in _RESERVED_NAMES or (name == "conj" and "conjlr" in names)
            if taken or not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,63}", name):
                raise ValueError(
                    f"{name!r} cannot name a bag. Use letters, digits, _ and -, "
                    f"and none of {', '.join(_RESERVED_NAMES)}."
                )
        return table

    @property
    def bag_names(self) -> Sequence[str]:
        """The bags of the user's own table, or else those of the bag paper."""
        return list(self.bags) if self.bags else BAGS
