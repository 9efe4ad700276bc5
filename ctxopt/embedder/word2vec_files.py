"""Reads and writes word2vec's binary and text formats."""

import codecs
import logging
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, takewhile
from pathlib import Path
from statistics import mode
from typing import IO

import numpy as np
from numpy.typing import NDArray

from ctxopt.embedder.vector_tables import find_table, table_entries
from ctxopt.errors import CtxoptError, unknown
from ctxopt.files import (
    check_writable,
    plain_name,
    read_head,
    read_lines,
    reading,
    split_cells,
    writing,
)
from ctxopt.signatures import other_format

_SUFFIXES = (".bin", ".vec", ".txt")
_HEAD_BYTES = 2**18
_FIRST_LINES = 5  # that a file's format and dimension are told from
_CONTROL_BYTE = re.compile(rb"[\0-\x08\x0e-\x1f]")
_EXCEL_HINT = re.compile(r"sep=.")
_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

_Entry = tuple[bytes, NDArray[np.float32]]

_log = logging.getLogger("ctxopt")


def write_vectors(path: Path, words: Sequence[str], matrix: NDArray[np.float32]) -> None:
    """Write the binary format to a `.bin` file, or the text format to `.vec` or `.txt`."""
    check_vector_path(path)
    for word in words:
        if split_cells(word) != [word]:
            raise CtxoptError(
                f"Cannot save {word!r}: in word2vec's formats a word is not empty, and has no "
                "space, tab or line break."
            )
    dim = matrix.shape[1]
    numbers = " ".join(["%.9g"] * dim)  # nine digits give a float32 back exactly
    binary = _is_named_binary(path)
    with writing(path) as file:
        file.write(f"{len(words)} {dim}\n".encode())
        for word, row in zip(words, matrix.astype("<f4", copy=False), strict=True):
            vector = row.tobytes() if binary else (numbers % tuple(row.tolist())).encode()
            file.write(b"%s %s\n" % (word.encode(), vector))


def read_vectors(path: Path, encoding: str) -> tuple[list[str], NDArray[np.float32]]:
    """Read word2vec's binary format, its or GloVe's text, or a table. See `Vectors.load`."""
    try:
        is_like_ascii = "a".encode(encoding) == b"a"
    except LookupError:
        raise unknown("encoding", encoding, ["utf-8", "utf-16", "cp1252", "latin-1"]) from None
    head = read_head(path, _HEAD_BYTES)
    if description := other_format(head):
        raise CtxoptError(f"{path} is {description}")
    if head.startswith(_UTF_16_MARKS):
        entries = list(_text_entries(path, read_lines(path, encoding)))
    elif _is_binary(path, head):
        entries = list(_binary_entries(path))
    else:
        entries = list(_text_entries(path, read_lines(path, errors="surrogateescape")))
    if not entries:
        raise CtxoptError(f"There are no vectors in {path}.")
    words = _decoded(path, [word for word, _ in entries], encoding if is_like_ascii else "utf-8")
    matrix = np.stack([vector for _, vector in entries])
    is_finite = np.isfinite(matrix).all(axis=1)
    if not is_finite.all():
        word = words[is_finite.argmin()]
        raise CtxoptError(f"{path}: the vector of {word!r} holds NaN or infinity.")
    _check_spaced_words(path, words, matrix.shape[1])
    return words, matrix


def check_vector_path(path: Path) -> None:
    """Refuse, before any long work, a path that vectors cannot be written to."""
    suffix = plain_name(path).suffix
    if suffix.lower() not in _SUFFIXES:
        raise unknown("ending of a vector file", suffix, _SUFFIXES, str(path))
    check_writable(path)


def _is_named_binary(path: Path) -> bool:
    return plain_name(path).suffix.lower() == ".bin"


def _is_binary(path: Path, head: bytes) -> bool:
    """Return whether a file is binary. Its name counts only where its first lines leave a doubt."""
    if not head:
        return _is_named_binary(path)
    first, *others = head.decode("utf-8-sig", "replace").split("\n")
    lines = [split_cells(line.rstrip("\r")) for line in others[:_FIRST_LINES] if line.strip()]
    header = _header(first)
    if header is None:
        return _is_named_binary(path) and not _count_numbers(split_cells(first.strip()))
    if lines and all(_count_numbers(cells) == header[1] for cells in lines):
        return False
    return _is_named_binary(path) or bool(_CONTROL_BYTE.search(head[:1024]))


