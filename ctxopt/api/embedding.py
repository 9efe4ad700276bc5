"""Embeds files of documents into a NumPy file, a batch at a time."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from ctxopt.api.models import open_model
from ctxopt.api.outputs import check_output
from ctxopt.corpus.documents import Document, read_documents
from ctxopt.corpus.settings import Reading
from ctxopt.errors import CtxoptError
from ctxopt.files import writing
from ctxopt.progress import Progress

_BATCH_DOCUMENTS, _BATCH_CHARACTERS = 4096, 2**21


class Embedded(NamedTuple):
    """What `embed_files` wrote."""

    documents: int
    without_vector: int  # those with nothing known, whose rows are zeros
    dim: int
    ids_path: Path
    first_id: str


def embed_files(
    model_path: Path,
    paths: Sequence[str],
    output: Path,
    reading_keys: Mapping[str, Any],
    progress: Progress,
) -> Embedded:
    """Write a row for each document, and its id to a text file beside them."""
    if output.suffix != ".npy":
        raise CtxoptError(f"The output is a NumPy file, so end its name in .npy, unlike {output}.")
    ids_path = output.with_suffix(".ids.txt")
    for path in (output, ids_path):
        check_output(path, [*paths, model_path])
    reading, model = Reading.parse(reading_keys), open_model(model_path)
    documents = read_documents(paths, reading, progress=progress)

    count, without_vector, first_id = 0, 0, ""
    with writing(ids_path) as ids, writing(output) as rows:
        _write_header(rows, count, model.dim)
        for batch in _batches(documents):
            vectors = model.encode([document.text for document in batch])
            rows.write(vectors.astype("<f4", copy=False).data)
            ids.write("".join(map(_id_line, batch)).encode(errors="surrogateescape"))
            count, first_id = count + len(batch), first_id or batch[0].id
            without_vector += int(np.count_nonzero(~vectors.any(axis=1)))
            progress(f"{count:,} documents embedded", 0)
        if not count:
            raise CtxoptError(f"There are no documents in {', '.join(paths)}.")
        rows.seek(0)
        _write_header(rows, count, model.dim)
    return Embedded(count, without_vector, model.dim, ids_path, first_id)


def _write_header(file: IO[bytes], rows: int, dim: int) -> None:
    """Write the header, which NumPy pads to the same length for any number of rows."""
    header = {"descr": "<f4", "fortran_order": False, "shape": (rows, dim)}
    np.lib.format.write_array_header_1_0(file, header)


def _id_line(document: Document) -> str:
    if len(document.id.splitlines()) != 1 or document.id != document.id.rstrip("\r\n"):
        raise CtxoptError(f"An id cannot have a line break, as {document.id[:60]!r} does.")
    return f"{document.id}\n"


def _batches(documents: Iterator[Document]) -> Iterator[list[Document]]:
    batch: list[Document] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += len(document.text)
        if len(batch) == _BATCH_DOCUMENTS or size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
