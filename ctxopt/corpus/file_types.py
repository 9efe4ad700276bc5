"""The types of corpus files, and how a file's type is told."""

import codecs
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ctxopt.corpus import conll_tags, conll_variants, markup, tables, vertical
from ctxopt.corpus.chunks import Chunk, cut_into_chunks, cut_text
from ctxopt.corpus.cleaning import cleans
from ctxopt.corpus.formats import CONLL, TEXT, Format
from ctxopt.corpus.parquet import is_parquet
from ctxopt.corpus.prose import PROSE_FORMATS, prose_format
from ctxopt.corpus.sentences import Damage, NewDocument
from ctxopt.corpus.settings import Reading
from ctxopt.errors import CtxoptError
from ctxopt.files import plain_name, read_entries, read_head
from ctxopt.files import reading as opened
from ctxopt.signatures import is_binary, other_format

_CONLL_ROW = re.compile(r"[0-9][0-9.-]*(\t[^\t]*){7}")
_JSON_START = re.compile(r'\[?\s*\{\s*"[^"\n]*"\s*:')
_OPENING_SIZE = 2**15
_OPENING_LINES = 200
_BLOCK_BYTES = 2**20
_BINARY_FORMATS = ("pdf", "docx", "odt", "epub")


class NotText(CtxoptError):
    """A file is of no type that can be read. Among others, it is named and skipped."""


class FileType(NamedTuple):
    """A type of file. It has one of three: a reader of chunks, of cells, or of prose."""

    description: str
    format: Format
    read: Callable[[Path, Reading], Iterator[Chunk]] | None = None
    cells: Callable[[Path, str, str | None], tables.Cells] | None = None  # of a table's column
    prose: str | None = None  # its key in PROSE_FORMATS


def _read_text(path: Path, reading: Reading) -> Iterator[Chunk]:
    if reading.version > 1:
        return cut_text(path, reading.encoding)
    return cut_into_chunks(path, TEXT, reading.encoding)


FILE_TYPES = {
    "text": FileType("plain text", TEXT, _read_text),
    "csv": FileType("CSV or TSV", TEXT, cells=tables.delimited_cells),
    "jsonl": FileType("JSON", TEXT, cells=tables.json_cells),
    "parquet": FileType("Parquet", TEXT, cells=tables.parquet_cells),
    "wikiextractor": FileType("WikiExtractor's output", TEXT, markup.read_wikiextractor),
    "conll": FileType("CoNLL", CONLL, conll_tags.cut_conll),
    "conllu-plus": FileType("CoNLL-U Plus", CONLL, conll_variants.read_conllu_plus),
    "conll-2009": FileType("CoNLL-2009", CONLL, conll_variants.read_conll_2009),
    "conll-wide": FileType(
        "CoNLL with further columns", CONLL, conll_variants.read_without_further_columns
    ),
    "conll-spaced": FileType("CoNLL with spaces for tabs", CONLL, conll_variants.read_spaced),
    "vertical": FileType("vertical text", CONLL, vertical.read_vertical),
    "corenlp": FileType("CoreNLP's columns", CONLL, conll_variants.read_corenlp),
    **{name: FileType(each.description, TEXT, prose=name) for name, each in PROSE_FORMATS.items()},
}
_TYPE_OF_SUFFIX = {
    **dict.fromkeys([".csv", ".tsv"], "csv"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".vrt", ".vert"], "vertical"),
}


def type_and_encoding(path: Path, reading: Reading) -> tuple[FileType, str]:
    """Return the type that the settings name or a file's opening shows, and its encoding."""
    if reading.version < 3:
        return FILE_TYPES[reading.format or _older_type(path, reading)], reading.encoding
    name = plain_name(path).name
    try:
        if reading.format == "parquet" or (not reading.format and is_parquet(path)):
            return FILE_TYPES["parquet"], reading.encoding
        head = read_head(path, _OPENING_SIZE)
    except CtxoptError as error:
        raise NotText(str(error)) if prose_format(name, b"") else error from None
    type_name = reading.format or (prose_format(name, head) if head else None)
    if type_name in _BINARY_FORMATS:
        return FILE_TYPES[type_name], reading.encoding
    encoding = _own_encoding(path, head, reading.encoding) if cleans(reading) else reading.encoding
    if not reading.format:
        type_name = _type_of_text(path, head, type_name, encoding, reading)
    kind = FILE_TYPES[type_name or "text"]
    return kind, encoding if kind.format is TEXT else reading.encoding


def _own_encoding(path: Path, head: bytes, named: str) -> str:
    """Return the encoding that a file itself shows, or else the named one.

    A folder may have old files beside new ones, and the user names the encoding of the old.
    """
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if codecs.lookup(named).name == "utf-8" or b"\0" in head:
        return named
    from ftfy import guess_bytes

    is_ascii = True
    with opened(path) as file:
        while block := file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES):
            if not guess_bytes(block)[1].startswith("utf-8"):
                return named
            is_ascii &= block.isascii()
    is_wide = codecs.lookup(named).name.startswith(("utf-16", "utf-32"))
    return named if is_ascii and not is_wide else "utf-8"


