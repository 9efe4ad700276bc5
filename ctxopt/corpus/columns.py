"""Writes the store's columns of strings: forms, lemmas, tags and labels."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ctxopt.cache import append_array, write_names
from ctxopt.corpus import _strings
from ctxopt.corpus.encoder import Cells, EncodedChunk
from ctxopt.corpus.settings import Unit
from ctxopt.corpus.store import COLUMN_TYPES
from ctxopt.errors import CtxoptError
from ctxopt.words import UPOS, normalise

_BLOCK_BYTES = 2**20


class ColumnWriters:
    """The writers of all the columns that a format has, and that a unit needs."""

    def __init__(self, folder: Path, unit: Unit, has_lemmas: bool) -> None:
        to_name = {"forms": normalise, "tags": _tag_name, "labels": _tag_name}
        if unit == "lemma_pos":
            to_name["tagged_lemmas"] = _tagged_lemma_name
        elif has_lemmas:
            to_name["lemmas"] = normalise
        self._writers = {name: _ColumnWriter(folder / name, to_name[name]) for name in to_name}

    def append(self, chunk: EncodedChunk) -> None:
        """Append a chunk's tokens to each column."""
        for column, writer in self._writers.items():
            is_joined = column == "tagged_lemmas"
            writer.append(_tagged_lemmas(chunk) if is_joined else chunk.cells[column])

    def finish(self) -> None:
        """Give each column its final ids, names and counts."""
        for writer in self._writers.values():
            writer.finish()


class _ColumnWriter:
    """Writes one column, first with an id for each spelling that the files have.

    `finish` turns each spelling into its name, once, and renumbers the column from the most
    frequent name down. Names of equal count stay in order of first appearance.
    """

    def __init__(self, path: Path, to_name: Callable[[str], str]) -> None:
        self._path = path
        self._to_name = to_name
        self._type = np.dtype(COLUMN_TYPES[path.name])
        self._spellings = _strings.StringTable()
        self._counts = np.zeros(0, np.int64)  # by spelling, with room to grow

    def append(self, cells: Cells) -> None:
        ids = self._spellings.add_lines(cells.lines)
        if len(self._spellings) > np.iinfo(self._type).max:
            raise CtxoptError(
                f"The corpus has over {np.iinfo(self._type).max:,} different {self._path.name}. "
                "Are its columns in the order of CoNLL-U?"
            )
        if len(self._spellings) > len(self._counts):
            self._counts = np.pad(self._counts, (0, len(self._spellings)))
        self._counts[ids] += np.bincount(cells.ids, minlength=len(ids))
        append_array(self._path, ids.astype(self._type).take(cells.ids), self._type)

    def finish(self) -> None:
        name_ids: dict[str, int] = {}
        name_of_spelling = [
            name_ids.setdefault(self._to_name(spelling), len(name_ids))
            for spelling in _decoded(self._spellings.lines())
        ]
        names = list(name_ids)
        counts = np.zeros(len(names), np.int64)
        np.add.at(counts, name_of_spelling, self._counts[: len(self._spellings)])

        order = np.argsort(-counts, kind="stable")
        final_ids = np.argsort(order).astype(self._type)[name_of_spelling]
        with self._path.open("r+b") as file:
            while block := file.read(_BLOCK_BYTES):
                file.seek(-len(block), os.SEEK_CUR)
                file.write(final_ids.take(np.frombuffer(block, self._type)).tobytes())
        write_names(self._path.with_suffix(".names"), (names[i] for i in order))
        append_array(self._path.with_suffix(".counts"), counts[order], np.int64)


def _decoded(lines: bytes) -> list[str]:
    return lines.decode().split("\n")[:-1]


def _tag_name(spelling: str) -> str:
    """Return a tag or a label as the store holds it."""
    return spelling.strip() if spelling else "_"


def _tagged_lemmas(chunk: EncodedChunk) -> Cells:
    """Return each token's lemma and tag, joined by a tab."""
    lemmas, tags = chunk.cells["lemmas"], chunk.cells["tags"]
    lemma_spellings, tag_spellings = _decoded(lemmas.lines), _decoded(tags.lines)
    tag_names = [_tag_name(spelling) for spelling in tag_spellings]
    if tag_names and UPOS.isdisjoint(tag_names):
        raise CtxoptError(
            f"The unit lemma_pos needs universal part-of-speech tags, but {chunk.path} "
            f"has tags such as {tag_names[0]!r}. Use the unit form or lemma."
        )

    pairs = lemmas.ids.astype(np.int64) * len(tag_names) + tags.ids
    _, first_tokens, pair_ids = np.unique(pairs, return_index=True, return_inverse=True)
    order = np.argsort(first_tokens)
    examples = first_tokens[order]
    lines = "".join(
        f"{lemma_spellings[lemma]}\t{tag_spellings[tag]}\n"
        for lemma, tag in zip(
            lemmas.ids[examples].tolist(), tags.ids[examples].tolist(), strict=True
        )
    )
    return Cells(lines.encode(), np.argsort(order).astype(np.int32)[pair_ids])


def _tagged_lemma_name(spelling: str) -> str:
    lemma, tag = spelling.split("\t")
    tag = _tag_name(tag)
    return f"{normalise(lemma)}_{tag if tag in UPOS else 'X'}"
