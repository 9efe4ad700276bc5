"""The types of corpus files, and how a file's type is told."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ctxopt.corpus import conll_variants, markup, tables, vertical
from ctxopt.corpus.chunks import Chunk, cut_into_chunks, cut_text
from ctxopt.corpus.formats import CONLL, TEXT, Format
from ctxopt.corpus.parquet import is_parquet
from ctxopt.corpus.sentences import Damage, NewDocument
from ctxopt.corpus.settings import Reading
from ctxopt.errors import CtxoptError
from ctxopt.files import plain_name, read_entries
from ctxopt.files import reading as opened

_CONLL_ROW = re.compile(r"[0-9][0-9.-]*(\t[^\t]*){7}")
_JSON_START = re.compile(r'\[?\s*\{\s*"[^"\n]*"\s*:')
_XML_START = re.compile(r"<(\?xml|!doctype|html|mediawiki|tei)\b", re.IGNORECASE)
_OPENING_CHARACTERS = 2**15
_OPENING_LINES = 200


class FileType(NamedTuple):
    """A type of file, and the reader that gives it as chunks of one of the two formats."""

    description: str
    format: Format
    read: Callable[[Path, Reading], Iterator[Chunk]]
    cells: Callable[[Path, str, str | None], tables.Cells] | None = None  # of a table's column


def _table(description: str, cells: Callable[[Path, str, str | None], tables.Cells]) -> FileType:
    return FileType(description, TEXT, partial(tables.read_table, cells), cells)


def _read_as(format: Format, path: Path, reading: Reading) -> Iterator[Chunk]:
    if format is TEXT and reading.version > 1:
        return cut_text(path, reading.encoding)
    return cut_into_chunks(path, format, reading.encoding)


FILE_TYPES = {
    "text": FileType("plain text", TEXT, partial(_read_as, TEXT)),
    "csv": _table("CSV or TSV", tables.delimited_cells),
    "jsonl": _table("JSON Lines", tables.json_cells),
    "parquet": _table("Parquet", tables.parquet_cells),
    "wikiextractor": FileType("WikiExtractor's output", TEXT, markup.read_wikiextractor),
    "conll": FileType("CoNLL", CONLL, partial(_read_as, CONLL)),
    "conllu-plus": FileType("CoNLL-U Plus", CONLL, conll_variants.read_conllu_plus),
    "conll-2009": FileType("CoNLL-2009", CONLL, conll_variants.read_conll_2009),
    "conll-wide": FileType(
        "CoNLL with further columns", CONLL, conll_variants.read_without_further_columns
    ),
    "conll-spaced": FileType("CoNLL with spaces for tabs", CONLL, conll_variants.read_spaced),
    "vertical": FileType("vertical text", CONLL, vertical.read_vertical),
}
_TYPE_OF_SUFFIX = {
    **dict.fromkeys([".csv", ".tsv"], "csv"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".vrt", ".vert"], "vertical"),
}


def file_type(path: Path, reading: Reading) -> FileType:
    """Return the type that the settings name, or else the one that a file's opening shows."""
    if reading.format:
        return FILE_TYPES[reading.format]
    suffix = plain_name(path).suffix.lower()
    if reading.version == 1:
        rows = (row for _, row in islice(read_entries(path, reading.encoding), 3))
        is_conll = suffix.startswith(".conll") or any(map(_CONLL_ROW.match, rows))
        return FILE_TYPES["conll" if is_conll else "text"]
    if is_parquet(path):
        return FILE_TYPES["parquet"]
    with opened(path, reading.encoding) as file:
        opening = file.read(_OPENING_CHARACTERS).lstrip()
    if _JSON_START.match(opening):
        return FILE_TYPES["jsonl"]
    if reading.text_column is not None and not suffix.startswith(".conll"):
        return FILE_TYPES[_TYPE_OF_SUFFIX.get(suffix, "csv")]
    name = _type_by_opening(opening, suffix)
    if name == "text" and _XML_START.match(opening):
        raise CtxoptError(
            f"{path} is XML or HTML, whose tags would become words. Extract its text first, as "
            "WikiExtractor does for Wikipedia. `--set reading.format=text` reads it as it is."
        )
    return FILE_TYPES[name]


def reader_versions() -> dict[str, str]:
    """Return the versions of the libraries that turn files into text."""
    return {"ftfy": version("ftfy")}


def is_table(path: Path, reading: Reading) -> bool:
    """Return whether only the column that the settings name is read from a file."""
    return reading.text_column is not None and file_type(path, reading).cells is not None


def _type_by_opening(opening: str, suffix: str) -> str:
    # The last line may be cut off.
    lines = [line.strip() for line in opening.split("\n", _OPENING_LINES)]
    lines = lines[:-1] or lines
    rows = [line for line in lines if line and line[0] != "#"]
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


def file_types(files: Sequence[Path], reading: Reading) -> dict[Path, FileType]:
    """Return the type of each file that is not empty. They must all convert to one format."""
    types = {file: file_type(file, reading) for file in files if file.stat().st_size}
    examples = {kind.format: f"{kind.description} ({file})" for file, kind in types.items()}
    if len(examples) > 1:
        raise CtxoptError(
            f"The corpus mixes {examples[CONLL]} with {examples[TEXT]}. "
            "Name one kind, with a pattern such as 'corpus/*.conllu'."
        )
    return types


def read_chunks(path: Path, kind: FileType, reading: Reading) -> Iterator[Chunk]:
    """Yield a file's chunks, with the first one marked, and with warnings."""
    for number, chunk in enumerate(kind.read(path, reading)):
        chunk = chunk._replace(opens_file=number == 0)
        if kind.format is TEXT:
            chunk = chunk._replace(warning=markup.leftover_warning(chunk))
        yield chunk


def first_file_type(files: Sequence[Path], reading: Reading) -> FileType:
    """Return the type of a corpus's first file that is not empty."""
    return file_type(next((file for file in files if file.stat().st_size), files[0]), reading)


def first_chunk_has_heads(files: Sequence[Path], reading: Reading) -> bool:
    """Return False only if the corpus opens with sound sentences, none of which has a head."""
    path = next((file for file in files if file_type(file, reading).format is CONLL), None)
    if path is None:
        return False
    chunk = next(file_type(path, reading).read(path, reading), None)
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
