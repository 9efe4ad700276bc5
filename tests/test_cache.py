import errno

import pytest

from ctxopt import CtxoptError
from ctxopt.cache import Cache
from helpers import conllu, pairs_of, write

TEXT = conllu("big/2/amod dogs/0/root and/4/cc cats/2/conj")


@pytest.mark.parametrize("harm", [lambda data: data[:-1], lambda data: b"\x7f" * len(data), None])
def test_every_damaged_file_leads_to_a_rebuild(harm, own_cache):
    path = write("a.conllu", TEXT)
    expected = pairs_of(path, "amod+conj")
    files = list(own_cache.glob("*/*"))
    assert len(files) > 15
    for file in files:
        file.write_bytes(harm(file.read_bytes())) if harm else file.unlink()
        assert pairs_of(path, "amod+conj") == expected


def test_the_key_is_the_content_and_not_the_name(own_cache):
    pairs_of(write("a.conllu", TEXT), "bow:1")
    pairs_of(write("b.conllu", TEXT), "bow:1")
    assert len(list(own_cache.glob("corpus-*/"))) == 1
    assert "small dogs" in pairs_of(write("a.conllu", TEXT.replace("big", "small")), "bow:1")


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_a_build_that_is_cut_short_leaves_no_entry(fault, own_cache):
    def build(folder):
        (folder / "half").write_text("x")
        raise fault

    with pytest.raises((KeyboardInterrupt, CtxoptError)):
        Cache().entry("key", build)
    assert not list(own_cache.glob("*/"))
    write(own_cache / "key.part" / "half", "left by a kill")
    entry = Cache().entry("key", lambda folder: (folder / "whole").write_text("y"))
    assert {path.name for path in entry.iterdir()} == {"whole", "checksums.json"}
