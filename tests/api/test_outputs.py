"""Nothing is written over what is not ours to replace."""

import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import ctxopt
from helpers import SMALL, command, finish, new_study, write

VECTORS = ctxopt.Vectors(["a"], np.ones((1, 1), np.float32))


@pytest.mark.parametrize("output", ["texts/c.txt", "texts/../texts/c.txt", "link.txt", "stop.txt"])
def test_train_does_not_replace_its_inputs(output):
    corpus, stop = write("texts/c.txt", "a b\n" * 20), write("stop.txt", "the")
    Path("link.txt").symlink_to(corpus)
    flags = "--corpus=texts", "--contexts=bow:1", "--set=contexts.stop_words=stop.txt"
    assert "is one of the inputs" in command("train", *flags, "-o", output).stderr
    assert (corpus.read_text(), stop.read_text()) == ("a b\n" * 20, "the")


def test_a_report_or_an_export_replaces_no_input_storage_or_study_file(planted):
    ratings = write("ratings.txt", planted[1].read_text())
    study = new_study((planted[0], ratings), SMALL)
    finish(study, max_trials=1)
    new_study(planted, SMALL, storage=None)
    write("mine.toml", "seed = 2")
    os.link("journal.log", "journal.txt")
    for write_to, name, what in [
        (study.report, "studies/optuna.db", "a storage"),
        (study.report, "journal.log", "a storage"),
        (study.report, "mine.toml", "a study file"),
        (study.report, "ratings.txt", "one of the inputs"),
        (study.export, "ratings.txt", "one of the inputs"),
        (study.export, "journal.txt", "a storage"),
    ]:
        before = Path(name).read_bytes()
        with pytest.raises(ctxopt.CtxoptError, match=f"{name} is {what}"):
            write_to(name)
        assert Path(name).read_bytes() == before
    for _ in range(2):  # an earlier report is ours to replace
        study.report("report.html")


@pytest.mark.parametrize("name", ["notes.txt", "notes.db", "other.db"])
def test_a_file_that_is_no_storage_is_left_untouched(planted, name):
    write("notes.txt", "Buy milk.\n")
    write("notes.db", "Buy milk.\n" * 20)
    with closing(sqlite3.connect("other.db")) as connection:
        connection.execute("CREATE TABLE experiments (name)")
    before = Path(name).read_bytes()
    with pytest.raises(ctxopt.CtxoptError, match=name):
        new_study(planted, storage=name)
    assert Path(name).read_bytes() == before


def test_optunas_database_is_not_taken_for_mlflows(planted):
    new_study(planted, SMALL, storage=None)
    study = ctxopt.load_study("s", tracking_uri="sqlite:///studies/optuna.db")
    with pytest.raises(ctxopt.CtxoptError, match="not one of MLflow"):
        study.sync()


def test_a_link_stays_a_link_and_a_pipe_a_pipe():
    Path("link.vec").symlink_to(write("elsewhere/v.vec", "old"))
    VECTORS.save("link.vec")
    assert (Path("link.vec").is_symlink(), Path("elsewhere/v.vec").read_text()) == (
        True,
        "1 1\na 1\n",
    )
    os.mkfifo("pipe.vec")
    with ThreadPoolExecutor() as pool:
        read = pool.submit(Path("pipe.vec").read_text)
        VECTORS.save("pipe.vec")
    assert (Path("pipe.vec").is_fifo(), read.result()) == (True, "1 1\na 1\n")
