"""Window contexts that keep their offset, the bag paper's POSIT: `posit:2`."""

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

    def open(self, source: ContextSource) -> Stream:
        counts = source.word_counts()
        return PositionalStream(source.corpus, self.window_size, counts, source.min_count)

    def size(self, source: ContextSource) -> ContextSize:
        offsets = 2 * self.window_size
        return ContextSize(offsets * source.corpus.tokens, offsets * len(source.words))


def parse_positional(argument: str, place: str) -> Positional:
    """Parse the L of `posit:L`."""
    return Positional(parse_flat_window(argument, place).shape.size)


class PositionalStream(WindowStream):
    """The pairs of positional contexts, which have a count cut of their own."""

    def __init__(
        self, corpus: Corpus, size: int, counts: NDArray[np.int64], min_count: int
    ) -> None:
        super().__init__(corpus, WindowShape(size=size, weighting="flat"), counts)
        self._slots = np.arange(len(counts) * 2 * size, dtype=np.int32).reshape(len(counts), -1)
        seen, batch = np.zeros(self._slots.size, np.int64), self.unsampled()
        for part in range(self.parts):
            np.add.at(seen, batch(part, 0).contexts, 1)
        self._frequent = np.flatnonzero(seen >= min_count)
        self._slots.fill(-1)
        self._slots.flat[self._frequent] = np.arange(len(self._frequent))
        self.context_counts = seen[self._frequent]

    def context_names(self) -> list[str]:
        size = self._shape.size
        offsets = [*range(-size, 0), *range(1, size + 1)]
        words, slots = np.divmod(self._frequent, 2 * size)
        return [f"{self.words[w]}_{offsets[s]:+d}" for w, s in zip(words, slots, strict=True)]

    def pair_count(self) -> int:
        return int(self.context_counts.sum())

    def by_context(self) -> Stream:
        return Stream.by_context(self)
