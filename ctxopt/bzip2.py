"""Reads .bz2 files with indexed_bzip2.

Python's `bz2` is several times slower. It also takes a damaged stream after the first for the end
of the file, and the files of pbzip2 and of Wikipedia have thousands of streams.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import indexed_bzip2


@contextmanager
def open_bzip2(path: Path) -> Iterator[IO[bytes]]:
    """Open an archive for reading. A cut one raises EOFError, and a damaged one OSError."""
    if path.is_file() and path.stat().st_size == 0:
        raise EOFError("it is empty")
    # With more than one thread, the library lets some cut and damaged streams pass.
    with path.open("rb") as archive, indexed_bzip2.open(archive, parallelization=1) as unpacked:
        yield io.BufferedReader(_WithFileErrors(unpacked))


class _WithFileErrors(io.RawIOBase):
    """The library's reader, with the errors that Python's own readers of archives raise."""

    def __init__(self, unpacked: io.BufferedReader) -> None:
        self._unpacked = unpacked

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._unpacked.readinto(buffer)
        except (RuntimeError, ValueError) as error:
            if "End of file" in str(error):
                raise EOFError("it ends early") from error
            raise OSError("it is not valid bzip2") from error
