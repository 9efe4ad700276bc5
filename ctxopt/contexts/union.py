"""Several kinds of context in one model: `amod+conj+posit:2`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ctxopt.contexts.bags import Bags
from ctxopt.contexts.context import Context, ContextSize
from ctxopt.contexts.source import ContextSource
from ctxopt.contexts.stream import Batch, BatchMaker, Stream


@dataclass(frozen=True)
class Union:
    """The pairs of all its parts, each of which has contexts of its own. Make one with `of`."""

    parts: tuple[Context, ...]

    @classmethod
    def of(cls, parts: Iterable[Context]) -> Context:
        """Return the union of some contexts with the bags first, or the only one of them."""
        ordered = sorted(set(parts), key=lambda part: (not isinstance(part, Bags), part.text))
        return ordered[0] if len(ordered) == 1 else cls(tuple(ordered))

    @property
    def needs_heads(self) -> bool:
        return any(part.needs_heads for part in self.parts)

    @property
    def supports_cbow(self) -> bool:
        return False

    @property
    def text(self) -> str:
        return "+".join(part.text for part in self.parts)

    def open(self, source: ContextSource) -> Stream:
        return UnionStream([part.open(source) for part in self.parts])

    def size(self, source: ContextSource) -> ContextSize:
        sizes = [part.size(source) for part in self.parts]
        return ContextSize(
            pairs=sum(size.pairs for size in sizes),
            contexts=sum(size.contexts for size in sizes),
            index_bytes=sum(size.index_bytes for size in sizes),
            is_indexed=all(size.is_indexed for size in sizes),
        )


def parts_of(contexts: Context) -> tuple[Context, ...]:
    """Return the parts of a union, or any other contexts alone."""
    return contexts.parts if isinstance(contexts, Union) else (contexts,)


class UnionStream(Stream):
    """The parts of several streams over the same words, merged in corpus order."""

    def __init__(self, streams: Sequence[Stream]) -> None:
        self._streams = streams
        self.words = streams[0].words
        # A window counts its contexts in tokens, and negatives have to be drawn by pairs.
        counts = [
            stream.context_counts * (stream.pair_count() / max(stream.context_counts.sum(), 1))
            for stream in streams
        ]
        self.context_counts = np.concatenate(counts)
        self._first_ids = [0, *accumulate(map(len, counts))]
        places = [
            ((part + 0.5) / stream.parts, number, part)
            for number, stream in enumerate(streams)
            for part in range(stream.parts)
        ]
        self._order = [(number, part) for _, number, part in sorted(places)]
        self.parts = len(self._order)

    def context_names(self) -> list[str]:
        return [name for stream in self._streams for name in stream.context_names()]

    def pair_count(self) -> int:
        return round(float(self.context_counts.sum()))

    def sampled(self, sample: float) -> BatchMaker:
        return self._merged([stream.sampled(sample) for stream in self._streams])

    def unsampled(self) -> BatchMaker:
        return self._merged([stream.unsampled() for stream in self._streams])

    def _merged(self, makers: Sequence[BatchMaker]) -> BatchMaker:
        def batch(part: int, seed: int) -> Batch:
            number, own_part = self._order[part]
            words, starts, contexts = makers[number](own_part, seed)
            return Batch(words, starts, contexts + self._first_ids[number])

        return batch
