"""Vector files as other programs leave them, and files that are something else."""

import bz2
import gzip
import io
import json
import lzma
import os
import pickle
import struct
import tarfile
import threading
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from gensim.models import KeyedVectors
from typer.testing import CliRunner

import ctxopt
from ctxopt import CtxoptError, Vectors
from ctxopt.api.corpora import corpus_stats
from ctxopt.cli import app
from ctxopt.embedder.lookup import NOT_FOUND, WordLookup
from ctxopt.progress import no_progress
from helpers import write

MATRIX = [[1, 0], [1, 0.5], [1, 2], [0, 1]]


def as_text(words, header=True):
    lines = [b"%s %.1f %.1f\n" % (word, *row) for word, row in zip(words, MATRIX, strict=True)]
    return b"4 2\n" * header + b"".join(lines)


def as_binary(words):
    rows = zip(words, MATRIX, strict=True)
    return b"4 2\n" + b"".join(word + b" " + struct.pack("<2f", *row) for word, row in rows)


def loaded(name, content, *encoding):
    vectors = Vectors.load(write(name, content), *encoding)
    assert vectors.matrix.tolist() == MATRIX
    return vectors.words


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("place", [0, 2])
@pytest.mark.parametrize("odd", ["new york", ". . .", "route 66", " ", "1984"])
def test_the_last_cells_of_a_line_are_its_vector(caplog, header, place, odd):
    words = ["a", "b", "c"]
    words.insert(place, odd)
    assert loaded("v.txt", as_text(map(str.encode, words), header)) == words
    assert (f"1 of 4 words, such as {odd!r}, have a space" in caplog.text) == (" " in odd)


@pytest.mark.parametrize("name", ["v.bin", "v.vec", "vectors", "v.bin.gz"])
@pytest.mark.parametrize(
    "content",
    [
        as_binary([b"a", b"b", b"c", b"d"]),
        as_text([b"a", b"b", b"c", b"d"]),  # as long as the binary file would be
        as_text([b"a", b"b", b"c", b"d"], header=False),
        b"\xef\xbb\xbf" + as_text([b"a", b"b", b"c", b"d"]).replace(b"\n", b" \r\n"),
    ],
    ids=["binary", "text", "glove", "windows"],
)
def test_the_format_is_told_by_the_content(name, content):
    assert loaded(name, gzip.compress(content) if ".gz" in name else content) == list("abcd")


def test_a_pipe_is_read_from_its_start():
    os.mkfifo("v.vec")
    content = as_text([b"a", b"b", b"c", b"d"])
    threading.Thread(target=write, args=("v.vec", content), daemon=True).start()
    assert Vectors.load("v.vec").words == list("abcd")


@pytest.mark.parametrize("save", [as_text, as_binary])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_word_cut_inside_a_character_spoils_no_other(caplog, save, encoding):
    words = ["thé".encode(), "茶碗".encode()[:-1], "café".encode(), b"d"]
    assert loaded("v", save(words), encoding) == ["thé", "茶\ufffd", "café", "d"]
    assert "1 of 4 words, such as '茶\ufffd'" in caplog.text


@pytest.mark.parametrize("save", [as_text, as_binary])
@pytest.mark.parametrize(
    ("encoding", "words"),
    [("cp1252", "a thé œuf d"), ("cp1251", "a чай кофе d"), ("gbk", "a 茶碗 咖啡 d")],
)
def test_another_encoding_is_advised_and_then_read(caplog, save, encoding, words):
    content = save(words.encode(encoding).split())
    assert loaded("v", content, encoding) == words.split()
    assert not caplog.text
    loaded("v", content)
    assert "2 of 4 words" in caplog.text and "--encoding" in caplog.text


