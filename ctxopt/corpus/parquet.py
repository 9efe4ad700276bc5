"""Recognises Parquet files, and reads them a few rows at a time."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from ctxopt.errors import CtxoptError
from ctxopt.files import plain_name, read_head, reading, starts_with
from ctxopt.signatures import PARQUET_START

_SUFFIXES = (".parquet", ".parq", ".pq")
_BATCH_ROWS = 256
_BUFFER_BYTES = 2**20


def is_parquet(path: Path) -> bool:
    """Return whether a file is Parquet by its content, or is meant to be by its name."""
    if plain_name(path).suffix.lower() in _SUFFIXES:
        return True
    return _is_unpacked(path) or read_head(path, len(PARQUET_START)) == PARQUET_START


def parquet_records(
    path: Path, choose: Callable[[list[str]], list[str]]
) -> Iterator[dict[str, Any]]:
    """Yield each row, with only the columns that `choose` picks from the names of all."""
    import pyarrow.parquet  # slow to import

    try:
        with _seekable(path) as file:
            # Either default would hold a column of a whole row group, or of the whole file.
            table = pyarrow.parquet.ParquetFile(file, pre_buffer=False, buffer_size=_BUFFER_BYTES)
            columns = choose(table.schema_arrow.names)
            for batch in table.iter_batches(_BATCH_ROWS, columns=columns, use_threads=False):
                yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError) as error:
        raise CtxoptError(f"{path} cannot be read as Parquet: {error}") from None


def _is_unpacked(path: Path) -> bool:
    """Return whether a file is Parquet as it stands. A `.gz` often names the codec inside it."""
    return path.is_file() and starts_with(path, PARQUET_START)


@contextmanager
def _seekable(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, or an unpacked copy of an archive. Parquet is read from its end."""
    if plain_name(path) == path or _is_unpacked(path):
        with path.open("rb") as file:
            yield file
        return
    with TemporaryFile() as copy:
        with reading(path) as file:
            shutil.copyfileobj(file, copy)
        yield copy
