"""Every dependency arc under its own label, the bag paper's DEPS-All: `deps-all`."""

from dataclasses import dataclass
from typing import ClassVar

from ctxopt.contexts.arc_pairs import arc_table
from ctxopt.contexts.context import ContextSize
from ctxopt.contexts.pair_table import PAIR_BYTES
from ctxopt.contexts.source import ContextSource
from ctxopt.contexts.stream import Stream

# Measured on 30M tokens of English Wikipedia.
_PAIRS_PER_TOKEN = 1.5
_CONTEXTS_PER_WORD = 6


@dataclass(frozen=True)
class AllArcs:
    """The contexts of every arc, whether or not it is in a bag."""

    needs_heads: ClassVar[bool] = True
    supports_cbow: ClassVar[bool] = False

    @property
    def text(self) -> str:
        return "deps-all"

    def open(self, source: ContextSource) -> Stream:
        return arc_table(source, bagged=False).stream()

    def size(self, source: ContextSource) -> ContextSize:
        """Estimate the size from the corpus's, and leave building the index to a worker."""
        pairs = round(_PAIRS_PER_TOKEN * source.corpus.tokens)
        contexts = _CONTEXTS_PER_WORD * len(source.words)
        return ContextSize(pairs, contexts, PAIR_BYTES * pairs, is_indexed=False)
