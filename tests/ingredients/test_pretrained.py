"""The ingredient `pretrained:FILE`."""

import numpy as np
import pytest
from gensim.models import KeyedVectors

import ctxopt
from ctxopt import CtxoptError
from ctxopt.ingredients.configuration import parse_configuration
from helpers import QUICK, SMALL, command, finish, new_study, write


def saved(name, words, seed=0):
    vectors = KeyedVectors(3)
    vectors.add_vectors(words, np.random.default_rng(seed).normal(size=(len(words), 3)))
    vectors.save_word2vec_format(write(name, ""), binary=True)
    return vectors


def test_it_has_the_files_vectors_for_the_corpuss_words_and_ordinary_ones(planted):
    theirs = saved("v.bin", ["robin", "Verb0", "noun1", "99", "привет"])
    ours = ctxopt.train(planted[0], "pretrained:v.bin").vectors
    assert sorted(ours.words) == ["noun1", "robin", "verb0"]
    assert np.array_equal(ours["verb0"], theirs["Verb0"])


def test_a_blend_follows_a_changed_file_and_its_folder_has_no_path(planted, workspace):
    text = f"obj & pretrained:{workspace}/my files/a%26b.bin"
    assert parse_configuration(text).text == text
    for seed in (0, 1):
        theirs = saved("my files/a&b.bin", ["verb0", "verb1"], seed)
        model = ctxopt.train(planted[0], text, QUICK)
        assert model.vector("verb0")[16:] * 2**0.5 == pytest.approx(
            theirs.get_vector("verb0", norm=True), abs=1e-6
        )
    model.save("m")
    assert "& pretrained:a%26b.bin revision=" in model.configuration
    assert not any(b"my files" in file.read_bytes() for file in (workspace / "m").iterdir())
    assert "not stated" in (workspace / "m/README.md").read_text()


def test_it_is_a_baseline_that_can_be_the_answer(planted):
    ctxopt.train(planted[0], "obj+prep", QUICK).vectors.save("good.bin")
    keys = SMALL | {"search.bags": ["amod", "adv"], "evaluation.baselines": ["pretrained:good.bin"]}
    study = new_study(planted, keys)
    answer = finish(study).results[0].answer
    assert answer.source == "pretrained:good.bin"
    assert study.export("m/") == pytest.approx(answer.score, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "message"), [("none.bin", "no file or folder"), ("v.bin", "no vector for any word")]
)
def test_a_useless_file_is_explained(planted, name, message):
    saved("v.bin", ["zebra"])
    with pytest.raises(CtxoptError, match=message):
        ctxopt.train(planted[0], f"pretrained:{name}")


def test_the_output_never_replaces_it(planted):
    saved("v.bin", ["verb0"])
    done = command("train", "--corpus", planted[0], "--contexts=pretrained:v.bin", "-o", "v.bin")
    assert "one of the inputs" in done.stderr
