"""Reads files as documents, each with an id, and holds one at a time."""

import logging
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat
from pathlib import Path
from typing import NamedTuple

from ctxopt.corpus.cleaning import clean_line, cleans, is_running_text
from ctxopt.corpus.file_types import FILE_TYPES, type_and_encoding
from ctxopt.corpus.sentences import Damage, NewDocument, opens_document
from ctxopt.corpus.settings import Division, Reading
from ctxopt.corpus.sources import Selection, Source, select_sources
from ctxopt.corpus.tables import cell_text, default_id_column
from ctxopt.errors import CtxoptError
from ctxopt.files import StrPath, file_names, find_files, read_lines
from ctxopt.files import reading as opened
from ctxopt.progress import Progress, no_progress

_OPENING_LINES = 200  # in which `# newdoc` is looked for
_OPENING_CHARACTERS = 2**17  # by which a file is told to be hard-wrapped

_log = logging.getLogger("ctxopt")


class Document(NamedTuple):
    """A text, and what names it to the user."""

    id: str
    text: str


def read_documents(
    named: Sequence[StrPath],
    reading: Reading,
    files: Sequence[Path] | None = None,
    *,
    progress: Progress = no_progress,
) -> Iterator[Document]:
    """Yield the documents of the `named` files, folders or globs, or of some of their `files`.

    A table has one in each row. Any other file is one, unless `# newdoc` or WikiExtractor's tags
    divide it. An id is the file's name from `file_names`, with `:N` for a row, a line or a part.
    Records in BEIR's layout have their `_id`.
    """
    selection = select_sources(find_files(named) if files is None else files, reading, progress)
    for note in selection.notes:
        _log.info("%s", note)
    yield from selected_documents(named, reading, selection)


def selected_documents(
    named: Sequence[StrPath], reading: Reading, selection: Selection
) -> Iterator[Document]:
    """Yield what `read_documents` does, for a caller who has selected the files."""
    sources = selection.sources
    if reading.id_column and not any(source.kind.cells for source in sources):
        path, kind, *_ = sources[0]
        raise CtxoptError(
            f"{path} is {kind.description}, and so has no column {reading.id_column!r}."
        )
    by_lines = division_of(named, reading) == "lines"
    names = file_names(named, [*(source.path for source in sources), *selection.unread])
    for source in sources:
        name = names[source.path]
        if source.kind.cells:
            yield from _rows(source, name)
        elif by_lines and source.kind is FILE_TYPES["text"]:
            yield from _lines(source, name)
        else:
            yield from _numbered(name, _parts(source))


def division_of(named: Sequence[StrPath], reading: Reading) -> Division:
    """Return what a document is.

    By default it is each line of a text file that is named alone, unless that is hard-wrapped.
    """
    if reading.documents:
        return reading.documents
    path = Path(os.path.expanduser(named[0]))
    if len(named) > 1 or not path.is_file():
        return "files"
    kind, encoding = type_and_encoding(path, reading)
    if kind is not FILE_TYPES["text"]:
        return "files"
    opening = islice(read_lines(path, encoding), _OPENING_LINES)
    if any(opens_document(line) for _, line in opening):
        return "files"
    if not cleans(reading):
        return "lines"
    with opened(path, encoding) as file:
        return "files" if is_running_text(file.read(_OPENING_CHARACTERS)) else "lines"


def _lines(source: Source, name: str) -> Iterator[Document]:
    mends, mended = cleans(source.reading), Counter[str]()
    for number, line in read_lines(source.path, source.reading.encoding):
        yield Document(f"{name}:{number}", clean_line(line, mended) if mends else line)


def _rows(source: Source, name: str) -> Iterator[Document]:
    path, kind, reading, _ = source
    mended = Counter[str]()
    assert kind.cells
    id_column = reading.id_column or default_id_column(kind.cells, path, reading.encoding)
    texts = kind.cells(path, reading.encoding, reading.text_column)
    ids = kind.cells(path, reading.encoding, id_column) if id_column else repeat(None)
    for number, (cell, id_cell) in enumerate(zip(texts, ids, strict=False), 1):
        text = cell_text(cell, reading, mended)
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


def _parts(source: Source) -> Iterator[str]:
    """Yield the texts between the marks of a new document, or one empty text if there is none."""
    sentences: list[str] = []
    is_empty = True
    for chunk in source.chunks(Counter()):
        for event in [*chunk.damage, *chunk.format.read(chunk.text.decode(), chunk.first_line)]:
            if isinstance(event, Damage):
                if not source.reading.skip_damaged:
                    raise _damaged(source.path, event)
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
