"""Window contexts that keep their offset, the bag paper's POSIT: `posit:2`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctxopt.contexts.context import ContextSize
from ctxopt.contexts.source import ContextSource
from ctxopt.contexts.stream import Stream, keep_chances
from ctxopt.contexts.windows import (
    WindowShape,
    WindowStream,
    parse_flat_window,
    window_batches,
    window_parts,
)
from ctxopt.corpus.store import Corpus


@dataclass(frozen=True)
class Positional:
    """The contexts of a flat window, each a word with its signed offset, such as `stars_+1`."""

    needs_heads: ClassVar[bool] = False
    supports_cbow: ClassVar[bool] = False

    window_size: int

    @property
    def text(self) -> str:
        return f"posit:{self.window_size}"

    @property
    def shape(self) -> WindowShape:
        """The flat window that these contexts come from."""
        return WindowShape(size=self.window_size, weighting="flat")

    def open(self, source: ContextSource) -> Stream:
        counts = source.word_counts()
        return PositionalStream(source.corpus, self.shape, counts, source.min_count)

    def size(self, source: ContextSource) -> ContextSize:
        offsets = 2 * self.window_size
        return ContextSize(offsets * source.corpus.tokens, offsets * len(source.words))


def parse_positional(argument: str, place: str) -> Positional:
    """Parse the L of `posit:L`."""
    return Positional(parse_flat_window(argument, place).shape.size)


class PositionalStream(WindowStream):
    """The pairs of positional contexts, which have a minimum count of their own."""

    def __init__(
        self, corpus: Corpus, shape: WindowShape, counts: NDArray[np.int64], min_count: int
    ) -> None:
        super().__init__(corpus, shape, counts)
        keep = keep_chances(counts, 0)
        self._numbering = number_contexts(corpus, shape, keep, len(counts), min_count)
        self._slots = self._numbering.slots
        self.context_counts = self._numbering.counts

    def context_names(self) -> list[str]:
        return self._numbering.names(self.words)

    def pair_count(self) -> int:
        return int(self.context_counts.sum())

    def by_context(self) -> Stream:
        return Stream.by_context(self)


class ContextNumbering(NamedTuple):
    """The ids of the positional contexts that reach min_count."""

    slots: NDArray[np.int32]  # by word and offset, a context's id or -1
    counts: NDArray[np.int64]  # by id

    def names(self, words: Sequence[str]) -> list[str]:
        """Return each id's name, such as `stars_+1`."""
        size = self.slots.shape[1] // 2
        offsets = [*range(-size, 0), *range(1, size + 1)]
        return [
            f"{words[row]}_{offsets[column]:+d}" for row, column in np.argwhere(self.slots >= 0)
        ]


def number_contexts(
    corpus: Corpus, shape: WindowShape, keep: NDArray[np.float32], words: int, min_count: int
) -> ContextNumbering:
    """Count the first `words` words at each offset, in windows over the tokens that `keep` has."""
    offsets = 2 * shape.size
    slots = np.full((len(keep), offsets), -1, np.int32)
    slots[:words] = np.arange(words * offsets).reshape(words, offsets)
    batch = window_batches(corpus, shape, keep, shape.chances(), slots)
    seen = np.zeros(words * offsets, np.int64)
    for part in range(window_parts(corpus)):
        np.add.at(seen, batch(part, 0).contexts, 1)
    frequent = np.flatnonzero(seen >= min_count)
    slots.fill(-1)
    slots.flat[frequent] = np.arange(len(frequent))
    return ContextNumbering(slots, seen[frequent])
