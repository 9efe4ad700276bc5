"""An encoded corpus: memory-mapped columns with one entry a token, shared by all trials."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctxopt.corpus.cache import cache_key, cached, map_array, read_names
from ctxopt.corpus.chunks import first_chunk_has_heads
from ctxopt.corpus.reading import Reading
from ctxopt.errors import CtxoptError
from ctxopt.files import StrPath, find_files, fingerprint

COLUMN_TYPES: dict[str, type[np.integer[Any]]] = {
    "words": np.int32,
    "forms": np.int32,
    "tags": np.uint16,
    "labels": np.uint16,
}
SPAN_TOKENS = 2**20

Report = Callable[[str, float], None]
"""Takes a line on the work in hand, and the share of it that is done."""


def silent(message: str, share: float) -> None:
    """The Report that shows nothing."""


def no_heads(name: str) -> CtxoptError:
    return CtxoptError(
        f"{name} has no dependency heads, and dependency contexts need them. "
        "Parse it with `ctxopt corpus parse`, or use windows."
    )


@dataclass(frozen=True)
class Column:
    """A string for each token. Ids run from the most frequent name down."""

    path: Path

    @cached_property
    def ids(self) -> NDArray[Any]:
        return map_array(self.path, COLUMN_TYPES[self.path.name])

    @cached_property
    def names(self) -> list[str]:
        return read_names(self.path.with_suffix(".names"))

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        return map_array(self.path.with_suffix(".counts"), np.int64)

    def frequent(self, min_count: int) -> int:
        """Return how many names pass the count cut: they are the first ones."""
        return int(np.count_nonzero(self.counts >= min_count))

    def where(self, test: Callable[[str], bool]) -> NDArray[np.bool_]:
        """Return, by id, whether the name passes the test."""
        return np.array([test(name) for name in self.names], bool)


class Corpus:
    def __init__(self, folder: Path, name: str, reading: Reading) -> None:
        facts = json.loads((folder / "facts.json").read_bytes())
        self.key = folder.name
        self.name = name
        self.unit = reading.unit
        self.skipped: int = facts["skipped"]
        self.has_heads: bool = facts["has_heads"]
        self.words = Column(folder / "words")
        self.forms = self.words if self.unit == "form" else Column(folder / "forms")
        self.tags = Column(folder / "tags")
        self.labels = Column(folder / "labels")
        self.heads = map_array(folder / "heads", np.int32)  # as distances; 0 for none
        self.tokens = len(self.heads)
        # Where each starts, and then the number of tokens.
        self.sentences = map_array(folder / "sentences", np.int64)
        self.documents = map_array(folder / "documents", np.int64)

    def spans(self) -> Iterator[slice]:
        """Yield stretches of whole sentences that are small enough to compute on."""
        cuts = np.searchsorted(self.sentences, np.arange(0, self.tokens, SPAN_TOKENS))
        edges = np.unique([*self.sentences[cuts], self.tokens]).tolist()
        return map(slice, edges, edges[1:])

    def untagged(self, word: str) -> str:
        return word.rpartition("_")[0] if self.unit == "lemma_pos" else word

    def usual_tags(self, words: int) -> list[str]:
        """Return the most frequent tag of each of the first words."""
        tags = min(len(self.tags.names), 64)
        counts = np.zeros(words * tags, np.int64)
        for span in self.spans():
            word, tag = self.words.ids[span].astype(np.int64), self.tags.ids[span]
            np.add.at(counts, (word * tags + tag)[(word < words) & (tag < tags)], 1)
        return [self.tags.names[tag] for tag in counts.reshape(words, tags).argmax(axis=1)]


@dataclass(frozen=True)
class CorpusFiles:
    files: list[Path]
    fingerprints: list[str]
    name: str

    @classmethod
    def find(cls, paths: Sequence[StrPath]) -> "CorpusFiles":
        files = find_files(paths)
        return cls(files, [fingerprint(file) for file in files], ", ".join(map(str, paths)))

    def encode(
        self, reading: Reading, report: Report = silent, *, needs_heads: bool = False
    ) -> Corpus:
        """Open the store of these files, encoding them if the cache does not hold it.

        With `needs_heads`, a corpus whose first sentences have none is refused before that work.
        """

        def build(folder: Path) -> None:
            from ctxopt.corpus.encoding import write_store  # joblib is slow to import

            if needs_heads and not first_chunk_has_heads(self.files, reading):
                raise no_heads(self.name)
            write_store(self.files, reading, folder, report)

        key = cache_key("corpus", self.fingerprints, reading.model_dump())
        return Corpus(cached(key, build), self.name, reading)