def _decoded(path: Path, spelled: list[bytes], encoding: str) -> list[str]:
    """Return the words in UTF-8, or in `encoding` if most of those outside ASCII are not that.

    One flag names the encoding of the benchmarks too, and vectors are mostly UTF-8 even so.
    """
    beyond_ascii = [word for word in spelled if not word.isascii()]
    if 2 * len(_undecodable(beyond_ascii, "utf-8")) <= len(beyond_ascii):
        encoding = "utf-8"
    words = [word.decode(encoding, "replace") for word in spelled]
    # word2vec cuts long words at a byte, which can split a character.
    if damaged := _undecodable(beyond_ascii, encoding):
        _log.warning(
            "%s: %s of %s words, such as %r, have bytes that are no character. If they were not "
            "merely cut short, name the file's encoding with --encoding, such as cp1252.",
            path,
            f"{len(damaged):,}",
            f"{len(words):,}",
            damaged[0].decode(encoding, "replace"),
        )
    return words


def _undecodable(spelled: list[bytes], encoding: str) -> list[bytes]:
    """Return the words with bytes that are no character. U+FFFD itself is a character."""
    return [w for w in spelled if w.decode(encoding, "ignore") != w.decode(encoding, "replace")]


def _check_spaced_words(path: Path, words: list[str], dim: int) -> None:
    """Refuse words with spaces if they look like the start of longer vectors, or else name one."""
    spaced = [word for word in words if " " in word]
    if 2 * sum(_count_numbers(split_cells(word)) > 0 for word in spaced) > len(words):
        raise CtxoptError(f"{path} announces {dim} numbers a word, but its lines have more.")
    if spaced:
        _log.warning(
            "%s: %s of %s words, such as %r, have a space. A line's last %s cells are the vector.",
            path,
            f"{len(spaced):,}",
            f"{len(words):,}",
            spaced[0][:60],
            dim,
        )


def _header(line: str) -> tuple[int, int] | None:
    cells = line.split()
    if len(cells) == 2 and all(cell.isdecimal() for cell in cells):
        return int(cells[0]), int(cells[1])
    return None


def _binary_entries(path: Path) -> Iterator[_Entry]:
    with reading(path) as file:
        header = _header(file.readline(100).decode("latin-1"))
        if not header or not 0 < header[1] < 2**20:
            raise CtxoptError(f"{path} does not open with the 'COUNT DIM' line of a word2vec file.")
        count, dim = header
        for number in range(count):
            word, vector = _binary_word(file), file.read(4 * dim)
            if len(vector) < 4 * dim:
                raise CtxoptError(f"{path} is cut off after {number:,} of {count:,} vectors.")
            yield word, np.frombuffer(vector, "<f4")
        if file.read(3).strip():
            raise CtxoptError(
                f"{path} goes on after its {count:,} vectors. If it is text, name it .vec or .txt."
            )


def _binary_word(file: IO[bytes]) -> bytes:
    word = bytearray()
    while (byte := file.read(1)) not in (b" ", b""):
        word += byte
    return bytes(word.lstrip(b"\n"))


def _text_entries(path: Path, numbered_lines: Iterator[tuple[int, str]]) -> Iterator[_Entry]:
    lines = ((number, line) for number, line in numbered_lines if line.strip())
    opening = [each for each in islice(lines, _FIRST_LINES) if not _EXCEL_HINT.fullmatch(each[1])]
    if not opening:
        return
    if header := _header(opening[0][1]):
        dim, opening = header[1], opening[1:]
    elif table := find_table(path, [line for _, line in opening]):
        yield from table_entries(path, table, chain(opening, lines))
        return
    else:
        dim = mode(_count_numbers(split_cells(line)) for _, line in opening)
    count = 0
    for number, line in chain(opening, lines):
        entry = _text_entry(line, dim)
        if entry is None:
            raise CtxoptError(
                f"{path}, line {number}: expected a word and {dim or 'some'} numbers, separated by "
                f"spaces, found {line[:60]!r}."
            )
        count += 1
        yield entry
    if header and count != header[0]:
        raise CtxoptError(f"{path} announces {header[0]:,} vectors but holds {count:,}.")


def _text_entry(line: str, dim: int) -> _Entry | None:
    """Return a line's last `dim` cells as the vector and the rest as the word, or None."""
    cells = split_cells(line)
    if len(cells) == dim and line.startswith(" "):  # the word is a space, or empty
        cells.insert(0, " ")
    if not 0 < dim < len(cells):
        return None
    try:
        vector = np.array(cells[-dim:], np.float32)
    except ValueError:
        return None
    return " ".join(cells[:-dim]).encode(errors="surrogateescape"), vector


def _count_numbers(cells: list[str]) -> int:
    """Return how many of a line's last cells are numbers. Its first is a word in any case."""
    return len(list(takewhile(_is_float, reversed(cells[1:]))))


def _is_float(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True
