"""Window contexts that keep their offset, the bag paper's POSIT: `posit:2`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from ctxopt.contexts.context import ContextSize
from ctxopt.contexts.source import ContextSource
from ctxopt.contexts.stream import Stream
from ctxopt.contexts.windows import WindowShape, WindowStream, parse_flat_window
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
    """The pairs of positional contexts, which have a count cut of their own."""

    def __init__(
        self, corpus: Corpus, shape: WindowShape, counts: NDArray[np.int64], min_count: int
    ) -> None:
        super().__init__(corpus, shape, counts)
        self._slots = np.arange(len(counts) * 2 * shape.size, dtype=np.int32)
        self._slots = self._slots.reshape(len(counts), -1)
        seen, batch = np.zeros(self._slots.size, np.int64), self.unsampled()
        for part in range(self.parts):
            np.add.at(seen, batch(part, 0).contexts, 1)
        self._frequent = np.flatnonzero(seen >= min_count)
        self._slots.fill(-1)
        self._slots.flat[self._frequent] = np.arange(len(self._frequent))
        self.context_counts = seen[self._frequent]

    def context_names(self) -> list[str]:
        return positional_names(self.words, self._frequent, self._shape.size)

    def pair_count(self) -> int:
        return int(self.context_counts.sum())

    def by_context(self) -> Stream:
        return Stream.by_context(self)


def positional_names(words: Sequence[str], slots: NDArray[np.int64], size: int) -> list[str]:
    """Return names such as `stars_+1`. A slot counts through each word's offsets in turn."""
    offsets = [*range(-size, 0), *range(1, size + 1)]
    rows, columns = np.divmod(slots, len(offsets))
    return [f"{words[row]}_{offsets[column]:+d}" for row, column in zip(rows, columns, strict=True)]
