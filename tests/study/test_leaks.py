"""Nothing that a study scores on is trained on."""

import gzip
import random
import shutil
from itertools import pairwise
from pathlib import Path

import pytest

import ctxopt
from ctxopt import CtxoptError
from helpers import command, finish, scores_by_configuration, stored, write

WORDS = [f"w{number}" for number in range(120)]
GROUPS = [WORDS[start : start + 4] for start in range(0, len(WORDS), 4)]
GROUP_LINES = "".join(", ".join(group) + "\n" for group in GROUPS)
KEYS = {
    "space": "windows",
    "grid": {"size": 2, "weighting": "linear", "position": "symmetric", "cross": "no"},
    "grid.stop": "keep",
    "evaluation.baselines": [],
    "reading.tokenise": True,
    "training": {"dim": 8, "min_count": 1, "sample": 0},
}


@pytest.fixture(autouse=True)
def texts(workspace):
    """Words in random order, which say nothing of the groups."""
    choices = random.Random(0).choices
    write("texts/a.txt", "".join(" ".join(choices(WORDS, k=12)) + "\n" for _ in range(150)))


def new_study(name, benchmark, kind="groups", corpus="texts", **keys):
    keys |= {"name": name, "corpus": corpus, "benchmarks": {"path": str(benchmark), "kind": kind}}
    return ctxopt.create_study(None, KEYS | keys, storage="journal.log")


def scores(*arguments, **keys):
    study = new_study(*arguments, **keys)
    finish(study)
    return scores_by_configuration(study)


COPIES = {
    "texts/notes.txt": GROUP_LINES,
    "texts/deep/er/x.txt.gz": gzip.compress(GROUP_LINES.encode()),
    "texts/windows.txt": "\ufeff" + GROUP_LINES.replace("\n", "\r\n").upper(),
    "texts/tabs.dat": GROUP_LINES.replace(", ", "\t"),
    "texts/some.txt": "".join(" ".join(reversed(group)) + "\n" for group in GROUPS[::-2]),
}


@pytest.mark.parametrize("name", COPIES)
def test_a_copy_of_the_benchmark_in_the_corpus_changes_no_score(name):
    benchmark = write("groups.txt", GROUP_LINES)
    clean = scores("clean", benchmark)
    write(name, COPIES[name])
    assert scores("with-copy", benchmark) == clean


@pytest.mark.parametrize("corpus", ["texts", ".", "texts/*.txt"])
def test_the_benchmark_in_the_corpus_changes_no_score_and_is_named(corpus, caplog):
    caplog.set_level("INFO", "ctxopt")
    inside = scores("inside", write("texts/groups.txt", GROUP_LINES), corpus=corpus)
    assert "groups.txt, a benchmark" in caplog.text
    assert inside == scores("outside", shutil.move("texts/groups.txt", "groups.txt"))


def test_a_test_file_in_the_corpus_changes_no_score():
    lines = GROUP_LINES.splitlines(keepends=True)
    development, test = write("dev.txt", "".join(lines[:15])), "".join(lines[15:])
    clean = scores("clean", development, evaluation={"test": str(write("test.txt", test))})
    inside = str(write("texts/test.txt", test))
    assert scores("inside", development, evaluation={"test": inside}) == clean


def test_ratings_in_the_corpus_change_no_score():
    rows = "".join(f"{a}\t{b}\t{n % 7}\n" for n, (a, b) in enumerate(pairwise(WORDS)))
    ratings = write("ratings.tsv", rows)
    clean = scores("clean", ratings, "similarity")
    write("texts/old.txt", rows.replace("\t", ","))
    assert scores("with-copy", ratings, "similarity") == clean


def test_rows_that_are_pasted_into_a_text_are_refused():
    write("texts/a.txt", Path("texts/a.txt").read_text() + GROUP_LINES)
    with pytest.raises(CtxoptError, match="holds the rows of the benchmark"):
        new_study("s", write("groups.txt", GROUP_LINES))


def test_labelled_texts_are_a_corpus_by_their_text_column_alone():
    lines = Path("texts/a.txt").read_text().splitlines()
    rows = [f"{line},{['sport', 'music'][number % 2]}\n" for number, line in enumerate(lines)]
    table = write("labelled.txt", "text,label\n" + "".join(rows))
    with pytest.raises(CtxoptError, match="--text-column"):
        new_study("whole", table, "labels", table)
    study = new_study("column", table, "labels", table, reading={"text_column": "text"})
    assert stored(study).definition.words == len(WORDS)


def test_a_scorer_refuses_a_corpus_that_holds_its_benchmark():
    benchmark = {"path": write("texts/groups.txt", GROUP_LINES), "kind": "groups"}
    with pytest.raises(CtxoptError, match=r"holds texts/groups\.txt, a benchmark"):
        ctxopt.Scorer("texts", benchmark, {"training.min_count": 1})


def test_joining_phrases_leaves_the_benchmark_out_of_the_new_corpus():
    write("texts/groups.txt", GROUP_LINES)
    joined = command("corpus", "phrases", "texts", "--benchmark=texts/groups.txt", "--kind=groups")
    assert len(joined.stdout.split()) == 150 * 12 + 2 * joined.stdout.count("# newdoc")
