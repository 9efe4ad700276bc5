"""Writes the store: files are unpacked and encoded on threads, and appended in corpus order."""

import json
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from ctxopt.cache import append_array
from ctxopt.corpus.chunks import merge_small_texts
from ctxopt.corpus.columns import ColumnWriters
from ctxopt.corpus.encoder import EncodedChunk, encode_chunk
from ctxopt.corpus.file_types import FileType, file_types, read_chunks
from ctxopt.corpus.formats import TEXT
from ctxopt.corpus.read_ahead import chain_on_threads, one_ahead, usable_cores
from ctxopt.corpus.settings import Reading
from ctxopt.corpus.tokeniser import Tokeniser
from ctxopt.errors import CtxoptError
from ctxopt.progress import Progress

_GROUP_BYTES = 2**19  # on disk. Smaller files share a thread's task.


def write_store(files: Sequence[Path], reading: Reading, folder: Path, progress: Progress) -> None:
    """Encode corpus files into an empty folder."""
    types = file_types(files, reading)
    is_text = all(kind.format is TEXT for kind in types.values())
    sources = [_encode_files(group, reading) for group in _groups(types)]
    share_before = {file: number / len(files) for number, file in enumerate(files)}
    columns = ColumnWriters(folder, reading, has_lemmas=not is_text)
    # Plain text has no tags, so the columns will refuse the unit lemma_pos.
    tokenises = reading.tokenises and is_text and reading.unit != "lemma_pos"
    tokeniser = Tokeniser(reading, columns.form_spellings) if tokenises else None
    documents = []
    tokens = skipped = 0
    has_heads, warning = False, None
    with closing(chain_on_threads(sources, usable_cores(), folder)) as chunks:
        for chunk in map(tokeniser.tokenise, chunks) if tokeniser else chunks:
            columns.append(chunk)
            append_array(folder / "heads", chunk.heads, np.int32)
            append_array(folder / "sentences", tokens + chunk.sentences, np.int64)
            documents.append(tokens + chunk.documents)
            tokens += len(chunk.heads)
            skipped += chunk.skipped
            has_heads |= bool(chunk.heads.any())
            warning = warning or chunk.warning
            progress(f"Encoding: {tokens:,} tokens", share_before[chunk.path])
    if not tokens:
        damaged = f" ({skipped:,} damaged sentences were skipped)" if skipped else ""
        raise CtxoptError(f"There are no words in {files[0]}{damaged}.")
    columns.finish()
    if reading.version > 1:
        _refuse_withheld_text(folder, files[0])
    append_array(folder / "sentences", np.array([tokens]), np.int64)
    append_array(folder / "documents", np.unique(np.concatenate([*documents, [tokens]])), np.int64)
    facts = {
        "skipped": skipped,
        "has_heads": has_heads,
        "has_lemmas": _has_lemmas(folder),
        "language": reading.language,
        "version": reading.version,
        "file_types": sorted({kind.description for kind in types.values()}),
        "is_text": is_text,
        "tokenised": tokenises,
        "warning": warning,
    }
    (folder / "facts.json").write_text(json.dumps(facts))


def _refuse_withheld_text(folder: Path, example: Path) -> None:
    if (folder / "forms.names").read_bytes() == b"_\n":
        raise CtxoptError(
            f"There are no words in {example}: every form is `_`. Some treebanks withhold their "
            "text for its licence, and their README says how to put it back."
        )


def _has_lemmas(folder: Path) -> bool:
    """Return whether there is a column of lemmas that does not just repeat the forms."""
    lemmas, forms = folder / "lemmas.names", folder / "forms.names"
    return lemmas.exists() and lemmas.read_bytes() != forms.read_bytes()


def _groups(types: Mapping[Path, FileType]) -> Iterator[dict[Path, FileType]]:
    """Yield runs of files: a large one, or several small ones."""
    group: dict[Path, FileType] = {}
    size = 0
    for path, kind in types.items():
        group[path] = kind
        size += path.stat().st_size
        if size >= _GROUP_BYTES:
            yield group
            group, size = {}, 0
    if group:
        yield group


def _encode_files(
    types: Mapping[Path, FileType], reading: Reading
) -> Generator[EncodedChunk, None, None]:
    chunks = (chunk for path, kind in types.items() for chunk in read_chunks(path, kind, reading))
    for chunk in one_ahead(merge_small_texts(chunks)):
        yield encode_chunk(chunk, reading)
