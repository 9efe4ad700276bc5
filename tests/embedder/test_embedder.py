"""What an application does with a model: texts, words and neighbours."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import ctxopt
from ctxopt import CtxoptError, Embedder
from ctxopt.embedder import encoder
from ctxopt.embedder.analyser import ModelAnalyser
from ctxopt.embedder.pooling import HALF_WEIGHT_SHARE
from ctxopt.embedder.vocabulary import Vocabulary

PIECES = [
    "the",
    "War",
    "taxes,",
    "don't",
    "(peace)",
    "goverment",
    "U.S.",
    "?!",
    "qzxqj",
    "é",
    "和平",
]
PIECES += [" ", " ", "\n", "\t", "\u00a0", "\u2003", "\0", "\x1c", "-", "_", "\ud800", "1,000.5"]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=6)


def test_a_texts_vector_is_the_weighted_sum_worked_out_on_paper():
    # "the" has 300 times the share at which a word counts half, and "cat" has just that share.
    share = round(1e6 * HALF_WEIGHT_SHARE)
    counts = np.array([300 * share, 10**6 - 301 * share, share])
    model = Embedder(ModelAnalyser(Vocabulary(["the", ".", "cat"], counts)), np.eye(3, dtype="f"))
    expected = np.array([2 / 301, 0, 1 / 2])
    assert model.encode("The cat, the.") == pytest.approx(expected / np.linalg.norm(expected))


def test_rows_have_length_one_or_are_zeros(english):
    vectors = english.encode(["Taxes and jobs.", "", "?!", "qzxqj 918273645", "war " * 100_000])
    assert (vectors.dtype, vectors.shape) == (np.float32, (5, 48))
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 0, 0, 0, 1])
    assert english.encode([]).shape == (0, 48)
    assert english.encode("Taxes and jobs.").tolist() == vectors[0].tolist()


@pytest.mark.parametrize("kind", [tuple, iter, np.array, pd.Series])
def test_texts_may_come_in_any_container(english, kind):
    texts = ["peace", "war and taxes"]
    assert np.array_equal(english.encode(kind(texts)), english.encode(texts))


@pytest.mark.parametrize("texts", [["war", None], ["war", float("nan")], [["war"]], 7, [b"war"]])
def test_what_is_no_text_is_refused(english, texts):
    with pytest.raises(CtxoptError, match=r"encode takes strings, but text \d is"):
        english.encode(texts)


@given(TEXTS)
@example(["war\0peace", "war\x1cpeace", "wa\ud800r"])
def test_the_compiled_loops_agree_with_the_sparse_product(english, texts):
    assert np.allclose(english.encode(texts), english.text_vectors(texts), atol=1e-5)


def test_a_vector_depends_on_no_other_text_batch_or_thread(english, speeches, monkeypatch):
    texts = [line for file in sorted(speeches.iterdir())[:4] for line in file.open()]
    texts = [text.replace("tion", "toin") for text in texts]
    expected = english.text_vectors(texts)
    monkeypatch.setattr(encoder, "_MAX_KEPT", 500)
    monkeypatch.setattr(encoder, "_BATCH_CHARACTERS", 3000)
    monkeypatch.setattr(encoder, "_THREAD_PIECES", 50)
    with ThreadPoolExecutor(3) as pool:
        for found in pool.map(english.encode, [texts] * 3):
            assert np.allclose(found, expected, atol=1e-5)
    assert np.allclose(english.encode(texts[7]), expected[7], atol=1e-5)


@pytest.mark.parametrize("typed", ["Nations", "NATION", " nations ", "nation's", "nation’s"])
def test_a_word_is_found_as_it_is_typed(english, typed):
    assert np.array_equal(english.vector(typed), english.vectors["nation"])


def test_a_phrase_is_pooled_like_a_text(english):
    vector = english.vector("health care")
    assert vector / np.linalg.norm(vector) == pytest.approx(english.encode("health care"), abs=1e-5)


def test_neighbours_leave_out_the_words_own_forms_and_repeat_no_lemma(speeches):
    keys = {"training": {"dim": 16, "epochs": 2}}
    model = ctxopt.train(speeches, "bow:2 & bow:2 unit=lemma weight=9", keys)
    assert {"tax", "taxes", "job", "jobs"} <= set(model.vectors.words)
    found = [word for word, _ in model.neighbours("Taxes", 10_000)]
    assert not {"tax", "taxes"} & set(found)
    assert len({"job", "jobs"} & set(found)) == 1


def test_neighbours_of_a_vector_are_those_of_a_plain_product(english):
    vector = english.encode("jobs and wages")
    cosines = english.vectors.matrix @ vector
    expected = [english.vectors.words[row] for row in np.argsort(-cosines)[:5]]
    words, found = zip(*english.neighbours(vector.tolist(), 5), strict=True)
    assert list(words) == expected
    assert found == pytest.approx(np.sort(cosines)[:-6:-1], abs=1e-5)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("qzxqj", "knows no word that is spelled like it"),
        ("", "no vector for ''"),
        ("918273645", "no vector"),
        ([1, 2], "a vector of 48 finite numbers"),
        ([np.nan] * 48, "finite"),
        (None, "Give a word"),
        ([0] * 48, "zeros has no neighbours"),
    ],
)
def test_what_has_no_neighbours_is_explained(english, given, message):
    with pytest.raises(CtxoptError, match=message):
        english.neighbours(given)


def test_a_pickled_model_is_the_same(english):
    english.encode("so that it has an encoder, with a lock")
    again = pickle.loads(pickle.dumps(english))
    texts = ["Goverment spending", "unpeaceful"]
    assert np.array_equal(again.encode(texts), english.encode(texts))
    assert (again.configuration, again.unit) == (english.configuration, "lemma")


def test_an_unseen_inflection_has_its_lemmas_vector(english):
    assert "senates" not in english
    assert np.array_equal(english.vector("Senates"), english.vector("senate"))
    assert "senate" not in dict(english.neighbours("senates"))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("goverment", "government"),
        ("cnogress", "congress"),
        ("econimy", "economy"),
        ("peacce", "peace"),
    ],
)
def test_a_slip_is_nearest_to_the_word_that_was_meant(english, typed, meant):
    assert english.neighbours(typed)[0][0] == meant
    assert english.encode(typed) @ english.encode(meant) > 0.99


def test_an_unseen_compound_is_made_of_words_that_share_its_parts(english):
    assert "hospitalworker" not in english
    parts = {english.lookup.words[row] for row in english.weights_of("hospitalworker")}
    assert "hospital" in parts and any(part.endswith("worker") for part in parts)


def test_any_two_known_words_joined_get_a_vector(english):
    parts = ["war", "sea", "air", "men", "ships", "lands", "ways", "was", "are", "went", "days"]
    assert all(part in english for part in parts)
    assert english.encode([a + b for a in parts for b in parts]).any(axis=1).all()


def test_random_letters_seldom_get_a_vector(english):
    draw = random.Random(0)
    strings = ["".join(draw.choices("abcdefghijklmnopqrstuvwxyz", k=8)) for _ in range(300)]
    assert english.encode(strings).any(axis=1).mean() < 0.1