def _type_of_text(
    path: Path, head: bytes, prose: str | None, encoding: str, reading: Reading
) -> str:
    """Return the type of a file that is no binary document. `prose` is the format it may have."""
    suffix = plain_name(path).suffix.lower()
    if prose not in (None, "html", "xml") and not suffix.startswith(".conll"):
        # Text that is not tokenised is taken at its word, whatever its first lines look like.
        if reading.tokenises or suffix not in ("", ".txt"):
            return str(prose)
        prose = None
    opening = codecs.getincrementaldecoder(encoding)("replace").decode(head)
    if not prose and (is_binary(head) or "\ufffd" in opening) and (other := other_format(head)):
        raise NotText(f"{path} is {other}")
    if not prose and is_binary(head):
        raise NotText(f"{path} is not text: it holds NUL bytes.")
    opening = re.sub("\r\n?", "\n", opening).lstrip("\ufeff").lstrip()
    if _JSON_START.match(opening):
        return "jsonl"
    if conll_variants.is_corenlp(_rows(_lines(opening))) and reading.text_column is None:
        return "corenlp"
    name = _type_by_opening(opening, suffix)
    if prose and name == "text":
        return prose
    if reading.text_column is not None and not suffix.startswith(".conll"):
        return _TYPE_OF_SUFFIX.get(suffix, "csv")
    return name


def _older_type(path: Path, reading: Reading) -> str:
    """Return a file's type as a study of ctxopt 0.2 or 0.3 has it."""
    suffix = plain_name(path).suffix.lower()
    if reading.version == 1:
        rows = (row for _, row in islice(read_entries(path, reading.encoding), 3))
        return (
            "conll" if suffix.startswith(".conll") or any(map(_CONLL_ROW.match, rows)) else "text"
        )
    if is_parquet(path):
        return "parquet"
    with opened(path, reading.encoding) as file:
        opening = file.read(_OPENING_SIZE).lstrip()
    if _JSON_START.match(opening):
        return "jsonl"
    if reading.text_column is not None and not suffix.startswith(".conll"):
        return _TYPE_OF_SUFFIX.get(suffix, "csv")
    return _type_by_opening(opening, suffix)


def is_named_table(path: Path) -> bool:
    """Return whether a file's name says that it is a table."""
    return plain_name(path).suffix.lower() in _TYPE_OF_SUFFIX


def _lines(opening: str) -> list[str]:
    lines = [line.strip() for line in opening.split("\n", _OPENING_LINES)]
    return lines[:-1] or lines  # the last may be cut off


def _rows(lines: Sequence[str]) -> list[str]:
    return [line for line in lines if line and line[0] != "#"]


def _type_by_opening(opening: str, suffix: str) -> str:
    lines = _lines(opening)
    rows = _rows(lines)
    if conll_variants.is_conllu_plus(lines):
        return "conllu-plus"
    if conll_variants.has_spaces_for_tabs(rows):
        return "conll-spaced"
    if suffix.startswith(".conll") or any(map(_CONLL_ROW.match, rows[:3])):
        if conll_variants.is_conll_2009(rows):
            return "conll-2009"
        return "conll-wide" if conll_variants.has_further_columns(rows) else "conll"
    if suffix in _TYPE_OF_SUFFIX:
        return _TYPE_OF_SUFFIX[suffix]
    if vertical.is_vertical(lines):
        return "vertical"
    return "wikiextractor" if markup.is_wikiextractor(lines[0]) else "text"


def _types(files: Sequence[Path], reading: Reading) -> Iterator[tuple[Path, FileType]]:
    """Yield the types of the files that are not empty, and that have one."""
    for path in files:
        with suppress(NotText):
            if path.stat().st_size:
                yield path, type_and_encoding(path, reading)[0]


def first_file_type(files: Sequence[Path], reading: Reading) -> FileType:
    """Return the type of a corpus's first file that is not empty."""
    return next((kind for _, kind in _types(files, reading)), FILE_TYPES["text"])


def first_chunk_has_heads(files: Sequence[Path], reading: Reading) -> bool:
    """Return False only if the corpus opens with sound sentences, none of which has a head."""
    for path, kind in _types(files, reading):
        if kind.format is CONLL and kind.read:
            chunk = next(kind.read(path, reading), None)
            break
    else:
        return False
    if chunk is None:
        return True
    events = CONLL.read(chunk.text.decode(), 1)
    sentences = (event for event in events if not isinstance(event, NewDocument))
    is_empty = True
    for sentence in islice(sentences, 1000):
        if isinstance(sentence, Damage) or any(sentence.heads):
            return True
        is_empty = False
    return is_empty
