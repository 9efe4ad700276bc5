"""Reads .bz2 files with indexed_bzip2.

Python's `bz2` is several times slower. It also takes a damaged stream after the first for the end
of the file, and the files of pbzip2 and of Wikipedia have thousands of streams.

The library stops at whatever follows a stream and is not another. So the zeros that tapes and
block devices leave are removed before it sees them, and it must then have read to the end.
"""

import io
import re
from collections.abc import Iterator
from typing import IO, Any

import indexed_bzip2

_BLOCK_BYTES = 2**17
_UNKNOWN_SIZE = 2**56  # beyond any file. The library takes an empty read for the end.
# A stream ends in these 48 bits, a checksum of 32, and up to 7 more that fill the last byte.
_END_MARK = 0x177245385090
_END_BYTES = 11
_MAX_OWN_ZEROS = 5  # the bytes of the checksum and the filling
# A whole run of zeros, before the B that opens a stream or at the end of a block.
_ZEROS = re.compile(rb"\0(?<!\0\0)\0*+(?=B|\Z)")


def unpack_bzip2(archive: IO[bytes]) -> Iterator[bytes]:
    """Yield an archive's content. A cut one raises EOFError, and a damaged one OSError."""
    streams = _SeemingSeekable(io.BufferedReader(BlockReader(_without_padding(archive))))
    try:
        # With more than one thread, the library lets some cut and damaged streams pass.
        with indexed_bzip2.open(streams, parallelization=1) as unpacked:
            while block := unpacked.read(_BLOCK_BYTES):
                yield block
            bits_unpacked = max(unpacked.block_offsets())
    except (RuntimeError, ValueError) as error:
        if "End of file" in str(error):
            raise EOFError("it ends early") from error
        raise OSError("it is not valid bzip2") from error
    if streams.bytes_read == 0:
        raise EOFError("it is empty")
    if 8 * streams.bytes_read > bits_unpacked:
        raise OSError("a stream is followed by bytes that are not bzip2")


class BlockReader(io.RawIOBase):
    """Blocks of bytes as a file, which is read once from start to end."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = filter(None, blocks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size


class _SeemingSeekable(io.RawIOBase):
    """A file that is read in order, but lets the library seek to learn a size.

    Of a file that cannot seek, the library would keep every byte in memory.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._position = self.bytes_read = 0

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, _UNKNOWN_SIZE)[whence]
        return self._position

    def read(self, size: int = -1) -> bytes:
        if self._position != self.bytes_read:
            raise io.UnsupportedOperation("The archive must be read in order.")
        block = self._file.read(size)
        self._position = self.bytes_read = self.bytes_read + len(block)
        return block


def _without_padding(archive: IO[bytes]) -> Iterator[bytes]:
    """Yield an archive's bytes, less the zeros after each stream."""
    held = b""  # in case a stream's end is split between two blocks
    while block := archive.read(_BLOCK_BYTES):
        kept = _ZEROS.sub(_own_zeros, held + block)
        held = kept[-_END_BYTES:]
        yield kept[:-_END_BYTES]
    yield held


def _own_zeros(run: re.Match[bytes]) -> bytes:
    """Return those of a run of zeros that are part of a stream."""
    before = run.string[max(run.start() - _END_BYTES, 0) : run.start()]
    for count in range(min(len(run[0]), _MAX_OWN_ZEROS) + 1):
        bits = int.from_bytes(before + bytes(count))
        if any((bits >> (32 + filling)) % 2**48 == _END_MARK for filling in range(8)):
            return bytes(count)
    return run[0]
