"""What every kind of context offers."""

from typing import NamedTuple, Protocol

from ctxopt.contexts.source import ContextSource
from ctxopt.contexts.stream import Stream


class ContextSize(NamedTuple):
    """How large a training on some contexts is, roughly."""

    pairs: int  # in one epoch; 0 only if there are surely none
    contexts: int  # the rows of the context matrix
    index_bytes: int = 0  # of the index of pairs that a training maps, if it has one
    is_indexed: bool = True  # False if opening the contexts may have to build that index


class Context(Protocol):
    """A definition of what words are paired with. It is frozen, and equal if its text is."""

    @property
    def needs_heads(self) -> bool:
        """Whether the corpus must be parsed."""

    @property
    def supports_cbow(self) -> bool:
        """Whether each context is a plain word."""

    @property
    def text(self) -> str:
        """The canonical text, which `parse_context` turns into an equal object."""

    def open(self, source: ContextSource) -> Stream:
        """Return the pairs that these contexts give in a corpus."""

    def size(self, source: ContextSource) -> ContextSize:
        """Estimate the size of a training, for a study's plan."""
