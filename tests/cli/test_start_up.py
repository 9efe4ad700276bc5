"""A quick command imports nothing slow that it does not need."""

import subprocess
import sys

import pytest

import ctxopt
from helpers import write

STUDIES = {"optuna", "sqlalchemy", "mlflow", "plotly", "ctxopt.study.settings"}
TRAINING = {"scipy", "simplemma", "bm25s", "tokenizers", "ctxopt.corpus.sources"}
TEXT = "The miller grinds wheat all day. A ferry (the old one) crosses the river. " * 10


def imported_by(*arguments):
    timed = [sys.executable, "-P", "-X", "importtime", "-m", "ctxopt", *arguments]
    done = subprocess.run(timed, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    return imported


def test_help():
    assert not imported_by("--help") & (STUDIES | TRAINING | {"numpy"})


def test_the_list_of_studies():
    assert not imported_by("study", "list") & {"mlflow", "optuna_dashboard", "sklearn"}


def test_a_training_and_then_the_neighbours_of_a_known_word():
    arguments = "--corpus", write("a.txt", TEXT), "--contexts=bow:2", "--sample=0", "-o", "m/"
    assert not imported_by("train", *arguments) & (STUDIES | {"tokenizers"})
    assert not imported_by("neighbours", "m", "miller") & (STUDIES | TRAINING)


@pytest.mark.parametrize("contexts", ["auto:search", "bow:2 sample=0"])
def test_a_search_of_documents_that_have_been_indexed(contexts):
    ctxopt.train(write("docs/a.txt", TEXT).parent, contexts).save("m")
    arguments = "search", "m", "--corpus", "docs", "old ferry"
    assert not imported_by(*arguments) & STUDIES
    assert not imported_by(*arguments) & (STUDIES | TRAINING)
