"""Writes the store: chunks are encoded in parallel and appended in corpus order."""

import json
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from joblib import Parallel, cpu_count, delayed

from ctxopt.cache import append_array, write_names
from ctxopt.corpus.chunks import (
    CHUNK_SIZE,
    Column,
    cut_into_chunks,
    encode_chunk,
    is_conll,
)
from ctxopt.corpus.settings import Reading
from ctxopt.corpus.store import COLUMN_TYPES
from ctxopt.errors import CtxoptError
from ctxopt.progress import Progress


class _ColumnWriter:
    """Appends ids as they come, then renumbers them from the most frequent name down."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._type = np.dtype(COLUMN_TYPES[path.name])
        self._ids: dict[str, int] = {}
        self._counts = np.zeros(1024, np.int64)

    def append(self, column: Column) -> None:
        ids = np.array([self._ids.setdefault(n, len(self._ids)) for n in column.names], np.int64)
        if len(self._ids) > np.iinfo(self._type).max:
            raise CtxoptError(
                f"The corpus has over {np.iinfo(self._type).max:,} different {self._path.name}. "
                "Are its columns in the order of CoNLL-U?"
            )
        if len(self._ids) > len(self._counts):
            self._counts = np.pad(self._counts, (0, len(self._ids)))
        np.add.at(self._counts, ids, np.bincount(column.ids, minlength=len(ids)))
        append_array(self._path, ids[column.ids], self._type)

    def finish(self) -> None:
        names = list(self._ids)
        order = np.argsort(-self._counts[: len(names)], kind="stable")
        rank = np.argsort(order).astype(self._type)
        with self._path.open("r+b") as file:
            while block := file.read(2**24):
                file.seek(-len(block), 1)
                file.write(rank[np.frombuffer(block, self._type)].tobytes())
        write_names(self._path.with_suffix(".names"), (names[i] for i in order))
        append_array(self._path.with_suffix(".counts"), self._counts[order], np.int64)


def write_store(files: Sequence[Path], reading: Reading, folder: Path, progress: Progress) -> None:
    """Encode corpus files into an empty folder."""
    conll = _common_format(files, reading.encoding)
    chunks = (c for file in files for c in cut_into_chunks(file, conll, reading.encoding))
    small = sum(file.stat().st_size for file in files) < CHUNK_SIZE
    pool = Parallel(1 if small else cpu_count(), return_as="generator", batch_size=1)
    writers: dict[str, _ColumnWriter] = {}
    documents = []
    tokens = skipped = 0
    has_heads = False
    with warnings.catch_warnings():
        # joblib warns of the tasks that an error cancels.
        warnings.filterwarnings("ignore", module="joblib")
        results = pool(delayed(encode_chunk)(chunk, reading) for chunk in chunks)
        try:
            for chunk in results:
                if isinstance(chunk, CtxoptError):
                    raise chunk
                for name, column in chunk.columns.items():
                    writers.setdefault(name, _ColumnWriter(folder / name)).append(column)
                append_array(folder / "heads", chunk.heads, np.int32)
                append_array(folder / "sentences", tokens + chunk.sentences, np.int64)
                documents.append(tokens + chunk.documents)
                tokens += len(chunk.heads)
                skipped += chunk.skipped
                has_heads |= bool(chunk.heads.any())
                progress(f"Encoding: {tokens:,} tokens", files.index(chunk.path) / len(files))
        finally:
            results.close()
    if not tokens:
        damaged = f" ({skipped:,} damaged sentences were skipped)" if skipped else ""
        raise CtxoptError(f"There are no words in {files[0]}{damaged}.")
    for writer in writers.values():
        writer.finish()
    append_array(folder / "sentences", np.array([tokens]), np.int64)
    append_array(folder / "documents", np.unique(np.concatenate([*documents, [tokens]])), np.int64)
    (folder / "facts.json").write_text(json.dumps({"skipped": skipped, "has_heads": has_heads}))


def _common_format(files: Sequence[Path], encoding: str) -> bool:
    examples = {is_conll(file, encoding): file for file in files if file.stat().st_size}
    if len(examples) > 1:
        raise CtxoptError(
            f"The corpus mixes CoNLL files ({examples[True]}) with plain text ({examples[False]}). "
            "Name one kind, with a pattern such as 'corpus/*.conllu'."
        )
    return True in examples
