import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA

from ctxopt.embedder.projection import Blend, Member, Moments
from ctxopt.embedder.vectors import unit_rows


def members(seed, dims=(3, 5), words=60):
    random = np.random.default_rng(seed)
    shapes = [(words, dim) for dim in dims]
    return [np.float32(random.normal(0.5, np.arange(1, dim + 1), (n, dim))) for n, dim in shapes]


def blend(matrices, weights, whiten=None, max_dim=None):
    words = np.arange(len(matrices[0]))
    tables = [Member(number, matrix, words) for number, matrix in enumerate(matrices)]
    return Blend(tables, weights, words, whiten, max_dim, Moments())[:]


def cosines(matrix):
    return unit_rows(matrix) @ unit_rows(matrix).T


@given(st.integers(0, 1000), st.floats(0.1, 16), st.floats(0.1, 16))
def test_a_blends_cosine_is_the_weighted_mean_of_its_members(seed, first, second):
    a, b = members(seed)
    expected = (first * cosines(a) + second * cosines(b)) / (first + second)
    assert np.allclose(cosines(blend([a, b], [first, second])), expected, atol=1e-5)


@pytest.mark.parametrize("power", [0, 0.25, 0.5])
def test_whitening_agrees_with_scikit_learn(power):
    a, b = members(1)
    joined = np.hstack([unit_rows(a) * 0.25**0.5, unit_rows(b) * 0.75**0.5])
    pca = PCA().fit(joined)
    expected = pca.transform(joined) * pca.explained_variance_**-power
    assert np.allclose(cosines(blend([a, b], [1, 3], power)), cosines(expected), atol=1e-4)


def test_the_other_members_decide_for_a_word_that_one_lacks():
    a = np.float32([[1, 0], [1, 1], [0, 0]])
    b = np.float32([[0, 1], [1, 0], [3, 4]])
    # Word 2 has only b's columns, which hold half of word 0's squared length.
    assert cosines(blend([a, b], [1, 1]))[0, 2] == pytest.approx(0.8 * 0.5**0.5)
    assert not blend([a, b], [1, 1], whiten=0)[2, :2].any()


def test_a_word_that_no_member_has_stays_empty_under_whitening():
    a, b = members(2)
    a[7], b[7] = 0, 0
    assert not blend([a, b], [1, 1], whiten=0.25)[7].any()


def test_a_cut_to_the_rank_of_the_vectors_keeps_every_cosine():
    (low,) = members(3, dims=[4])
    wide = low @ np.float32(np.random.default_rng(0).normal(size=(4, 12)))
    assert np.allclose(cosines(blend([wide], [1], max_dim=4)), cosines(wide), atol=1e-4)
    assert not np.allclose(cosines(blend([wide], [1], max_dim=2)), cosines(wide), atol=0.1)


def test_a_whitened_cut_keeps_scikit_learns_first_components():
    a, b = members(4)
    joined = np.hstack([unit_rows(a), unit_rows(b)])
    pca = PCA(3).fit(joined)
    expected = pca.transform(joined) * pca.explained_variance_**-0.25
    assert np.allclose(cosines(blend([a, b], [1, 1], 0.25, 3)), cosines(expected), atol=1e-4)
