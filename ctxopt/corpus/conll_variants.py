"""Converts other layouts of CoNLL, such as CoNLL-U Plus, CoNLL-2009 and CoreNLP's, to CoNLL-U."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ctxopt.corpus.chunks import Chunk
from ctxopt.corpus.conll_tags import cut_conll, without_tags
from ctxopt.corpus.sentences import Damage
from ctxopt.corpus.settings import Reading
from ctxopt.errors import CtxoptError
from ctxopt.files import read_lines

_GLOBAL_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.*)")
_SPACED_ROW = re.compile(r"[0-9][0-9.-]*( +\S+){5} +([0-9]+|_)( +\S+){3}")
_CONLL_2009_ROW = re.compile(r"[0-9]+(\t[^\t]*){5}(\t[^\t0-9][^\t]*){2}(\t([0-9]+|_)){2}\t.*\t")
_WIDE_ROW = re.compile(r"[0-9]+(\t[^\t]*){5}\t([0-9]+|_)(\t[^\t]*){4}")
_CORENLP_ROW = re.compile(r"[0-9]+(\t[^\t]+){2}(\t[^\t ]+){2}\t([0-9]+\t[^\t 0-9][^\t ]*|_\t_)")
_USED_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL")

# Takes a row and its number in the sentence, and returns the first 8 cells of CoNLL-U.
# A ValueError says what is wrong with the row.
_RowConverter = Callable[[str, int], Sequence[str]]


def is_conllu_plus(lines: Sequence[str]) -> bool:
    """Return whether a file's first lines name its columns."""
    return any(map(_GLOBAL_COLUMNS.match, lines[:1]))


def is_conll_2009(rows: Sequence[str]) -> bool:
    """Return whether a file's first rows have their two heads in columns 9 and 10."""
    return any(map(_CONLL_2009_ROW.match, without_tags(rows)[:3]))


def has_further_columns(rows: Sequence[str]) -> bool:
    """Return whether a file's first rows are CoNLL-U with more than ten columns."""
    return any(map(_WIDE_ROW.match, rows))


def has_spaces_for_tabs(rows: Sequence[str]) -> bool:
    """Return whether a file's first rows are CoNLL-U with spaces between the cells."""
    rows = without_tags(rows)
    return bool(rows) and all(_SPACED_ROW.fullmatch(row) and " _" in row for row in rows[:2])


def is_corenlp(rows: Sequence[str]) -> bool:
    """Return whether a file's first rows are CoreNLP's: index, word, lemma, POS, NER, head, label.

    A table can have seven such columns too, but its second is a text, or no row of it is a root.
    """
    rows = without_tags(rows)
    tokens = [row.split("\t") for row in rows if _CORENLP_ROW.fullmatch(row)]
    if 2 * len(tokens) <= len(rows) or all(token[0] != "1" for token in tokens):
        return False
    are_words = 2 * sum(" " in token[1] for token in tokens) < len(tokens)
    return are_words and any(token[6].lower() in ("root", "_") for token in tokens)


def read_corenlp(path: Path, reading: Reading) -> Iterator[Chunk]:
    """Yield CoreNLP's seven columns, without the named entities."""

    def convert(row: str, number: int) -> list[str]:
        cells = _cells(row, 7)
        return [*cells[:4], "_", "_", *cells[5:7]]

    return _converted(path, reading, convert)


def read_conllu_plus(path: Path, reading: Reading) -> Iterator[Chunk]:
    """Yield a file whose first line names its columns."""
    first_line = next((line for _, line in read_lines(path, reading.encoding) if line.strip()), "")
    declared = _GLOBAL_COLUMNS.match(first_line.strip())
    names = declared[1].split() if declared else []
    if "FORM" not in names:
        raise CtxoptError(f"{path} does not open with a `# global.columns` line that has FORM.")
    places = [names.index(name) if name in names else None for name in _USED_COLUMNS]

    def convert(row: str, number: int) -> list[str]:
        cells = _cells(row, 1 + max(place for place in places if place is not None))
        found = ["_" if place is None else cells[place] for place in places]
        return found if "ID" in names else [str(number), *found[1:]]

    return _converted(path, reading, convert)


def read_conll_2009(path: Path, reading: Reading) -> Iterator[Chunk]:
    """Yield CoNLL-2009, with the predicted lemma, tag, head or label where the given is blank."""

    def convert(row: str, number: int) -> list[str]:
        cells = _cells(row, 12)
        lemma, tag, head, label = (cells[at + (cells[at] == "_")] for at in (2, 4, 8, 10))
        return [*cells[:2], lemma, tag, "_", "_", head, label]

    return _converted(path, reading, convert)


def read_without_further_columns(path: Path, reading: Reading) -> Iterator[Chunk]:
    """Yield CoNLL-U whose rows go on, as they do with semantic roles."""
    return _converted(path, reading, lambda row, _: _cells(row, 8)[:8])


def read_spaced(path: Path, reading: Reading) -> Iterator[Chunk]:
    """Yield CoNLL-U whose tabs have become spaces."""

    def convert(row: str, number: int) -> list[str]:
        cells = row.split("\t" if "\t" in row else None)
        if len(cells) != 10:
            raise ValueError(f"expected 10 columns separated by spaces, found {len(cells)}")
        return cells[:8]

    return _converted(path, reading, convert)


def _cells(row: str, needed: int) -> list[str]:
    cells = row.split("\t")
    if len(cells) < needed:
        raise ValueError(f"expected {needed} or more columns separated by tabs, found {len(cells)}")
    return cells


def _converted(path: Path, reading: Reading, convert: _RowConverter) -> Iterator[Chunk]:
    """Yield chunks of CoNLL-U in which each row keeps its line, so that errors can name it."""
    for chunk in cut_conll(path, reading):
        lines = [line.lstrip("\ufeff ").rstrip() for line in chunk.text.decode().split("\n")]
        damage = []
        rows: list[int] = []  # the open sentence's places among the lines
        for place, line in enumerate([*lines, ""]):
            if line and line[0] != "#":
                rows.append(place)
            elif not line:
                if fault := _convert_sentence(lines, rows, convert):
                    damage.append(fault._replace(line=chunk.first_line + fault.line))
                rows = []
        yield chunk._replace(text="\n".join(lines).encode(), damage=tuple(damage))


def _convert_sentence(lines: list[str], rows: list[int], convert: _RowConverter) -> Damage | None:
    """Convert a sentence's lines in place. If one is damaged, blank them all."""
    for number, place in enumerate(rows, 1):
        try:
            lines[place] = "\t".join([*convert(lines[place], number), "_", "_"])
        except ValueError as error:
            for blanked in rows:
                lines[blanked] = ""
            return Damage(place, str(error))
    return None
