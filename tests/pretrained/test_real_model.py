"""With the smallest real model from the hub. `make test-downloads` runs these."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from gensim.test.utils import datapath

import ctxopt
from helpers import command

pytestmark = pytest.mark.downloads
MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def test_a_study_builds_on_it_and_its_export_knows_ordinary_words_without_torch(speeches):
    data = "--corpus", *sorted(speeches.iterdir()), "--benchmark", datapath("wordsim353.tsv")
    flags = "--language=en", "--budget=15m", "--set=search.models=3", "--defer-tracking"
    flags += "--set=training.epochs=3", "--workers=1"
    done = command("study", "create", "--name=s", *data, *flags, "--pretrained", MODEL)
    assert "The pretrained model helped" in done.stdout, done.stderr
    study = ctxopt.load_study("s")
    versus = study.result().results[0].answer.versus
    assert versus[f"whole:{MODEL}"].held_out > 0.65 > 0.4 > versus["corpus-only"].held_out
    assert study.export("m/") > 0.65
    assert "apache-2.0" in Path("m/README.md").read_text()

    assert not any(re.search(r"\bsofa", file.read_text()) for file in speeches.iterdir())
    script = (
        "import sys, ctxopt; a, b, c = ctxopt.load('m').encode(['Sofas', 'couch', 'senate']);"
        "assert a @ b > 0.4 > 0.2 > a @ c; assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
