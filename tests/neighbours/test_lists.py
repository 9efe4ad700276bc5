"""Lists of neighbours: the ranking, and each one's count, support and mark."""

import json
import subprocess
import sys
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest

import ctxopt
from ctxopt import CtxoptError, Vectors
from ctxopt.embedder.lookup import WordLookup
from ctxopt.embedder.nearest import NearestRows, Query
from helpers import handmade_model, run


@pytest.fixture
def model():
    """Each word is at an angle in degrees, so a cosine is that of the difference."""
    angles = {"horse": 0, "pony": 20, "<b>mare</b>": 45, "tax": 45.01, "steed": 10, "okapi": 5}
    radians = np.radians(list(angles.values()))
    matrix = np.stack([np.cos(radians), np.sin(radians)], axis=1)
    made = handmade_model(list(angles), matrix, [900, 50, 20, 19, 2, 0], source_only=[4, 5])
    made.noise = np.full(len(angles), 1e-4, np.float32)
    return made


@pytest.mark.parametrize("block", [1, 300, 2**23])
def test_the_ranking_is_that_of_a_full_sort_whatever_the_block(monkeypatch, block):
    monkeypatch.setattr("ctxopt.embedder.nearest._BLOCK_COSINES", block)
    lemmas = np.arange(100) // 20 * 20
    random = np.random.default_rng(0)
    matrix = np.float32(random.normal(size=(100, 8))[lemmas] + random.normal(0, 0.1, (100, 8)))
    nearest = NearestRows(matrix, WordLookup(list(map(str, range(100))), lemmas))
    found = nearest.rank([Query(matrix[row], row) for row in range(100)], 3)
    units = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    for row, (rows, cosines) in enumerate(found):
        firsts = {}
        for other in np.argsort(-units @ units[row]):
            firsts.setdefault(lemmas[other], other)
        assert rows.tolist() == list(firsts.values())[1:4]
        assert cosines == pytest.approx(units[rows] @ units[row], abs=1e-6)


def test_of_equal_cosines_the_commoner_word_leads():
    vectors = Vectors(list("abcde"), np.float32([[0, 1], [1, 0], [2, 0], [3, 0], [4, 0]]))
    assert ctxopt.nearest_neighbours(vectors, "d", 2) == [("b", 1), ("c", 1)]
    assert ctxopt.nearest_neighbours(vectors, "d", 0) == []


def test_of_two_level_words_for_tenth_place_each_has_half_however_many_are_asked_for():
    radians = np.radians([0, *range(10, 19), 45, 45.01])
    matrix = np.stack([np.cos(radians), np.sin(radians)], axis=1)
    model = handmade_model([f"w{n}" for n in range(12)], matrix, [50] * 12)
    model.noise = np.full(12, 1e-4, np.float32)
    ten, three = (
        [each.support for each in ctxopt.neighbours(model, "w0", count)[0].neighbours]
        for count in (10, 3)
    )
    assert ten == [*[1] * 9, pytest.approx(0.5, abs=0.07)]
    assert three == ten[:3]


def test_a_neighbour_has_its_cosine_count_and_support(model):
    (entry,) = ctxopt.neighbours(model, "Horse", 2)
    pony, mare = entry.neighbours
    assert (entry.word, entry.count, entry.mark, entry.note) == ("Horse", 900, None, None)
    assert astuple(pony)[:5] == ("pony", pytest.approx(0.9397, abs=1e-4), 50, 1, None)
    assert (mare.count, mare.mark) == (20, None)
    assert [(each.word, each.cosine) for each in (pony, mare)] == model.neighbours("horse", 2)


def test_words_that_are_rare_or_not_from_the_corpus_are_marked(model):
    lists = ctxopt.neighbours(model, ["tax", "steed", "okapi", "horsse", "horse pony"])
    assert [(each.count, each.mark) for each in lists] == [
        (19, "rare"),
        (2, "pretrained"),
        (0, "pretrained"),
        (0, "guessed"),
        (0, "guessed"),
    ]
    assert "'tax' only 19 times" in lists[0].note
    assert "never has 'okapi'" in lists[2].note
    assert "misspelling of horse" in lists[3].note
    assert "its parts: pony, horse" in lists[4].note
    marks = {each.word: each.mark for each in lists[3].neighbours}
    assert marks == {"horse": None, "pony": None, "<b>mare</b>": None, "tax": "rare"}


