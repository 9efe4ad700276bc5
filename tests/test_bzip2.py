import bz2
import io
import random

import pytest

from ctxopt import CtxoptError, bzip2
from ctxopt.files import read_lines, reading
from helpers import write

FIRST, SECOND = bz2.compress(b"dogs bark\n" * 20), bz2.compress("caf\u00e9s open\n".encode())
WHOLE = bz2.decompress(FIRST + SECOND)


def unpack(archive):
    with reading(write("a.bz2", archive)) as file:
        return file.read()


@pytest.mark.parametrize("seed", range(5))
def test_streams_of_any_size_unpack_to_what_python_packed(seed):
    rng = random.Random(seed)
    parts = [rng.randbytes(rng.choice([0, 1, 500, 120_000])) + b"a" * 300 for _ in range(4)]
    assert unpack(b"".join(bz2.compress(part, 1) for part in parts)) == b"".join(parts)


@pytest.mark.parametrize("block_bytes", [1, 7, 64, 2**17])
def test_padding_is_told_from_a_streams_own_zeros(monkeypatch, capfd, block_bytes):
    monkeypatch.setattr("ctxopt.bzip2._BLOCK_BYTES", block_bytes, raising=False)
    parts = [b"", *(b"line %d\n" % number for number in range(300)), b""]
    streams = list(map(bz2.compress, parts))
    assert sum(stream.endswith(b"\0") for stream in streams) > 2
    padded = [stream + bytes(number % 13) for number, stream in enumerate(streams)]
    assert unpack(b"".join(padded)) == b"".join(parts)
    assert capfd.readouterr().err == ""


def test_an_archive_is_read_little_further_than_it_is_unpacked():
    content = random.Random(0).randbytes(3_000_000)
    archive = io.BytesIO(bz2.compress(content, 1))
    blocks = bzip2.unpack_bzip2(archive)
    assert content.startswith(next(blocks))
    assert archive.tell() < 2_000_000


def test_an_archive_that_is_cut_within_any_stream_is_refused():
    for length in set(range(len(FIRST + SECOND))) - {len(FIRST)}:
        with pytest.raises(CtxoptError, match=r"a\.bz2 cannot be read: .* cut off"):
            unpack((FIRST + SECOND)[:length])


def test_a_cut_archive_of_text_names_the_last_line_that_was_read():
    with pytest.raises(CtxoptError, match="ends somewhere after line 1"):
        list(read_lines(write("a.txt.bz2", FIRST[:-12])))


def test_damage_in_a_later_stream_is_refused_and_never_taken_for_the_end():
    for place in range(len(FIRST), len(FIRST + SECOND) - 1):  # short of its own last bits
        archive = bytearray(FIRST + SECOND)
        archive[place] ^= 0xFF
        try:
            assert unpack(bytes(archive)) == WHOLE  # a few bits are not used
        except CtxoptError as error:
            assert "damaged" in str(error)


def test_a_file_that_is_no_archive_or_is_missing_gets_its_cause_named(tmp_path):
    with pytest.raises(CtxoptError, match="not valid bzip2"):
        unpack(b"plain text\n")
    with pytest.raises(CtxoptError, match="No such file"):
        list(read_lines(tmp_path / "missing.bz2"))
