"""`ctxopt embed` and `neighbours` on a model folder."""

import gzip
import json
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from ctxopt import CtxoptError
from ctxopt.api import embedding
from ctxopt.cli import app
from helpers import command, write

TEXTS = ["Taxes, and “jobs”.", "", "War and peace"]
TABLE = pd.DataFrame({"key": ["007", "b", "=c"], "text": TEXTS})


@pytest.fixture(autouse=True)
def model(english, workspace):
    english.save("m")


def embedded(*arguments):
    CliRunner().invoke(app, ["embed", "m", *arguments, "-o", "v.npy"], catch_exceptions=False)
    return np.load("v.npy"), Path("v.ids.txt").read_text().splitlines()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.txt", "\n".join(TEXTS)),
        ("a.txt", "\ufeff" + "\r\n".join(TEXTS) + "\r\n"),
        ("a.txt.gz", gzip.compress("\n".join(TEXTS).encode())),
    ],
    ids=["plain", "Windows", "gzip"],
)
def test_one_file_has_a_row_for_each_line_even_an_empty_one(english, name, data):
    vectors, ids = embedded(str(write(name, data)))
    assert np.array_equal(vectors, english.encode(TEXTS))
    assert ids == [f"{name}:{number}" for number in (1, 2, 3)]


def test_a_folder_has_a_row_for_each_file(english):
    for name, text in zip(["a.txt", "b.txt", "deep/c d.txt"], TEXTS, strict=True):
        write(f"docs/{name}", text.replace(" ", "\n\n"))
    vectors, ids = embedded("docs")
    assert np.allclose(vectors, english.encode(TEXTS), atol=1e-6)
    assert ids == ["a.txt", "b.txt", "deep/c d.txt"]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("t.csv", TABLE.to_csv(index=False)),
        ("t.csv", TABLE.to_csv(index=False, sep=";", lineterminator="\r\n").encode("utf-8-sig")),
        ("t.csv", TABLE.to_csv(index=False).replace("\n", "\n  \n") + "," * (TABLE.shape[1] - 1)),
        ("t.jsonl", TABLE.to_json(orient="records", lines=True)),
        ("t.parquet", TABLE.to_parquet()),
    ],
    ids=["CSV", "Excel's CSV", "CSV with empty rows", "JSON Lines", "Parquet"],
)
def test_a_table_has_a_row_for_each_of_its_own(english, name, data):
    vectors, ids = embedded(str(write(name, data)), "--text-column=text", "--id-column=key")
    assert np.array_equal(vectors, english.encode(TEXTS))
    assert ids == ["007", "b", "=c"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ('{"text": "war", "key": 1}\n{"text": "peace"}', "line 2"),
        ('{"text": "war", "key": ""}', "the id is missing"),
        ('{"text": "war", "key": "a\\nb"}', "line break"),
        ('{"text": "war", "key": 1}\n{"text": "pea', "line 2"),
    ],
)
def test_a_bad_row_leaves_the_earlier_output(rows, message):
    before = embedded(str(write("a.txt", "war")))
    with pytest.raises(CtxoptError, match=message):
        embedded(str(write("t.jsonl", rows)), "--text-column=text", "--id-column=key")
    assert np.array_equal(np.load("v.npy"), before[0])
    assert Path("v.ids.txt").read_text().splitlines() == before[1]


def test_no_more_than_a_batch_is_held(monkeypatch):
    monkeypatch.setattr(embedding, "_BATCH_DOCUMENTS", 100)

    def peak(documents):
        write("a.txt", ("Jobs and taxes in war and peace. " * 10 + "\n") * documents)
        tracemalloc.start()
        try:
            CliRunner().invoke(app, "embed m a.txt -o v.npy", catch_exceptions=False)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)  # for its imports
    assert 1.2 * peak(5000) > peak(50_000)
    assert np.load("v.npy").shape == (50_000, 48)


def test_neighbours_says_what_it_guessed_and_goes_on_after_an_unknown_word(english):
    done = command("neighbours", "m", "goverment", "qzxqj", "Taxes", "--json", "--count=2")
    slip, taxes = json.loads(done.stdout)
    assert (slip["count"], slip["neighbours"][0]["word"]) == (0, "government")
    assert taxes["count"] > 100
    assert [(n["word"], n["cosine"]) for n in taxes["neighbours"]] == english.neighbours("tax", 2)
    assert "taken for a misspelling of government" in done.stderr
    assert done.returncode == 1
    assert "no vector for 'qzxqj'" in done.stderr
