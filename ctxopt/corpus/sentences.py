"""What the readers yield: sentences, reports of damage, and the starts of documents."""

from collections.abc import Sequence
from typing import NamedTuple

MAX_SENTENCE_TOKENS = 100_000


class Sentence(NamedTuple):
    """A sentence by columns. Heads count from 1, and 0 is the root or no head."""

    forms: Sequence[str]
    lemmas: Sequence[str]
    tags: Sequence[str]
    heads: Sequence[int]
    labels: Sequence[str]


class Damage(NamedTuple):
    """Stands for a sentence that cannot be read."""

    line: int
    reason: str


class NewDocument:
    """Marks that the next sentence opens a document."""


Event = Sentence | Damage | NewDocument


def opens_document(line: str) -> bool:
    """Return whether a line is a `# newdoc` comment."""
    return line.startswith("#") and line[1:].lstrip().startswith("newdoc")
