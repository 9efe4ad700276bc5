"""Decides how each of a corpus's files is read, and which of them cannot be."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ctxopt.corpus.chunks import NEW_DOCUMENT, Chunk, break_long_lines, cut_text, gather
from ctxopt.corpus.cleaning import clean_blocks, clean_document, cleans
from ctxopt.corpus.conversion import Conversion, convert_all
from ctxopt.corpus.file_types import (
    FILE_TYPES,
    FileType,
    NotText,
    is_named_table,
    type_and_encoding,
)
from ctxopt.corpus.formats import CONLL, TEXT
from ctxopt.corpus.markup import leftover_warning
from ctxopt.corpus.prose import PROSE_FORMATS, Unreadable
from ctxopt.corpus.settings import Reading
from ctxopt.corpus.tables import read_table
from ctxopt.errors import CtxoptError
from ctxopt.files import counted
from ctxopt.progress import Progress, no_progress
from ctxopt.signatures import role_of

_MAX_NAMED = 20


class Source(NamedTuple):
    """A file, with all that has been decided about it."""

    path: Path
    kind: FileType
    reading: Reading  # with the file's own encoding
    conversion: Conversion | None = None

    def chunks(self, mended: Counter[str]) -> Iterator[Chunk]:
        """Yield the file's text, with the first chunk marked, and count what is mended."""
        for number, chunk in enumerate(self._chunks(mended)):
            chunk = chunk._replace(opens_file=number == 0)
            if self.kind.format is TEXT and not self.conversion:
                chunk = chunk._replace(warning=leftover_warning(chunk))
            yield chunk

    def _chunks(self, mended: Counter[str]) -> Iterator[Chunk]:
        path, kind, reading, _ = self
        if kind.cells:
            return read_table(kind.cells, path, reading, mended)
        if kind.read is None:
            texts = (f"{NEW_DOCUMENT}{text}\n" for text in self.documents(mended))
            chunks = gather(path, TEXT, texts)
        elif kind is FILE_TYPES["text"] and cleans(reading):
            blocks = clean_blocks(_blocks(kind.read(path, reading)), reading.language, mended)
            chunks = (Chunk(path, TEXT, 1, block.encode()) for block in blocks)
        else:
            return kind.read(path, reading)
        return (chunk._replace(text=break_long_lines(chunk.text)) for chunk in chunks)

    def documents(self, mended: Counter[str]) -> Iterator[str]:
        """Yield the documents of a file that is converted."""
        assert self.conversion
        is_wrapped = PROSE_FORMATS[self.conversion.format].is_wrapped
        for text in self.conversion.documents():
            text = text.replace("\0", " ").replace("\r", "\n")
            if cleans(self.reading):
                text = clean_document(text, is_wrapped, self.reading.language, mended)
            yield text


def _blocks(chunks: Iterator[Chunk]) -> Iterator[str]:
    """Yield the texts of chunks. A last line without a line feed stays with those before it."""
    held = b""
    for chunk in chunks:
        if held and chunk.text.endswith(b"\n"):
            yield held.decode()
            held = b""
        held += chunk.text
    yield held.decode()


@dataclass
class Selection:
    """The files that are read, and a sentence on each that is not."""

    sources: list[Source] = field(default_factory=list)
    unread: dict[Path, str] = field(default_factory=dict)
    tables: list[Path] = field(default_factory=list)  # the unread files that lack a named column

    def drop(self, reasons: dict[Path, str]) -> None:
        """Leave out some files."""
        self.unread |= reasons
        self.sources = [source for source in self.sources if source.path not in reasons]

    @property
    def notes(self) -> list[str]:
        """A line for each of the first files that are not read, and for the first table."""
        tables = set(self.tables[1:])
        files = [path for path in self.unread if path not in tables]
        notes = [f"Not read: {self.unread[path]}" for path in files[:_MAX_NAMED]]
        if others := files[_MAX_NAMED:]:
            names = ", ".join(path.name for path in others)
            notes.append(f"Not read either: {names}.")
        if tables:
            more = counted(len(tables), "more table")
            notes.append(f"Not read: {more} without a column of texts, such as {self.tables[1]}.")
        return notes

    @property
    def kinds(self) -> dict[str, int]:
        """The number of files of each type, the commonest first."""
        return dict(Counter(source.kind.description for source in self.sources).most_common())


