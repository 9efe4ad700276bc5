import errno
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import ctxopt
from ctxopt import CtxoptError, Vectors
from ctxopt.files import writing
from ctxopt.words import normalise
from helpers import write

WORDS = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=6).map(normalise)
NUMBERS = st.floats(width=32, allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize("name", ["v.bin", "v.vec", "v.txt.gz", "v.bin.bz2"])
@given(words=st.lists(WORDS, min_size=1, max_size=5, unique=True), data=st.data())
def test_what_we_write_we_and_gensim_read_back_exactly(name, words, data):
    matrix = data.draw(
        arrays(np.float32, (len(words), data.draw(st.integers(1, 4))), elements=NUMBERS)
    )
    Vectors(words, matrix).save(name)
    ours, theirs = (
        Vectors.load(name),
        KeyedVectors.load_word2vec_format(name, binary=".bin" in name),
    )
    assert ours.words == theirs.index_to_key == words
    assert np.array_equal(ours.matrix, matrix)
    assert np.array_equal(theirs.vectors, matrix)


@pytest.mark.parametrize(
    "options", [{"binary": True}, {"binary": False}, {"binary": False, "write_header": False}]
)
def test_we_read_what_gensim_writes(options):
    theirs = KeyedVectors(2)
    theirs.add_vectors(["no\u00a0break", "B"], [[1, 2], [3, 4]])
    name = "v.bin" if options["binary"] else "v.txt"
    theirs.save_word2vec_format(name, **options)
    assert Vectors.load(name)["no\u00a0break"].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.vec", "3 2\na 1 2\nb 3 4\n", "announces 3 vectors but holds 2"),
        ("v.vec", "2 2\na 1 2\nb 3\n", "line 3: expected a word and 2 numbers"),
        ("v.vec", "a 1 nan\n", "'a' holds NaN"),
        ("v.vec", "", "no vectors"),
        ("v.bin", b"2 1\na \0\0\0\0\nb \0", "cut off after 1 of 2"),
        ("v.bin", "1 2\na 0.123456789\n", "If it is text"),
        ("v.vec", "2 2\na 1 2 3\nb 4 5 6\n", "announces 2 numbers a word, but its lines have more"),
        ("v.vec", "a 1 2\nb 3\nc 4 5\n", "line 2: expected a word and 2 numbers"),
        (
            "v.csv",
            "a|1|2\nb|3|4\n",
            "line 1: expected a word and some numbers, separated by spaces",
        ),
        ("v.vec", "a 1 2\n".encode("utf-16"), "not utf-8 text.*--encoding"),
    ],
)
def test_a_damaged_vector_file_is_explained(name, content, message):
    with pytest.raises(CtxoptError, match=message):
        Vectors.load(write(name, content))


def test_a_failed_write_leaves_the_old_file_and_nothing_else():
    path = write("v.vec", "old")
    with pytest.raises(CtxoptError, match="No space left"), writing(path) as file:
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left")
    assert (list(Path().iterdir()), path.read_text()) == ([path], "old")


def test_neighbours_go_by_cosine():
    vectors = Vectors(["Cat", "dog", "car", "lion"], np.float32([[1, 0], [1, 1], [0, 9], [5, 0]]))
    found = ctxopt.nearest_neighbours(vectors, "cat", 2)
    assert found == [("lion", 1), ("dog", pytest.approx(0.5**0.5))]


@pytest.mark.parametrize("word", ["new york", "", "a\nb"])
def test_a_word_that_the_format_cannot_hold_is_refused(word):
    with pytest.raises(CtxoptError, match="Cannot save"):
        Vectors([word, "b"], np.eye(2, dtype=np.float32)).save("v.bin")
    assert list(Path().iterdir()) == []
