"""An encoded corpus: memory-mapped columns with one entry a token, shared by all trials."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ctxopt.cache import map_array, read_names
from ctxopt.corpus.settings import Unit
from ctxopt.errors import CtxoptError, unknown

COLUMN_TYPES: dict[str, type[np.integer[Any]]] = {
    "forms": np.int32,
    "lemmas": np.int32,
    "tagged_lemmas": np.int32,
    "tags": np.uint16,
    "labels": np.uint16,
}
SPAN_TOKENS = 2**20
_COUNTED_TAGS = 64  # the commonest, which bounds a table of words by tags


def no_heads(name: str) -> CtxoptError:
    """Return the error for a corpus that is not parsed."""
    return CtxoptError(
        f"{name} has no dependency heads, and dependency contexts need them. "
        "Parse it with `ctxopt corpus parse`, or use windows."
    )


def _read_span(path: Path, dtype: DTypeLike, span: slice) -> NDArray[Any]:
    """Return a copy of a span's values. Mapped pages would stay resident after a pass."""
    offset = span.start * np.dtype(dtype).itemsize
    return np.fromfile(path, dtype, count=span.stop - span.start, offset=offset)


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

    def read(self, span: slice) -> NDArray[Any]:
        """Return a copy of the ids in one of the corpus's spans."""
        return _read_span(self.path, COLUMN_TYPES[self.path.name], span)

    def frequent(self, min_count: int) -> list[str]:
        """Return the names that reach min_count, which are the first ones."""
        return self.names[: np.count_nonzero(self.counts >= min_count)]

    def where(self, test: Callable[[str], bool]) -> NDArray[np.bool_]:
        """Return, by id, whether the name passes the test."""
        return np.array([test(name) for name in self.names], bool)


class CaseCounts(NamedTuple):
    """For each form, how many of its tokens the corpus's files write in some way."""

    capital: NDArray[np.int64]  # with a capital first letter
    upper: NDArray[np.int64]  # with two or more letters, all capitals
    inner: NDArray[np.int64]  # not at the start of a sentence
    inner_capital: NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Corpus:
    """An encoded corpus. `words` is the column of the chosen unit."""

    folder: Path
    key: str  # identifies its words, for the keys of what is built from them
    name: str
    unit: Unit
    words: Column
    forms: Column
    lemmas: Column | None  # those in its files
    tags: Column
    labels: Column
    heads: NDArray[np.int32]  # as distances; 0 for none
    # Where each starts, and then the number of tokens.
    sentences: NDArray[np.int64]
    documents: NDArray[np.int64]
    has_heads: bool
    skipped: int
    language: str | None
    version: int  # of the rules by which it was read: see `Reading`
    is_text: bool  # the files did not mark its tokens
    tokenised: bool
    file_types: dict[str, int]  # the number of files under each type's description
    unread: list[str]  # notes on the files that could not be read
    cleaned: str | None  # a note on what was mended
    repeats: int  # documents that were dropped as copies
    warning: str | None  # of markup or columns that became words

    @classmethod
    def open(cls, folder: Path, name: str) -> Self:
        """Return a store with its tagged lemmas as words if it has them, and else its forms."""
        facts = json.loads((folder / "facts.json").read_bytes())
        forms, tagged = Column(folder / "forms"), Column(folder / "tagged_lemmas")
        return cls(
            folder=folder,
            key=folder.name,
            name=name,
            unit="lemma_pos" if tagged.path.exists() else "form",
            words=tagged if tagged.path.exists() else forms,
            forms=forms,
            lemmas=Column(folder / "lemmas") if facts["has_lemmas"] else None,
            tags=Column(folder / "tags"),
            labels=Column(folder / "labels"),
            heads=map_array(folder / "heads", np.int32),
            sentences=map_array(folder / "sentences", np.int64),
            documents=map_array(folder / "documents", np.int64),
            has_heads=facts["has_heads"],
            skipped=facts["skipped"],
            language=facts["language"],
            version=facts["version"],
            is_text=facts["is_text"],
            tokenised=facts["tokenised"],
            file_types=facts["file_types"],
            unread=facts["unread"],
            cleaned=facts["cleaned"],
            repeats=facts["repeats"],
            warning=facts["warning"],
        )

    @property
    def tokens(self) -> int:
        """The number of tokens."""
        return len(self.heads)

    def spans(self) -> Iterator[slice]:
        """Yield stretches of whole sentences that are small enough to compute on."""
        cuts = np.searchsorted(self.sentences, np.arange(0, self.tokens, SPAN_TOKENS))
        edges = np.unique([*self.sentences[cuts], self.tokens]).tolist()
        return map(slice, edges, edges[1:])

    def read_heads(self, span: slice) -> NDArray[np.int32]:
        """Return a copy of the heads in one of the spans."""
        return _read_span(self.folder / "heads", np.int32, span)

    def case_counts(self) -> CaseCounts:
        """Return how the files write each form."""
        counts = map_array(self.folder / "forms.cases", np.int64)
        return CaseCounts(*counts.reshape(len(CaseCounts._fields), -1))

    def untagged(self, word: str) -> str:
        """Return a word without the tag that the unit lemma_pos adds."""
        return word.rpartition("_")[0] if self.unit == "lemma_pos" else word

    def tag_id(self, tag: str) -> int:
        """Return the id of a part of speech, and refuse one that no token has."""
        if tag in self.tags.names:
            return self.tags.names.index(tag)
        if len(self.tags.names) < 2:
            raise CtxoptError(
                f"{self.name} has no parts of speech, and tag={tag} needs them. "
                "Parse it with `ctxopt corpus parse`."
            )
        raise unknown("tag", tag, self.tags.names[:_COUNTED_TAGS], self.name)

    def usual_tags(self, words: int) -> list[str]:
        """Return the most frequent tag of each of the first words."""
        tags = min(len(self.tags.names), _COUNTED_TAGS)
        counts = np.zeros(words * tags, np.int64)
        for span in self.spans():
            word, tag = self.words.ids[span].astype(np.int64), self.tags.ids[span]
            counted = (word < words) & (tag < tags)
            np.add.at(counts, word[counted] * tags + tag[counted], 1)
        return [self.tags.names[tag] for tag in counts.reshape(words, tags).argmax(axis=1)]
