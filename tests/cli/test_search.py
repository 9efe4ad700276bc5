"""`ctxopt search`"""

import json

import pytest
from typer.testing import CliRunner

import ctxopt
from ctxopt import CtxoptError
from ctxopt.cli import app
from helpers import write

FILLER = "The miller grinds wheat all day. " * 30


def run(*arguments):
    return CliRunner().invoke(app, list(arguments), catch_exceptions=False).stdout


@pytest.fixture(autouse=True)
def model(workspace, own_cache):
    write("docs/mill.txt", f"{FILLER}A lantern \x1b hangs in the mill. {FILLER}")
    write("docs/boats/ferry.txt", "The ferry crosses the river.")
    return run("train", "--corpus", "docs/", "--contexts", "auto:search", "-o", "m/")


def test_a_hit_shows_its_id_its_score_and_what_matched(model):
    assert "To search: ctxopt search m --corpus docs/ 'a query'" in model
    lines = run("search", "m", "--corpus", "docs/", "lanterns", "-n", "1").splitlines()
    assert lines[0] == " 1. mill.txt  (score 1.00)"
    assert lines[1].startswith("    … A lantern")
    assert "\x1b" not in lines[1]
    assert "Nothing was found" in run("search", "m", "--corpus", "docs/", "the")


def test_json_equals_the_python_api():
    texts = {"007": "Ferries", "b": "Wheat", "c": ""}
    write("t.csv", "key,body\n" + "".join(f"{key},{text}\n" for key, text in texts.items()))
    flags = ["--text-column", "body", "--id-column", "key", "--json"]
    found = json.loads(run("search", "m", "--corpus", "t.csv", "ferry", "a mill", *flags))
    expected = ctxopt.load("m").index(texts).search(["ferry", "a mill"])
    assert [each["query"] for each in found] == ["ferry", "a mill"]
    assert [[(hit["id"], hit["score"]) for hit in each["hits"]] for each in found] == expected


def test_documents_are_embedded_again_only_if_they_or_the_model_change(monkeypatch):
    calls, index = [], ctxopt.Embedder.index_passages
    monkeypatch.setattr(ctxopt.Embedder, "index_passages", lambda *a: calls.append(1) or index(*a))

    def best(query):
        return json.loads(run("search", "m", "--corpus", "docs", query, "--json"))[0]["hits"][0][
            "id"
        ]

    assert (best("ferry"), best("wheat"), len(calls)) == ("boats/ferry.txt", "mill.txt", 1)
    write("docs/new.txt", "Zeppelins")
    assert (best("zeppelin"), len(calls)) == ("new.txt", 2)
    ctxopt.train("docs", "bm25").save("m")
    assert (best("zeppelin"), best("ferry"), len(calls)) == ("new.txt", "boats/ferry.txt", 3)
    assert "indexes for search" in run("cache", "list")


def test_a_query_may_be_the_name_of_a_file_and_a_line_may_be_a_document():
    write("ferry", "x")
    write("lines.txt", "A mill\n\nA ferry\n")
    assert run("search", "m", "--corpus", "lines.txt", "ferry").startswith(" 1. lines.txt:3 ")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--corpus", "docs", " "], "A query is empty"),
        (["--corpus", "docs"], "Give a query"),
        (["ferry"], "with --corpus"),
        (["--corpus", "blank.txt", "ferry"], "no text in blank.txt"),
    ],
)
def test_bad_input(arguments, message):
    write("blank.txt", "\n \n")
    with pytest.raises(CtxoptError, match=message):
        run("search", "m", *arguments)