def open_source(path: Path, reading: Reading) -> Source:
    """Return how a file is read by itself. Nothing is converted yet."""
    kind, encoding = type_and_encoding(path, reading)
    if encoding != reading.encoding:
        reading = reading.model_copy(update={"encoding": encoding})
    conversion = Conversion.of(path, kind.prose, encoding) if kind.prose else None
    return Source(path, kind, reading, conversion)


def select_sources(
    files: Sequence[Path], reading: Reading, progress: Progress = no_progress
) -> Selection:
    """Return the files that can be read, with their documents converted. One at least must be."""
    selection = Selection()
    for number, path in enumerate(files):
        progress(f"Looking at {counted(len(files), 'file')}", number / len(files))
        try:
            selection.sources.append(open_source(path, reading))
        except NotText as error:
            selection.unread[path] = str(error)
    if reading.version >= 3:
        _drop_documents_of_a_treebank(selection)
        _drop_tables_without_text(selection, reading)
        _drop_undecodable_text(selection)
    _convert(selection, progress)
    if not selection.sources:
        first, *others = selection.unread.values()
        rest = f" Nor can {counted(len(others), 'other file')} be read." if others else ""
        raise CtxoptError(first + rest)
    return selection


def _size(sources: Sequence[Source]) -> int:
    return sum(source.path.stat().st_size for source in sources)


def _drop_documents_of_a_treebank(selection: Selection) -> None:
    """Leave out the guidelines and statistics beside CoNLL files. The two cannot be mixed."""
    parsed = [source for source in selection.sources if source.kind.format is CONLL]
    documents = [source for source in selection.sources if source.conversion]
    others = [source for source in documents if role_of(source.path.name, b"") != "readme"]
    if parsed and (len(parsed) >= len(others) or _size(parsed) >= _size(others)):
        reason = "is a document, and the rest of the corpus has a token a line."
        selection.drop({source.path: f"{source.path} {reason}" for source in documents})


def _drop_tables_without_text(selection: Selection, reading: Reading) -> None:
    """Leave out the tables among documents whose column of texts is not named.

    Where tables are most of the corpus, reading them will say what is missing.
    """
    tables = [source for source in selection.sources if source.kind.cells]
    others = [source for source in selection.sources if not source.kind.cells]
    if not others:
        return
    refusals = {source.path: reason for source in tables if (reason := _refusal(source))}
    if reading.text_column is not None:
        if tables and len(refusals) == len(tables):
            return
        # With a column named, any plain file was taken for a table.
        for place, source in enumerate(selection.sources):
            is_csv = source.kind is FILE_TYPES["csv"]
            if is_csv and source.path in refusals and not is_named_table(source.path):
                selection.sources[place] = source._replace(kind=FILE_TYPES["text"])
                del refusals[source.path]
    refused = [source for source in tables if source.path in refusals]
    if len(others) >= len(refused) or _size(others) >= _size(refused):
        selection.drop(refusals)
        selection.tables += refusals


def _drop_undecodable_text(selection: Selection) -> None:
    """Leave out the damaged plain files among documents. In a corpus of text, they are an error."""
    plain = [source for source in selection.sources if source.kind is FILE_TYPES["text"]]
    if len(plain) > sum(source.conversion is not None for source in selection.sources):
        return
    reasons = {}
    for source in plain:
        try:
            deque(cut_text(source.path, source.reading.encoding), maxlen=0)
        except CtxoptError as error:
            reasons[source.path] = str(error)
    selection.drop(reasons)


def _refusal(table: Source) -> str | None:
    assert table.kind.cells
    try:
        next(table.kind.cells(table.path, table.reading.encoding, table.reading.text_column), None)
    except CtxoptError as error:
        return str(error)
    return None


def _convert(selection: Selection, progress: Progress) -> None:
    conversions = [source.conversion for source in selection.sources if source.conversion]
    reasons = convert_all(conversions, progress)
    for conversion in conversions:
        if conversion.path not in reasons:
            try:
                conversion.documents()
            except Unreadable as reason:
                reasons[conversion.path] = str(reason)
    selection.drop({path: f"{path}: {reason.rstrip('.')}." for path, reason in reasons.items()})
