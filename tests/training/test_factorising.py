import math

import numpy as np
import pytest
from scipy.sparse import csr_array, hstack

import ctxopt
from ctxopt.training import factorising
from ctxopt.training.factorising import factorise, positive_pmi
from helpers import write


class Given:
    def __init__(self, counts):
        self.counts = csr_array(counts, dtype=np.float32)
        self.context_totals = self.counts.sum(axis=0, dtype=float)

    def rows(self, first, end):
        return (self.counts[row : min(row + 50, end)] for row in range(first, end, 50))

    def pmi(self):
        chances = self.context_totals**0.75
        return positive_pmi(self.counts, np.float32(chances / chances.sum()))


def topics(words, contexts, seed):
    random = np.random.default_rng(seed)
    of_words = np.random.default_rng(0).dirichlet([0.1] * 12, words)
    return Given(random.poisson(300 * of_words @ random.dirichlet([0.1] * contexts, 12)))


def exact(matrix, dim, fitted=None):
    _, values, axes = np.linalg.svd(matrix[:fitted], full_matrices=False)
    fading = np.sqrt(1 - values[dim] ** 2 / values[:dim] ** 2)
    return matrix @ axes[:dim].T / values[:dim] * fading


def test_the_pmi_is_smoothed_and_only_the_high_ones_stay():
    counts = csr_array(np.float32([[7, 1, 0], [0, 0, 0], [5, 3, 2]]))
    pmi = positive_pmi(counts, np.float32([0.5, 0.25, 0.25])).toarray()
    # The first row expects 4 and 2, and the last 5, 2.5 and 2.5.
    expected = [[math.log(8 / 5), 0, 0], [0, 0, 0], [0, math.log(4 / 3.5), 0]]
    np.testing.assert_allclose(pmi, expected, rtol=1e-6)


def test_a_row_keeps_its_highest_entries_up_to_the_limit(monkeypatch):
    monkeypatch.setattr(factorising, "MAX_ROW_ENTRIES", 2)
    counts = csr_array(np.float32([[9, 30, 20, 10]]))
    assert positive_pmi(counts, np.float32([0.01] * 4)).indices.tolist() == [1, 2]


@pytest.mark.parametrize("fitted", [300, 170])
def test_the_vectors_are_those_of_an_exact_svd_of_the_parts_side_by_side(monkeypatch, fitted):
    monkeypatch.setattr(factorising, "FITTED_WORDS", fitted)
    parts = [topics(300, 200, 1), topics(300, 90, 2)]
    ours = factorise(parts, 300, 8, seed=1)
    theirs = exact(hstack([part.pmi() for part in parts]).toarray(), 8, fitted)
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-4)


def test_more_dimensions_than_the_counts_have_are_zeros():
    vectors = factorise([Given(9 * np.eye(3))], 3, 70, seed=1)
    assert not vectors[:, 3:].any()
    np.testing.assert_allclose(vectors @ vectors.T, np.eye(3), atol=1e-5)


def test_counts_learn_the_planted_similarities_and_a_seed_repeats(planted):
    model, again = (ctxopt.train(planted[0], "counts:obj dim=20 sample=0") for _ in range(2))
    assert np.array_equal(model.vectors.matrix, again.vectors.matrix)
    scores = {each.subset: each.score for each in ctxopt.evaluate(model, planted[1])}
    assert scores["V"] > 0.5


@pytest.mark.parametrize("text", ["counts", "counts:", "counts dim=5"])
def test_counts_need_contexts(planted, text):
    with pytest.raises(ctxopt.CtxoptError, match="Name the contexts to count"):
        ctxopt.train(planted[0], text)


def test_counts_without_any_pair_are_refused():
    with pytest.raises(ctxopt.CtxoptError, match="no word has one of these contexts"):
        ctxopt.train(write("words.txt", "one\ntwo\n" * 20), "counts:bow:2")
