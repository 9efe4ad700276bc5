"""Window contexts, formed on the fly: `window:size=5,position=left`, and the flat `bow:2`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from ctxopt.contexts import _streams
from ctxopt.contexts.context import ContextSize
from ctxopt.contexts.source import ContextSource
from ctxopt.contexts.stream import Batch, BatchMaker, Stream, keep_chances
from ctxopt.corpus.store import Corpus
from ctxopt.errors import CtxoptError
from ctxopt.settings import Settings

PART_TOKENS = 2**16


class WindowShape(Settings):
    """The parameters of a window, from Table 1 of the window paper."""

    size: int = Field(default=5, ge=1, le=100)
    weighting: Literal["linear", "sqrt", "harmonic", "flat"] = "linear"
    position: Literal["symmetric", "left", "right"] = "symmetric"
    cross: Literal["no", "yes"] = "no"
    stop: Literal["keep", "remove"] = "keep"

    def chances(self) -> NDArray[np.float32]:
        """Return the chance that a neighbour is used, at the distances 1 to `size`."""
        size, distance = self.size, np.arange(1.0, self.size + 1)
        formulas = {
            "linear": (size - distance + 1) / size,
            "sqrt": (size - np.sqrt(distance) + 1) / size,
            "harmonic": 1 / distance,
            "flat": np.ones(size),
        }
        return np.asarray(formulas[self.weighting], np.float32)


@dataclass(frozen=True)
class Window:
    """The contexts of a window: the words near a token. Make one with `of`."""

    needs_heads: ClassVar[bool] = False
    supports_cbow: ClassVar[bool] = True

    shape: WindowShape

    @classmethod
    def of(cls, shape: WindowShape) -> "Window":
        """Return the window of this shape. At size 1, every weighting gives the same one."""
        if shape.size == 1:
            shape = shape.model_copy(update={"weighting": "linear"})
        return cls(shape)

    @property
    def text(self) -> str:
        shape = self.shape
        if shape == WindowShape(size=shape.size, weighting="flat"):
            return f"bow:{shape.size}"
        keys = {"size": shape.size} | shape.model_dump(exclude_defaults=True)
        return "window:" + ",".join(f"{key}={value}" for key, value in keys.items())

    def open(self, source: ContextSource) -> Stream:
        return WindowStream(source.corpus, self.shape, self._word_counts(source))

    def size(self, source: ContextSource) -> ContextSize:
        sides = 2 if self.shape.position == "symmetric" else 1
        neighbours = sides * float(self.shape.chances().sum())
        tokens = int(self._word_counts(source).sum())
        return ContextSize(round(neighbours * tokens), len(source.words))

    def _word_counts(self, source: ContextSource) -> NDArray[np.int64]:
        return source.word_counts(without_stop_words=self.shape.stop == "remove")


def parse_window(argument: str, place: str) -> Window:
    """Parse the KEY=VALUE,... of `window:`."""
    items = [item.partition("=") for item in argument.split(",") if item.strip()]
    keys = {key.strip(): value.strip() for key, _, value in items}
    if len(keys) < len(items):
        raise CtxoptError(f"A key stands twice in {place}.")
    return Window.of(WindowShape.parse(keys, place))


def parse_flat_window(argument: str, place: str) -> Window:
    """Parse the L of `bow:L`."""
    return Window.of(WindowShape.parse({"size": argument, "weighting": "flat"}, place))


class WindowStream(Stream):
    """The pairs of a window. `counts` has the words that reach min_count, with 0 for stop words."""

    _slots: NDArray[np.int32] | None = None  # positional contexts' ids, by word and offset

    def __init__(self, corpus: Corpus, shape: WindowShape, counts: NDArray[np.int64]) -> None:
        self._corpus, self._shape, self._counts = corpus, shape, counts
        self._bounds = window_bounds(corpus, shape)
        self.words = corpus.words.names[: len(counts)]
        self.context_counts = counts
        self.parts = window_parts(corpus)

    def context_names(self) -> Sequence[str]:
        return self.words

    def pair_count(self) -> int:
        # A stretch of n tokens has n - d couples at distance d.
        lengths = np.zeros(len(self._bounds) - 1, np.int64)
        usable = np.append(self._counts > 0, False)
        for span in self._corpus.spans():
            kept = np.flatnonzero(usable.take(self._corpus.words.ids[span], mode="clip"))
            first, end = np.searchsorted(self._bounds, [span.start + 1, span.stop])
            edges = np.searchsorted(kept, self._bounds[first - 1 : end + 1] - span.start)
            lengths[first - 1 : end] += np.diff(edges)
        sides = 2 if self._shape.position == "symmetric" else 1
        expected = 0.0
        for distance, chance in enumerate(self._shape.chances(), 1):
            couples = int(np.maximum(lengths - distance, 0).sum())
            expected += float(chance) * couples
        return sides * round(expected)

    def sampled(self, sample: float) -> BatchMaker:
        return self._batches(keep_chances(self._counts, sample), self._shape.chances())

    def unsampled(self) -> BatchMaker:
        return self._batches(keep_chances(self._counts, 0), np.ones(self._shape.size, np.float32))

    def by_context(self) -> Stream:
        opposite = {"left": "right", "right": "left", "symmetric": "symmetric"}
        mirrored = self._shape.model_copy(update={"position": opposite[self._shape.position]})
        return WindowStream(self._corpus, mirrored, self._counts)

    def _batches(self, keep: NDArray[np.float32], chances: NDArray[np.float32]) -> BatchMaker:
        return window_batches(self._corpus, self._shape, keep, chances, self._slots)


def window_parts(corpus: Corpus) -> int:
    """Return the number of parts in which a corpus's windows are formed."""
    return math.ceil(corpus.tokens / PART_TOKENS)


def window_batches(
    corpus: Corpus,
    shape: WindowShape,
    keep: NDArray[np.float32],
    chances: NDArray[np.float32],
    slots: NDArray[np.int32] | None,
) -> BatchMaker:
    """Return the windows of each part. `WindowCutter` explains the last three arguments."""
    left, right = shape.position != "right", shape.position != "left"
    bounds = window_bounds(corpus, shape)
    cutter = _streams.WindowCutter(corpus.words.ids, bounds, keep, chances, left, right, slots)

    def batch(part: int, seed: int) -> Batch:
        first = part * PART_TOKENS
        return Batch(*cutter.batch(first, min(first + PART_TOKENS, corpus.tokens), seed))

    return batch


def window_bounds(corpus: Corpus, shape: WindowShape) -> NDArray[np.int64]:
    """Return the positions that no window crosses."""
    return corpus.documents if shape.cross == "yes" else corpus.sentences
