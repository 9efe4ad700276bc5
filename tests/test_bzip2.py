import bz2
import random

import pytest

from ctxopt import CtxoptError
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


def test_padding_after_the_last_stream_is_ignored():
    assert unpack(FIRST + SECOND + b"\0" * 100) == WHOLE


def test_an_archive_that_is_cut_within_any_stream_is_refused():
    for length in set(range(len(FIRST + SECOND))) - {len(FIRST)}:
        with pytest.raises(CtxoptError, match=r"a\.bz2 cannot be read: .* cut off"):
            unpack((FIRST + SECOND)[:length])


def test_a_cut_archive_of_text_names_the_last_line_that_was_read():
    with pytest.raises(CtxoptError, match="ends somewhere after line 1"):
        list(read_lines(write("a.txt.bz2", FIRST[:-12])))


def test_damage_in_a_later_stream_is_refused_and_never_taken_for_the_end():
    # Past the stream's signature, without which it is padding, and short of its own last bits.
    for place in range(len(FIRST) + 4, len(FIRST + SECOND) - 1):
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
