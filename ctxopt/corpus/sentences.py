"""What the readers give: sentences, reports of damage, and the starts of documents."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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


class Scan(NamedTuple):
    """The sentences that a compiled reader accepted from the start of a text.

    A string is a row with its start and its end in the text. An empty one stands for `_`.
    """

    forms: NDArray[np.int32]
    lemmas: NDArray[np.int32]
    tags: NDArray[np.int32]
    labels: NDArray[np.int32]
    heads: NDArray[np.int32]  # the distance from each token to its head, 0 for none
    sentences: NDArray[np.int64]  # the token at which each starts
    documents: NDArray[np.int64]
    bytes_read: int


def opens_document(line: str) -> bool:
    """Return whether a line is a `# newdoc` comment."""
    return line.startswith("#") and line[1:].lstrip().startswith("newdoc")
