"""Writes the store's columns of strings: forms, lemmas, tags and labels."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctxopt._strings import StringTable
from ctxopt.cache import append_array, write_names
from ctxopt.corpus.encoder import Cells, EncodedChunk
from ctxopt.corpus.settings import Reading
from ctxopt.corpus.store import COLUMN_TYPES, CaseCounts
from ctxopt.embedder.word_rules import WordRules
from ctxopt.errors import CtxoptError
from ctxopt.words import UPOS, normalise, normalise_as_version_1, ready_to_lower

_BLOCK_BYTES = 2**20

_Namer = Callable[[list[str]], Iterable[str]]  # turns spellings into names


class ColumnWriters:
    """The writers of all the columns that a format has, and that a unit needs."""

    def __init__(self, folder: Path, reading: Reading, has_lemmas: bool) -> None:
        rules = reading.word_rules(tokenised=reading.tokenises and not has_lemmas)
        word_names = partial(_word_names, rules, reading.version)
        to_names: dict[str, _Namer] = {"forms": word_names, "tags": _tag_names}
        to_names["labels"] = _tag_names
        if reading.unit == "lemma_pos":
            to_names["tagged_lemmas"] = partial(_tagged_lemma_names, word_names)
        elif has_lemmas:
            to_names["lemmas"] = word_names
        self._writers = {name: _ColumnWriter(folder / name, to_names[name]) for name in to_names}
        self.form_spellings = self._writers["forms"].spellings

    def append(self, chunk: EncodedChunk) -> None:
        """Append a chunk's tokens to each column."""
        for column, writer in self._writers.items():
            is_joined = column == "tagged_lemmas"
            cells = _tagged_lemmas(chunk) if is_joined else chunk.cells[column]
            writer.append(cells, chunk.sentences)

    def finish(self) -> None:
        """Give each column its final ids, names and counts."""
        for writer in self._writers.values():
            writer.finish()


class _ColumnWriter:
    """Writes one column, first with an id for each spelling that the files have.

    `finish` turns each spelling into its name, once, and renumbers the column from the most
    frequent name down. Names of equal count stay in order of first appearance.
    """

    def __init__(self, path: Path, to_names: _Namer) -> None:
        self._path = path
        self._to_names = to_names
        self._type = np.dtype(COLUMN_TYPES[path.name])
        self.spellings = StringTable()
        # By spelling, with room to grow: all its tokens, and those that open a sentence.
        self._counts, self._openings = np.zeros((2, 0), np.int64)

    def append(self, cells: Cells, sentences: NDArray[np.int64]) -> None:
        ids = cells.ids
        if cells.lines is not None:
            numbers = self.spellings.add_lines(cells.lines)
            ids = ids if self._is_uniform() else numbers.take(ids)
        if len(self.spellings) > np.iinfo(self._type).max:
            raise CtxoptError(
                f"The corpus has over {np.iinfo(self._type).max:,} different {self._path.name}. "
                "Are its columns in the order of CoNLL-U?"
            )
        if len(self.spellings) > len(self._counts):
            self._counts = np.pad(self._counts, (0, len(self.spellings)))
            self._openings = np.pad(self._openings, (0, len(self.spellings)))
        if self._is_uniform():
            self._counts[0] += len(ids)
        else:
            np.add.at(self._counts, ids, 1)
        np.add.at(self._openings, ids[sentences], 1)
        append_array(self._path, ids, self._type)

    def finish(self) -> None:
        spellings = _decoded(self.spellings.lines())
        name_ids: dict[str, int] = {}
        name_of_spelling = np.array(
            [name_ids.setdefault(name, len(name_ids)) for name in self._to_names(spellings)], int
        )
        names = list(name_ids)

        def by_name(by_spelling: NDArray[np.int64]) -> NDArray[np.int64]:
            sums = np.bincount(name_of_spelling, by_spelling[: len(spellings)], len(names))
            return sums.astype(np.int64)

        counts = by_name(self._counts)

        order = np.argsort(-counts, kind="stable")
        final_ids = np.argsort(order).astype(self._type)[name_of_spelling]
        if not self._is_uniform():
            self._renumber(final_ids)
        order = order[: np.count_nonzero(counts)]  # the tokeniser's marks never occur
        write_names(self._path.with_suffix(".names"), [names[i] for i in order.tolist()])
        append_array(self._path.with_suffix(".counts"), counts[order], np.int64)
        if self._path.name == "forms":
            for cases in self._case_counts(spellings):
                append_array(self._path.with_suffix(".cases"), by_name(cases)[order], np.int64)

    def _is_uniform(self) -> bool:
        """Return whether all ids are 0 so far, as those of plain text's tags and labels are."""
        return len(self.spellings) == 1

    def _renumber(self, final_ids: NDArray[np.integer[Any]]) -> None:
        with self._path.open("r+b") as file:
            while block := file.read(_BLOCK_BYTES):
                file.seek(-len(block), os.SEEK_CUR)
                file.write(final_ids.take(np.frombuffer(block, self._type)).data)

    def _case_counts(self, spellings: list[str]) -> CaseCounts:
        counts = self._counts[: len(spellings)]
        inner = counts - self._openings[: len(spellings)]
        is_capital = np.strings.isupper(np.array(spellings, "U1"))
        is_upper = np.array([len(each) > 1 and each.isupper() for each in spellings], bool)
        return CaseCounts(counts * is_capital, counts * is_upper, inner, inner * is_capital)


def _word_names(rules: WordRules, version: int, spellings: list[str]) -> Iterable[str]:
    """Return the word of the vocabulary that each spelling stands for."""
    if rules.has_lists:
        return map(rules.name, spellings)
    if rules.language:
        spellings = [ready_to_lower(rules.language, each) for each in spellings]
    return map(normalise_as_version_1 if version == 1 else normalise, spellings)


def _decoded(lines: bytes | None) -> list[str]:
    assert lines is not None
    return lines.decode().split("\n")[:-1]


def _tag_names(spellings: list[str]) -> list[str]:
    """Return tags or labels as the store holds them."""
    return [spelling.strip() if spelling else "_" for spelling in spellings]


def _tagged_lemmas(chunk: EncodedChunk) -> Cells:
    """Return each token's lemma and tag, joined by a tab."""
    lemmas, tags = chunk.cells["lemmas"], chunk.cells["tags"]
    lemma_spellings, tag_spellings = _decoded(lemmas.lines), _decoded(tags.lines)
    tag_names = _tag_names(tag_spellings)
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


def _tagged_lemma_names(word_names: _Namer, spellings: list[str]) -> list[str]:
    pairs = [spelling.split("\t") for spelling in spellings]
    lemmas = word_names([lemma for lemma, _ in pairs])
    tags = [tag if tag in UPOS else "X" for tag in _tag_names([tag for _, tag in pairs])]
    return [f"{lemma}_{tag}" for lemma, tag in zip(lemmas, tags, strict=True)]
