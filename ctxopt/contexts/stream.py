"""What every definition of context hands to the trainer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctxopt.errors import CtxoptError


class Batch(NamedTuple):
    """Pairs in rows: row i pairs words[i] with each of contexts[starts[i]:starts[i + 1]]."""

    words: NDArray[np.int32]
    starts: NDArray[np.int32]
    contexts: NDArray[np.int32]


BatchMaker = Callable[[int, int], Batch]
"""From the number of a part and the seed of an epoch to that part's batch. Thread-safe."""


class Stream(ABC):
    """The pairs of one configuration, in corpus order, cut into parts of similar size."""

    words: Sequence[str]
    context_counts: NDArray[Any]  # what negatives are drawn by
    parts: int

    @abstractmethod
    def context_names(self) -> Sequence[str]:
        """Return the name of each context id."""

    @abstractmethod
    def pair_count(self) -> int:
        """Return the expected pairs of one epoch, after min_count and before subsampling."""

    @abstractmethod
    def sampled(self, sample: float) -> BatchMaker:
        """Return the batches of training, subsampled with the threshold `sample`."""

    @abstractmethod
    def unsampled(self) -> BatchMaker:
        """Return batches that hold every pair that the configuration can yield."""

    def by_context(self) -> "Stream":
        """Return the same pairs with each row a context and its words, as CBOW needs them."""
        raise CtxoptError("The model cbow needs contexts that are words: use window: or bow:.")

    def named_pairs(self) -> Iterator[tuple[str, str]]:
        """Yield every pair as a word and the name of a context."""
        batch, names = self.unsampled(), self.context_names()
        for part in range(self.parts):
            words, starts, contexts = batch(part, 0)
            word_of_pair = np.repeat(words, np.diff(starts))
            for word, context in zip(word_of_pair.tolist(), contexts.tolist(), strict=True):
                yield self.words[word], names[context]


def keep_chances(counts: NDArray[Any], sample: float, total: int = 0) -> NDArray[np.float32]:
    """Return word2vec's chance to keep an item of share f: sqrt(t / f) + t / f, at most 1.

    The shares are of `total`, or else of the sum of the counts.
    """
    if not sample:
        return (counts > 0).astype(np.float32)
    threshold = sample * (total or counts.sum())
    ratio = np.divide(threshold, counts, out=np.zeros(len(counts)), where=counts > 0)
    chances: NDArray[np.float32] = np.minimum(np.sqrt(ratio) + ratio, 1).astype(np.float32)
    return chances