def test_a_rare_form_of_a_common_lemma_is_not_marked():
    model = handmade_model(
        ["be", "a", "wert"], np.eye(3), [90, 80, 1], lemma_rows=np.array([0, 1, 0])
    )
    assert astuple(ctxopt.neighbours(model, "wert")[0])[:3] == ("wert", 1, None)


def test_the_command_prints_the_columns_and_what_support_covers(model, monkeypatch):
    monkeypatch.setattr("ctxopt.api.named_models.open_model", lambda *_: model)
    lines = [" ".join(line.split()) for line in run("neighbours m/ horse -n 3").splitlines()]
    assert lines[:2] == ["horse: 900 in the corpus", "near horse cosine count support mark"]
    assert (lines[3], lines[5]) == ("pony 0.940 50 1.00", "tax 0.707 19 1.00 rare")
    assert (
        "nearest 10 again if the model is trained anew, on the same text and settings" in lines[-2]
    )
    assert "not say that other texts would agree, or that the two words mean" in lines[-2]
    (entry,) = json.loads(run("neighbours m/ horse -n 1 --json"))
    assert entry["neighbours"] == [
        {"word": "pony", "cosine": pytest.approx(0.9397, abs=1e-4), "count": 50}
        | {"support": 1, "mark": None}
    ]


def test_what_is_not_known_is_null_and_the_output_says_why(model):
    model.noise = None
    model.save("m")
    model.vectors.save("v.bin")
    for name, count, reason in [("m", 50, "no record of how"), ("v.bin", None, "no counts")]:
        (entry,) = json.loads(run(f"neighbours {name} pony --json"))
        assert (entry["count"], {each["support"] for each in entry["neighbours"]}) == (
            count,
            {None},
        )
        table, _, note = run(f"neighbours {name} pony").partition("\n\n")
        assert "support" not in table and reason in note


def test_a_notebook_gets_a_table_in_which_words_stay_text(model):
    page = ctxopt.neighbours(model, ["horse", "<b>mare</b>"], 2)._repr_html_()
    assert (page.count("<table>"), page.count("<tr")) == (2, 6)
    assert "&lt;b&gt;mare&lt;/b&gt;" in page and "<b>mare" not in page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"words": "qzxqj"}, "no vector for 'qzxqj'"),
        ({"words": 7}, "A word is a string, not 7"),
        ({"count": 0}, "count is a whole number of 1 or more"),
        ({"examples": 1}, "holds no sentences"),
        ({"corpus": "a.txt"}, "Add --examples"),
        ({"examples": 1, "corpus": "a.txt"}, "no file or folder 'a.txt'"),
        ({"examples": 1, "corpus": "a.txt", "study": "s"}, "not from both"),
        ({"model": "absent"}, "no file, model or study 'absent'"),
        ({"model": "absent.bin"}, "absent.bin cannot be read"),
        ({"model": 3}, "Give a model"),
        ({"target": "V"}, "is no study"),
    ],
)
def test_a_mistake_is_explained(model, arguments, message):
    with pytest.raises(CtxoptError, match=message):
        ctxopt.neighbours(**{"model": model, "words": "horse"} | arguments)
    assert not list(Path().iterdir())


def test_a_lookup_in_a_kept_index_imports_nothing_slow(model):
    model.save("m")
    Path("a.txt").write_text("The horse ate hay. The pony ate hay. So much for that.")
    line = "neighbours m horse --examples 1 --corpus a.txt"
    first = run(line)
    timed = [sys.executable, "-P", "-X", "importtime", "-m", "ctxopt", *line.split()]
    done = subprocess.run(timed, capture_output=True, text=True, check=True)
    imported = {each.split("|")[-1].strip() for each in done.stderr.splitlines()}
    assert "The pony ate hay." in done.stdout == first
    assert imported.isdisjoint({"scipy", "sklearn", "optuna", "jinja2", "pyconll"})
