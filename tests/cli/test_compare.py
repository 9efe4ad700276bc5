import json
from functools import partial

import numpy as np
import pytest
from scipy.spatial.distance import cosine
from scipy.stats import spearmanr

import ctxopt
from helpers import QUICK, SMALL, command, finish, new_study, run, typeset, write


@pytest.fixture
def files(planted):
    """Good vectors, and poor ones that lack ten verbs."""
    good = ctxopt.train(planted[0], "obj+prep", QUICK).vectors
    poor = ctxopt.train(planted[0], "amod", QUICK).vectors
    words = [word for word in poor.words if word not in {f"verb{n}" for n in range(10)}]
    poor = ctxopt.Vectors(words, np.array([poor[word] for word in words]))
    good.save("good.bin")
    poor.save("poor.vec")
    return good, poor


def test_both_are_scored_on_the_items_that_both_cover(planted, files):
    printed = command("compare", "good.bin", "poor.vec", "--benchmark", planted[1], "--json")
    verbs = next(row for row in json.loads(printed.stdout) if row["subset"] == "V")
    rows = [line.split("\t") for line in planted[1].read_text().splitlines() if "\tV\t" in line]
    shared = [row for row in rows if row[0] in files[1] and row[1] in files[1]]
    ratings = [float(row[3]) for row in shared]
    expected = [
        spearmanr([1 - cosine(each[a], each[b]) for a, b, *_ in shared], ratings).statistic
        for each in files
    ]
    assert verbs["scores"] == pytest.approx(expected, abs=1e-4)
    assert verbs["difference"] == verbs["scores"][0] - verbs["scores"][1]
    assert 0.5 < verbs["interval"][0] < verbs["difference"] < verbs["interval"][1]
    assert (verbs["items"], verbs["covered"]) == (len(shared), [240, len(shared)])

    table = command("compare", "poor.vec", "good.bin", "--benchmark", planted[1], planted[1]).stdout
    assert "A is poor.vec, and B is good.bin" in table
    assert any(line.split()[1:2] == ["V"] and " B " in line for line in table.splitlines())


def test_a_finished_study_stands_for_its_answer(planted, files, caplog):
    study = new_study(planted, SMALL)
    compare = partial(ctxopt.compare, benchmarks=planted[1], storage="journal.log")
    with pytest.raises(ctxopt.CtxoptError, match="has not finished"):
        compare("s", "good.bin")
    finish(study)
    found = compare("s", "good.bin")
    assert {(row.difference, row.interval) for row in found} == {(0, (0, 0))}
    assert "chose its answer by 240 of the items" in caplog.text
    with pytest.raises(
        ctxopt.CtxoptError, match=r"no file, model or study 'god.bin'. The studies are: s"
    ):
        compare("s", "god.bin")


def test_a_guessed_word_is_scored_but_not_covered(english):
    ratings = write("r.tsv", "war\tpeace\t1\ntax\tjobs\t2\ngoverment\tsenate\t3")
    (both,) = ctxopt.compare(english, english, ratings)
    (with_file,) = ctxopt.compare(english, english.vectors, ratings)
    assert (both.items, both.covered) == (3, (2, 2))
    assert (with_file.items, with_file.covered) == (1, (2, 1))


def test_an_objective_compares_models_folders_and_files(planted, files):
    def firsts(vectors):
        values = [vectors[f"verb{number}"][0] for number in range(10, 30)]
        return {"each": values, "one": len(vectors)}

    ctxopt.train(planted[0], "obj+prep", QUICK).save("m")
    rows = {row.subset: row for row in ctxopt.compare("m", "poor.vec", objective=firsts)}
    expected = [np.mean(firsts(vectors)["each"]) for vectors in files]
    assert rows["each"].scores == pytest.approx(expected, abs=1e-4)
    assert rows["each"].interval[0] < rows["each"].difference < rows["each"].interval[1]
    assert (rows["one"].scores, rows["one"].interval) == (tuple(map(len, files)), None)
    assert rows["each"].covered == (None, None)

    write("own.py", "def sizes(vectors): return {str(n): len(vectors) for n in range(12)}")
    found = ctxopt.compare(ctxopt.load("m"), files[1], planted[1], objective="own.py:sizes")
    printed = run(f"compare m poor.vec --benchmark {planted[1]} --objective own.py:sizes --json")
    assert [row["items"] for row in json.loads(printed)] == [
        row["items"] for row in found.to_json()
    ]
    assert (found[0].benchmark, found[0].interval, found[-1].subset) == ("objective", None, "N")
    assert "objective" in run("compare m poor.vec --objective own.py:sizes")


def test_its_table_compiles_and_a_notebook_shows_it(planted, files):
    files[0].save("a_&<b>%.bin")
    found = ctxopt.compare("a_&<b>%.bin", "poor.vec", planted[1])
    assert run(f"compare a_&<b>%.bin poor.vec --benchmark {planted[1]} --latex") == found.latex()
    assert "a_&amp;&lt;b&gt;%.bin" in found._repr_html_() and "<b>" not in found._repr_html_()
    verbs = next(row for row in found if row.subset == "V")
    assert rf"{verbs.scores[0]:.3f}\rlap{{\textsuperscript{{$\uparrow$}}}}" in found.latex()
    page = typeset(found.latex(["R&D 5%", "a_b"]))
    assert "R&D 5%" in page and "[{:.3f}, {:.3f}]".format(*verbs.interval) in page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Name a benchmark"),
        ({"benchmarks": len}, "Give a function as objective="),
        ({"objective": 3}, "The objective is a function"),
        ({"objective": len, "b": None}, "Give a model"),
        ({"objective": lambda vectors: vectors["c"]}, "The objective .*failed"),
        ({"objective": lambda vectors: vectors.matrix}, "the same names and number of scores"),
    ],
)
def test_wrong_arguments(arguments, message):
    a, b = (ctxopt.Vectors(list(words), np.eye(len(words))) for words in ("a", "ab"))
    with pytest.raises(ctxopt.CtxoptError, match=message):
        ctxopt.compare(**{"a": a, "b": b} | arguments)
