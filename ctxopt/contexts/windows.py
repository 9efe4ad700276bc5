"""Window contexts, formed on the fly: the window paper's, and BOW and POSIT of the bag paper."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from ctxopt.contexts import _streams
from ctxopt.contexts.stream import Batch, BatchMaker, Stream, keep_chances
from ctxopt.corpus.store import Corpus
from ctxopt.settings import Settings

PART_TOKENS = 2**16


class Window(Settings):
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

    def canonical(self) -> "Window":
        """At size 1 every weighting is the same one."""
        return self.model_copy(update={"weighting": "linear"}) if self.size == 1 else self

    def __str__(self) -> str:
        if self == Window(size=self.size, weighting="flat"):
            return f"bow:{self.size}"
        keys = {"size": self.size} | self.model_dump(exclude_defaults=True)
        return "window:" + ",".join(f"{key}={value}" for key, value in keys.items())


class WindowStream(Stream):
    """A context is a word. `counts` has the words that pass the cut, with 0 for stop words."""

    _slots: NDArray[np.int32] | None = None

    def __init__(self, corpus: Corpus, window: Window, counts: NDArray[np.int64]) -> None:
        self._corpus, self._window, self._counts = corpus, window, counts
        self._bounds = corpus.documents if window.cross == "yes" else corpus.sentences
        self.words = corpus.words.names[: len(counts)]
        self.context_counts = counts
        self.parts = -(-corpus.tokens // PART_TOKENS)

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
        sides = 2 if self._window.position == "symmetric" else 1
        return sides * round(
            sum(
                float(chance) * int(np.maximum(lengths - distance, 0).sum())
                for distance, chance in enumerate(self._window.chances(), 1)
            )
        )

    def sampled(self, sample: float) -> BatchMaker:
        return self._batches(keep_chances(self._counts, sample), self._window.chances())

    def unsampled(self) -> BatchMaker:
        return self._batches(keep_chances(self._counts, 0), np.ones(self._window.size, np.float32))

    def by_context(self) -> Stream:
        position = self._window.position
        mirrored = {"position": {"left": "right", "right": "left"}.get(position, position)}
        return WindowStream(self._corpus, self._window.model_copy(update=mirrored), self._counts)

    def _batches(self, keep: NDArray[np.float32], chances: NDArray[np.float32]) -> BatchMaker:
        position, tokens = self._window.position, self._corpus.words.ids
        left, right = position != "right", position != "left"
        cutter = _streams.WindowCutter(
            tokens, self._bounds, keep, chances, left, right, self._slots
        )
        return lambda part, seed: Batch(
            *cutter.batch(part * PART_TOKENS, min((part + 1) * PART_TOKENS, len(tokens)), seed)
        )


class PositionalStream(WindowStream):
    """A context is a word at a signed offset, and has a count cut of its own."""

    def __init__(
        self, corpus: Corpus, size: int, counts: NDArray[np.int64], min_count: int
    ) -> None:
        super().__init__(corpus, Window(size=size, weighting="flat"), counts)
        self._slots = np.arange(len(counts) * 2 * size, dtype=np.int32).reshape(len(counts), -1)
        seen, batch = np.zeros(self._slots.size, np.int64), self.unsampled()
        for part in range(self.parts):
            np.add.at(seen, batch(part, 0).contexts, 1)
        self._frequent = np.flatnonzero(seen >= min_count)
        self._slots.fill(-1)
        self._slots.flat[self._frequent] = np.arange(len(self._frequent))
        self.context_counts = seen[self._frequent]

    def context_names(self) -> list[str]:
        size = self._window.size
        offsets = [*range(-size, 0), *range(1, size + 1)]
        words, slots = np.divmod(self._frequent, 2 * size)
        return [f"{self.words[w]}_{offsets[s]:+d}" for w, s in zip(words, slots, strict=True)]

    def pair_count(self) -> int:
        return int(self.context_counts.sum())

    def by_context(self) -> Stream:
        return Stream.by_context(self)
