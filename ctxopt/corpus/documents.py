"""Reads files as documents, each with an id, and holds one at a time."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat
from pathlib import Path
from typing import NamedTuple

from ctxopt.corpus.file_types import FILE_TYPES, FileType, file_type
from ctxopt.corpus.sentences import Damage, NewDocument, opens_document
from ctxopt.corpus.settings import Division, Reading
from ctxopt.corpus.tables import as_text, default_id_column
from ctxopt.errors import CtxoptError
from ctxopt.files import StrPath, find_files, read_lines

_OPENING_LINES = 200  # in which `# newdoc` is looked for


class Document(NamedTuple):
    """A text, and what names it to the user."""

    id: str
    text: str


def read_documents(
    named: Sequence[StrPath], reading: Reading, files: Sequence[Path] | None = None
) -> Iterator[Document]:
    """Yield the documents of the `named` files, folders or globs, or of some of their `files`.

    A table has one in each row. Any other file is one, unless `# newdoc` or WikiExtractor's tags
    divide it. An id is the file's name from `file_names`, with `:N` for a row, a line or a part.
    Records in BEIR's layout have their `_id`.
    """
    by_lines = division_of(named, reading) == "lines"
    for path, name in file_names(named, find_files(named) if files is None else files).items():
        kind = file_type(path, reading)
        if kind.cells:
            yield from _rows(path, name, kind, reading)
        elif reading.id_column:
            raise CtxoptError(
                f"{path} is {kind.description}, and so has no column {reading.id_column!r}."
            )
        elif by_lines and kind is FILE_TYPES["text"]:
            lines = read_lines(path, reading.encoding)
            yield from (Document(f"{name}:{number}", line) for number, line in lines)
        else:
            yield from _numbered(name, _parts(path, kind, reading))


def division_of(named: Sequence[StrPath], reading: Reading) -> Division:
    """Return what a document is. By default it is each line of a text file that is named alone."""
    if reading.documents:
        return reading.documents
    path = Path(os.path.expanduser(named[0]))
    if len(named) > 1 or not path.is_file() or file_type(path, reading) is not FILE_TYPES["text"]:
        return "files"
    opening = islice(read_lines(path, reading.encoding), _OPENING_LINES)
    return "files" if any(opens_document(line) for _, line in opening) else "lines"


def file_names(named: Sequence[StrPath], files: Sequence[Path]) -> dict[Path, str]:
    """Return each file's path under the folder that all the named paths share."""
    paths = [os.path.abspath(os.path.expanduser(path)) for path in named]
    absolute = [os.path.abspath(file) for file in files]
    folders = [*filter(os.path.isdir, paths), *map(os.path.dirname, absolute)]
    root = os.path.commonpath(folders)
    return {
        file: Path(path).relative_to(root).as_posix()
        for file, path in zip(files, absolute, strict=True)
    }


def _rows(path: Path, name: str, kind: FileType, reading: Reading) -> Iterator[Document]:
    assert kind.cells
    id_column = reading.id_column or default_id_column(kind.cells, path, reading.encoding)
    texts = kind.cells(path, reading.encoding, reading.text_column)
    ids = kind.cells(path, reading.encoding, id_column) if id_column else repeat(None)
    for number, (cell, id_cell) in enumerate(zip(texts, ids, strict=False), 1):
        text = cell if isinstance(cell, Damage) else as_text(*cell)
        damage = next((each for each in (text, id_cell) if isinstance(each, Damage)), None)
        if damage and not reading.skip_damaged:
            raise _damaged(path, damage)
        if damage or isinstance(text, Damage):
            continue
        if id_cell is None:
            yield Document(f"{name}:{number}", text)
        elif id_cell[0] != cell[0]:
            raise CtxoptError(
                "Give the text's and the id's column both by name, or both by number."
            )
        elif isinstance(id_cell[1], tuple):
            raise CtxoptError(f"An id is one column, and {id_column!r} names several.")
        elif identifier := as_id(id_cell[1]):
            yield Document(identifier, text)
        elif text:  # spreadsheets save empty rows, which have neither
            raise CtxoptError(f"{path}, line {cell[0]}: the id is missing.")


def as_id(value: object) -> str:
    """Return a value as an id, or "" for none. pandas makes floats of whole numbers with gaps."""
    if value is None or value != value:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _parts(path: Path, kind: FileType, reading: Reading) -> Iterator[str]:
    """Yield the texts between the marks of a new document, or one empty text if there is none."""
    sentences: list[str] = []
    is_empty = True
    for chunk in kind.read(path, reading):
        for event in [*chunk.damage, *kind.format.read(chunk.text.decode(), chunk.first_line)]:
            if isinstance(event, Damage):
                if not reading.skip_damaged:
                    raise _damaged(path, event)
            elif not isinstance(event, NewDocument):
                sentences.append(" ".join(event.forms))
            elif sentences:
                yield "\n".join(sentences)
                sentences, is_empty = [], False
    if sentences or is_empty:
        yield "\n".join(sentences)


def _numbered(name: str, parts: Iterator[str]) -> Iterator[Document]:
    """Yield a file's one part under its name, or its several parts under numbers."""
    first, second = next(parts), next(parts, None)
    if second is None:
        yield Document(name, first)
        return
    for number, text in enumerate(chain([first, second], parts), 1):
        yield Document(f"{name}:{number}", text)


def _damaged(path: Path, damage: Damage) -> CtxoptError:
    return CtxoptError(f"{path}, line {damage.line}: {damage.reason}. --skip-damaged skips it.")
