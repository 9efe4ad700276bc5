import logging

import pytest

from ctxopt import CtxoptError
from ctxopt.files import find_files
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
def test_what_is_named_is_read_and_what_is_passed_over_is_named(given, expected, caplog):
    caplog.set_level(logging.INFO)
    for name in NAMES:
        write(f"texts/{name}", "words")
    assert [path.name for path in find_files([given])] == expected
    assert ("such as README.md, notes.md, notice-2020.txt" in caplog.text) == ("." not in given)


@pytest.mark.parametrize(
    ("given", "message"),
    [("texts", "no data files.*a.md"), ("~nobody-here/x", "no file or folder")],
)
def test_a_path_without_data_is_explained(given, message):
    write("texts/a.md", "words")
    with pytest.raises(CtxoptError, match=message):
        find_files([given])
