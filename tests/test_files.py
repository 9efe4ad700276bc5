import bz2
import gzip
import logging
import lzma
import random
from pathlib import Path

import pytest

from ctxopt import CtxoptError
from ctxopt.files import find_files, reading, writing
from helpers import write

NAMES = ["README.md", "a.txt", "citation.conllu", "notes.md", "notice-2020.txt"]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("texts", ["a.txt", "citation.conllu"]),
        ("texts/*", ["a.txt", "citation.conllu"]),
        ("texts/*.md", ["README.md", "notes.md"]),
        ("texts/*.txt", ["a.txt", "notice-2020.txt"]),
    ],
)
def test_what_is_named_is_read_and_what_is_left_out_is_named(given, expected, caplog):
    caplog.set_level(logging.INFO)
    for name in NAMES:
        write(f"texts/{name}", "words")
    assert [path.name for path in find_files([given])] == expected
    assert ("data: README.md, notes.md, notice-2020.txt" in caplog.text) == ("." not in given)


@pytest.mark.parametrize(
    ("given", "message"),
    [("texts", "no data files.*1 image"), ("~nobody-here/x", "no file or folder")],
)
def test_a_path_without_data_is_explained(given, message):
    write("texts/a.png", "words")
    with pytest.raises(CtxoptError, match=message):
        find_files([given])


def found_in(files, **options):
    for name, content in files.items():
        write(f"texts/{name}", content)
    found = find_files(["texts"], **options)
    return [path.relative_to("texts").as_posix() for path in found], found.skipped_note


def test_one_line_counts_the_files_that_are_not_text():
    files = dict.fromkeys(["a.md", "b.PNG", "c.svg", "d.tar.gz", "e.woff2", "f.css", "g.py"], "x")
    files |= {"photo": b"\xff\xd8\xff\xe0", "core": bytes(range(40)), "wide": "hé".encode("utf-16")}
    assert found_in(files) == (
        ["a.md", "wide"],
        "Skipped 8 files that are not text: 3 images, 1 binary file, 1 archive, 1 font, "
        "1 script or style file of a site, 1 file of code.",
    )


ROWS = "owl\tbat\t3\n" * 9


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"README.md": "x", "LICENSE": "x", "use.md": "x"}, ["README.md", "use.md"]),
        ({"README.md": "x", "a/README.md": "x"}, ["README.md", "a/README.md"]),
        ({"notice-1.pdf": "x", "b.docx": "x"}, ["b.docx", "notice-1.pdf"]),
        ({"README.md": "x", "a.txt": "x"}, ["a.txt"]),
        ({"README.md": "x", "stats.xml": "x", "eval.log": "x", "a.conllu": "x"}, ["a.conllu"]),
        ({"README.md": "x", "datasheet.md": "x", "a.csv": ROWS}, ["a.csv"]),
        ({"notes.md": "x", "ratings.txt": ROWS}, ["ratings.txt"]),
        ({"a.md": "x", "b.md": "x", "c.csv": ROWS}, ["a.md", "b.md", "c.csv"]),
        ({"README.md": "x", "a.py": "x", "b.py": "x", "c.txt": "x"}, ["a.py", "b.py", "c.txt"]),
        ({"a.cs": "Sova loví.", "a.en": "An owl hunts.", "b.cs": "using A;"}, ["a.cs", "a.en"]),
        (
            dict.fromkeys(["a.html", "searchindex.js", "genindex.html", "_sources/a.rst.txt"], "x"),
            ["a.html"],
        ),
        (
            dict.fromkeys(["a.txt", "b.txt", "b.html"], "x")
            | {"a.html": '<meta name="generator" content="Asciidoctor 2.0.18">'},
            ["a.html", "b.html", "b.txt"],
        ),
    ],
)
def test_what_a_folder_is_decides_what_is_read(files, expected):
    assert found_in(files)[0] == expected


def test_a_folder_of_benchmarks_can_do_without_its_markdown():
    files = {"README.md": "x", "notes.md": "x", "pairs.txt": "owl bat 3"}
    assert found_in(files, markdown=False)[0] == ["pairs.txt"]


PACKERS = {"a.gz": gzip, "a.bz2": bz2, "a.xz": lzma}


def unpacked(name, archive):
    with reading(write(name, archive)) as file:
        return file.read()


@pytest.mark.parametrize("zeros", [0, 1, 4, 512, 300_000])
@pytest.mark.parametrize("name", PACKERS)
def test_every_stream_of_a_padded_archive_is_read(name, zeros):
    parts = [b"dogs bark\n" * 50_000, b"", random.Random(0).randbytes(200_000), b"cats purr\n"]
    archive = b"".join(PACKERS[name].compress(part) + bytes(zeros) for part in parts)
    assert unpacked(name, archive) == b"".join(parts)


@pytest.mark.parametrize("streams_after", [0, 1])
@pytest.mark.parametrize("other", [b"\n", b"a line that was appended\n", b"\0\0\0\0?"])
@pytest.mark.parametrize("name", PACKERS)
def test_other_bytes_after_a_stream_are_refused(name, other, streams_after):
    stream = PACKERS[name].compress(b"dogs bark\n")
    with pytest.raises(CtxoptError, match=f"{name} cannot be read: the archive is damaged"):
        unpacked(name, stream + other + stream * streams_after)


def test_an_xz_archive_whose_later_stream_is_cut_or_damaged_is_refused():
    stream = lzma.compress(b"dogs bark\n")
    for place in range(1, len(stream)):
        damaged = stream[:place] + bytes([stream[place] ^ 0xFF]) + stream[place + 1 :]
        for later in (damaged, stream[:place]):
            with pytest.raises(CtxoptError, match="damaged or cut off"):
                unpacked("a.xz", stream + later)


def test_a_gzip_archive_stores_no_name_for_gunzip_to_restore():
    with writing(Path("v.vec.gz")) as file:
        file.write(b"1 1\na 1\n")
    archive = Path("v.vec.gz").read_bytes()
    assert not archive[3] & gzip.FNAME
    assert gzip.decompress(archive) == b"1 1\na 1\n"
