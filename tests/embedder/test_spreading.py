import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import ctxopt
from ctxopt.embedder import spreading
from ctxopt.embedder.spreading import Spread
from ctxopt.embedder.vectors import unit_rows
from helpers import QUICK


class Copying:
    """A matrix that gives copies of its rows, as a blend does."""

    def __init__(self, matrix):
        self.matrix, self.shape = unit_rows(np.float32(matrix)), np.shape(matrix)

    def __getitem__(self, rows):
        return self.matrix[rows].copy()


def test_a_step_worked_out_on_paper():
    # The cosines above 0 are ab = 0.6 and bc = 0.8, so the cubes add up to 0.216, 0.728 and 0.512.
    a, b, c = rows = np.float32([[1, 0], [0.6, 0.8], [0, 1]])
    moved = Spread(Copying(rows), 1)[:]
    towards = np.log(0.512 / 0.216) / 3
    away = np.log(0.728 / 0.512) / 3
    assert moved[0] == pytest.approx(unit_rows(a + towards * b), abs=1e-6)
    assert moved[1] == pytest.approx(unit_rows(b - away * (0.6 * a + 0.8 * c)), abs=1e-6)
    assert moved[2] == pytest.approx(c)  # its density is the median


def test_synonyms_on_their_own_overtake_the_members_of_a_crowd():
    random = np.random.default_rng(0)

    def group(size, cosine):
        centre, own = unit_rows(random.normal(size=200)), unit_rows(random.normal(size=(size, 200)))
        return cosine**0.5 * centre + (1 - cosine) ** 0.5 * own

    rows = Copying(np.vstack([group(60, 0.5), *(group(2, 0.45) for _ in range(150))]))

    def auc(matrix):
        cosines = (matrix[0::2] * matrix[1::2]).sum(axis=1)
        return roc_auc_score(np.arange(len(cosines)) >= 30, cosines)

    assert auc(rows[:]) < 0.3
    assert auc(Spread(rows, 1)[:]) > 0.95


@given(st.integers(0, 1000), st.integers(1, 40), st.floats(0.1, 4))
def test_a_row_has_length_1_and_is_the_same_whatever_is_asked_for_with_it(seed, words, strength):
    random = np.random.default_rng(seed)
    spread = Spread(Copying(random.normal(size=(words, 16))), strength)
    whole, some = spread[:], random.permutation(words)[:3]
    assert np.linalg.norm(whole, axis=1) == pytest.approx(1, abs=1e-5)
    assert np.allclose(spread[some], whole[some], atol=1e-4)


def test_equal_rows_stay_equal_and_an_empty_one_stays_empty(monkeypatch):
    monkeypatch.setattr(spreading, "REFERENCE_WORDS", 10)
    monkeypatch.setattr(spreading, "_BLOCK_WORDS", 7)
    matrix = np.random.default_rng(1).normal(size=(30, 16))
    matrix[29], matrix[3] = matrix[0], 0  # rows 0 and 3 are references, and 29 is none
    moved = Spread(Copying(matrix), 1)[:]
    assert np.allclose(moved[29], moved[0], atol=1e-6)
    assert not np.allclose(moved[0], unit_rows(matrix[0]), atol=1e-3)
    assert not moved[3].any()


@pytest.mark.parametrize("text", ["obj", "obj & prep whiten=0.125 max_dim=9"])
def test_a_model_is_spread_last_and_saved_so(planted, text):
    plain = ctxopt.train(planted[0], text, QUICK).vectors.matrix
    ctxopt.train(planted[0], f"{text} spread=1.5", QUICK).save("model")
    loaded = ctxopt.load("model")
    assert loaded.configuration.endswith(" spread=1.5")
    assert np.allclose(loaded.vectors.matrix, Spread(Copying(plain), 1.5)[:], atol=2e-3)
    assert not np.allclose(loaded.vectors.matrix, unit_rows(plain), atol=2e-2)
