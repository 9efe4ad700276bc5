"""The real model2vec, sentence-transformers and spaCy load our exports."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ctxopt
from helpers import command, write

KNOWN = ["We don't tax the Nation's JOBS, do we?", "War (and peace) in 1990.", "we’re  free\nnow"]
UNSEEN = ["goverment qzxqj", "peace qzxqj", "", "?!", "jobs " * 700 + "war " * 700]


def model2vec(folder):
    from model2vec import StaticModel

    return StaticModel.from_pretrained(folder).encode


def sentence_transformers(folder):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(folder, device="cpu").encode


@pytest.mark.parametrize("program", [model2vec, sentence_transformers])
def test_a_model2vec_folder_gives_the_same_vectors_in_any_program(english, program):
    english.save("m", "model2vec")
    theirs = program("m")(KNOWN + UNSEEN)
    assert np.allclose(theirs, ctxopt.load("m").encode(KNOWN + UNSEEN), atol=1e-4)
    # It differs from the whole model only for words that the corpus lacked.
    assert np.allclose(theirs[:3], english.encode(KNOWN), atol=1e-4)
    assert not theirs[3].any()
    assert np.allclose(theirs[4], english.encode("peace"), atol=1e-4)


def test_the_lines_on_a_model2vec_card_run(english):
    english.save("m", "model2vec")
    names, card = {}, Path("m/README.md").read_text()
    exec(card.split("```python")[1].split("```")[0].replace("FOLDER", "m"), names)
    assert names["vectors"].shape == (2, 48)


def test_a_language_without_spaces_is_refused_before_any_training(own_cache):
    flags = "--language=zh", "--contexts=bow:2", "--min-count=1", "--format=model2vec", "-o", "m"
    done = command("train", "--corpus", write("a.txt", "我们热爱和平。" * 50), *flags)
    assert "written without spaces" in done.stderr
    assert not own_cache.exists()


def test_spacy_takes_a_word_file_of_forms(english):
    import spacy

    english.form_vectors().save("forms.vec")
    arguments = ["-m", "spacy", "init", "vectors", "en", "forms.vec", "pipeline", "--attr", "LOWER"]
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    for token in spacy.load("pipeline")("nations paid taxes"):
        assert token.vector == pytest.approx(english.vector(token.text), abs=1e-5)
