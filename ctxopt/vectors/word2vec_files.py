"""Reads and writes word2vec's binary and text formats."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from ctxopt.errors import CtxoptError, unknown
from ctxopt.files import check_writable, plain_name, read_lines, reading, split_cells, writing

_SUFFIXES = (".bin", ".vec", ".txt")
_Entry = tuple[str, NDArray[np.float32]]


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
    binary = _is_binary(path)
    with writing(path) as file:
        file.write(f"{len(words)} {dim}\n".encode())
        for word, row in zip(words, matrix.astype("<f4", copy=False), strict=True):
            vector = row.tobytes() if binary else (numbers % tuple(row.tolist())).encode()
            file.write(b"%s %s\n" % (word.encode(), vector))


def read_vectors(path: Path) -> tuple[list[str], NDArray[np.float32]]:
    """Read `.bin` as the binary format, and any other file as word2vec's or GloVe's text."""
    entries = list(_binary_entries(path) if _is_binary(path) else _text_entries(path))
    if not entries:
        raise CtxoptError(f"There are no vectors in {path}.")
    for word, vector in entries:
        if not np.isfinite(vector).all():
            raise CtxoptError(f"{path}: the vector of {word!r} holds NaN or infinity.")
    return [word for word, _ in entries], np.stack([vector for _, vector in entries])


def check_vector_path(path: Path) -> None:
    """Refuse, before any long work, a path that vectors cannot be written to."""
    suffix = plain_name(path).suffix
    if suffix.lower() not in _SUFFIXES:
        raise unknown("ending of a vector file", suffix, _SUFFIXES, str(path))
    check_writable(path)


def _is_binary(path: Path) -> bool:
    return plain_name(path).suffix.lower() == ".bin"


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
            # word2vec cuts long words at a byte, which can split a character.
            yield word.decode(errors="replace"), np.frombuffer(vector, "<f4")
        if file.read(3).strip():
            raise CtxoptError(
                f"{path} goes on after its {count:,} vectors. If it is text, name it .vec or .txt."
            )


def _binary_word(file: IO[bytes]) -> bytes:
    word = bytearray()
    while (byte := file.read(1)) not in (b" ", b""):
        word += byte
    return bytes(word.lstrip(b"\n"))


def _text_entries(path: Path) -> Iterator[_Entry]:
    lines = ((number, line) for number, line in read_lines(path) if line.strip())
    first = next(lines, None)
    if first is None:
        return
    header = _header(first[1])
    dim = header[1] if header else len(split_cells(first[1])) - 1
    count = 0
    for number, line in lines if header else chain([first], lines):
        cells = split_cells(line)
        try:
            vector = np.array(cells[1:], np.float32)
        except ValueError:
            vector = np.empty(0, np.float32)
        if len(vector) != dim or not dim:
            raise CtxoptError(
                f"{path}, line {number}: expected a word and {dim or 'some'} numbers, "
                f"found {line[:60]!r}."
            )
        count += 1
        yield cells[0], vector
    if header and count != header[0]:
        raise CtxoptError(f"{path} announces {header[0]:,} vectors but holds {count:,}.")
