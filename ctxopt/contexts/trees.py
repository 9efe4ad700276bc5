"""The dependency trees of a span of a corpus, as arrays, and their prepositional phrases."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctxopt.contexts.schemes import base_label
from ctxopt.corpus.store import Corpus

Positions = NDArray[np.int64]


class Trees:
    """The dependency trees of a span, as they are stored. A root is its own head."""

    def __init__(self, corpus: Corpus, span: slice) -> None:
        distances = corpus.read_heads(span)
        self.heads = np.arange(len(distances), dtype=np.int32) + distances
        self.has_head = distances != 0
        self.labels = corpus.labels.read(span).astype(np.int32)
        self.label_names = corpus.labels.names

    def find(self, base_labels: Collection[str]) -> Positions:
        """Return the tokens that have a head and one of these labels, with any subtype."""
        wanted = np.array([base_label(name) in base_labels for name in self.label_names])
        return np.flatnonzero(wanted.take(self.labels) & self.has_head)

    def have_label(self, tokens: Positions, label: str) -> NDArray[np.bool_]:
        """Return whether each token has exactly this label."""
        wanted = np.array([name == label for name in self.label_names])
        return wanted.take(self.labels[tokens])

    def head_among(self, tokens: Positions, candidates: Positions) -> NDArray[np.bool_]:
        """Return whether each token's head is one of the candidates."""
        is_candidate = np.zeros(len(self.heads), bool)
        is_candidate[candidates] = True
        return is_candidate.take(self.heads[tokens])

    def heads_of(self, tokens: Positions) -> Positions:
        """Return each token's head."""
        return self.heads[tokens].astype(np.int64)

    def lift(self, tokens: Positions, through: Positions) -> None:
        """Hang each token on its head's head, for as long as its head is one of `through`."""
        while len(tokens := tokens[self.head_among(tokens, through)]):
            self.heads[tokens] = self.heads[self.heads[tokens]]


class Phrases(NamedTuple):
    """The prepositional phrases of a span. The first three arrays have an entry for each."""

    governors: Positions
    prepositions: Positions
    objects: Positions
    fixed: Positions  # the words that form one expression with their head