@pytest.mark.parametrize("name", ["v.bin", "v.vec"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_replacement_character_in_our_own_file_is_no_damage(caplog, name, encoding):
    words = ["caf\ufffd", "\ufffd", "thé", "d"]
    Vectors(words, np.float32(MATRIX)).save(name)
    assert Vectors.load(name, encoding).words == words
    assert not caplog.text


def test_utf_16_text_and_an_unknown_encoding():
    content = as_text("a thé c d".encode().split()).decode().encode("utf-16")
    assert loaded("v.txt", content, "utf-16") == ["a", "thé", "c", "d"]
    with pytest.raises(CtxoptError, match="encoding 'ansi2'"):
        Vectors.load("v.txt", "ansi2")


@pytest.mark.parametrize("of_vectors", ["cp1252", "utf-8"])
def test_the_commands_pass_the_encoding_on(of_vectors):
    write("v.vec", as_text("a thé café d".encode(of_vectors).split()))
    write("b.tsv", "a\tthé\t3\na\tcafé\t2\na\td\t1\n".encode("cp1252"))

    def run(line):
        return CliRunner().invoke(app, [*line.split(), "--encoding", "cp1252"]).stdout

    (score,) = json.loads(run("evaluate v.vec --benchmark b.tsv --json"))
    assert (score["score"], score["scored"]) == (1, 3)
    assert json.loads(run("compare v.vec v.vec --benchmark b.tsv --json"))[0]["items"] == 3
    assert "café" in run("neighbours v.vec thé")


@pytest.mark.parametrize(
    ("twin", "word"),
    [("tea\xa0", "tea"), ("\u3000tea", "Tea"), ("the\u0301", "thé"), ("a b", "a_b"), ("\xa0", "_")],
)
def test_the_exact_word_wins_over_its_twin(twin, word):
    assert WordLookup([twin, word, word.upper()]).find(word.lower()) == 1
    assert WordLookup(["other", twin]).find(word) == 1
    assert WordLookup([f"{twin}_NOUN", f"{word}_NOUN"]).find(word, "N") == 1


@pytest.mark.parametrize("mark", "_|/")
def test_a_few_words_without_a_tag_leave_a_vocabulary_tagged(mark):
    lookup = WordLookup(["</s>", f"run{mark}VERB", f"Run{mark}NOUN", f"ice_cream{mark}NOUN", "of"])
    asked = [("run", ""), ("run", "N"), ("run", "A"), ("ice cream", "N"), ("of", "")]
    assert [lookup.find(*each) for each in asked] == [1, 2, NOT_FOUND, 3, 4]


def test_a_few_words_with_a_tag_do_not_make_it_so():
    lookup = WordLookup(["Malcolm_X", "malcolm", "run"])
    assert [lookup.find("Malcolm X"), lookup.find("malcolm"), lookup.find("run", "V")] == [0, 1, 2]


def test_where_no_word_is_found_some_of_each_side_are_shown():
    vectors = Vectors(["/c/en/tea", "/c/en/pot"], np.eye(2, dtype=np.float32))
    with pytest.raises(CtxoptError, match=r"such as 'tea', 'pot'.* such as '/c/en/pot'"):
        ctxopt.evaluate(vectors, write("b.csv", "tea,pot,1\ntea,cup,2\n"))


def written_by(save):
    save(file := io.BytesIO())
    return file.getvalue()


def zipped(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("v.txt", "a 1 2\n")


def tarred(file):
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        archive.add(write("v.txt", "a 1 2\n"))


OTHER_FILES = {
    "v.zip": (lambda: written_by(zipped), "a zip archive. Unpack it"),
    "v.tar.gz": (lambda: written_by(tarred), "a tar archive. Unpack it"),
    "v.tgz": (lambda: written_by(tarred), "compressed with gzip"),
    "bzip2.txt": (lambda: bz2.compress(b"a 1 2\n"), "compressed with bzip2"),
    "xz.txt": (lambda: lzma.compress(b"a 1 2\n"), "compressed with xz"),
    "v.kv": (lambda: written_by(KeyedVectors(2).save), "a Python pickle.*save_word2vec_format"),
    "v.bin": (lambda: struct.pack("<4i", 793712314, 12, 100, 5), r"a fastText model.*\.vec"),
    "v.npy": (lambda: written_by(lambda file: np.save(file, MATRIX)), "a NumPy array"),
    "v.npz": (lambda: written_by(lambda file: np.savez(file, MATRIX)), "a file of NumPy"),
    "sheet.csv": (lambda: written_by(openpyxl.Workbook().save), "an office document"),
}


@pytest.mark.parametrize("name", OTHER_FILES)
@pytest.mark.parametrize("taken_for", ["vectors", "benchmark", "corpus"])
def test_a_file_that_is_something_else_is_named(name, taken_for):
    make, message = OTHER_FILES[name]
    path = write(name, make())
    with pytest.raises(CtxoptError, match=f"{name} is {message}") as raised:
        match taken_for:
            case "vectors":
                Vectors.load(path)
            case "benchmark":
                ctxopt.evaluate("unread.vec", path)
            case "corpus":
                corpus_stats(path, {}, no_progress)
    assert "--encoding" not in str(raised.value)


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


def test_a_pickle_is_never_loaded():
    with pytest.raises(CtxoptError, match="a Python pickle"):
        Vectors.load(write("v.model", pickle.dumps(MakesAFolder())))
    assert not Path("unpickled").exists()
