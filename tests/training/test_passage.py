"""The passage trainer: its loops against NumPy, and its gradient against finite differences."""

import platform
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array, random_array
from scipy.special import logsumexp

from ctxopt.embedder.passages import TermCounts
from ctxopt.embedder.vectors import unit_rows
from ctxopt.training import passage_trainer
from ctxopt.training._products import Products
from ctxopt.training._sgns import KERNELS, zero_matrix
from ctxopt.training.passage_step import Batch, PassageDescent
from ctxopt.training.passage_trainer import PassageTraining, SpanSampler, train_passages
from helpers import ROOT

SETTINGS = PassageTraining(epochs=4, lr=0.5, span_lengths=range(2, 5), scale=10, seed=1)


def padded(values):
    matrix = zero_matrix(*values.shape)
    matrix[:, : values.shape[1]] = values
    return matrix


def random_terms(random, passages=30, size=40):
    lengths = random.integers(0, 25, passages)
    tokens = random.integers(size, size=lengths.sum()).astype(np.int32)
    return TermCounts(tokens, np.concatenate([[0], np.cumsum(lengths)]), size)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("rows", "inner", "dim"), [(1, 1, 1), (7, 5, 48), (20, 33, 170)])
def test_products_equal_numpys(kernel, rows, inner, dim):
    random, products = np.random.default_rng(rows), Products(kernel)
    a = random_array(
        (rows, inner), density=0.6, format="csr", dtype=np.float32, random_state=random
    )
    b, out = padded(random.standard_normal((inner, dim))), zero_matrix(rows, dim)
    products.sparse(a.indptr, a.indices, a.data, b, out)
    np.testing.assert_allclose(out, a @ b, atol=1e-5)
    for dense in (a.toarray(), np.asfortranarray(a.toarray())):
        out[:] = 0
        products.dense(dense, b, out)
        np.testing.assert_allclose(out, a @ b, atol=1e-5)


def test_products_refuse_what_would_leave_their_memory():
    products, b, out = Products(KERNELS[0]), zero_matrix(2, 16), zero_matrix(1, 16)
    one = np.ones(1, np.float32)
    for starts, columns in (([0, 1], [2]), ([0, 1], [-1]), ([0, 2], [0]), ([1, 0], [0])):
        with pytest.raises(ValueError, match="sparse"):
            products.sparse(np.int32(starts), np.int32(columns), one, b, out)
    with pytest.raises(ValueError, match="shape"):
        products.dense(np.ones((1, 3), np.float32), b, out)
    with pytest.raises(ValueError, match="row of the table"):
        entries = np.int32([0, 1]), np.int32([0]), one
        products.descend(*entries, b, np.int32([1]), out, one, 1, zero_matrix(1, 16))


@pytest.mark.parametrize(
    ("compiler", "lanes", "emulator"),
    [("aarch64-linux-gnu-gcc", 4, ["qemu-aarch64"]), ("cc", 16, [])],
)
def test_the_loops_for_neon_and_the_tiling_for_avx512(compiler, lanes, emulator):
    if platform.system() != "Linux" or not all(map(shutil.which, [compiler, *emulator])):
        pytest.skip(f"needs {compiler} on Linux")
    kernels, driver = ROOT / "ext/training/kernels", Path(__file__).with_name("products_driver.c")
    flags = ["-O2", "-static", "-Wno-psabi", f"-DLANES={lanes}", "-DTARGET=", f"-I{kernels}"]
    flags += ["-DPRODUCTS_NAME=checked", "-include", "product_loops.h"]
    subprocess.run([compiler, *flags, driver, "-lm", "-o", "driver"], check=True)
    assert subprocess.run([*emulator, "./driver"]).returncode == 0


def summed_loss(table, texts, passages, scale):
    whole, spans, removals = np.split(texts @ table, [passages, (len(texts) + passages) // 2])
    owners = np.arange(passages).repeat(len(spans) // passages)

    def unit(rows):
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    scores = unit(spans) @ unit(whole).T
    own = np.arange(len(spans)), owners
    scores[own] = (unit(spans) * unit(whole[owners] - removals)).sum(axis=1)
    return (logsumexp(scale * scores, axis=1) - scale * scores[own]).sum()


@pytest.mark.parametrize("kernel", KERNELS)
def test_two_steps_are_adagrad_on_the_numerical_gradient(kernel):
    random, passages, dim = np.random.default_rng(0), 5, 6
    texts = random.random((passages * 5, 9)) * (random.random((passages * 5, 9)) < 0.7)
    texts[:, 4] = 0  # a row that no text has
    expected, squares = random.standard_normal((9, dim)), np.zeros((9, 1))
    table = padded(expected)
    descent = PassageDescent(table, passages, 2, 3.0, kernel)
    for _ in range(2):
        loss = summed_loss(expected, texts, passages, 3)
        nudges = 1e-6 * np.eye(expected.size).reshape(-1, *expected.shape)
        gradient = [summed_loss(expected + each, texts, passages, 3) - loss for each in nudges]
        gradient = np.reshape(gradient, expected.shape) / 1e-6
        squares += (gradient**2).sum(axis=1, keepdims=True)
        expected = expected - 0.1 * gradient / np.sqrt(squares + 1e-30)
        with ThreadPoolExecutor(1) as pool:
            found = descent.step(Batch(csr_array(texts.astype(np.float32))), 0.1, pool, threads=2)
        assert found == pytest.approx(loss / (2 * passages), rel=1e-4)
        np.testing.assert_allclose(table[:, :dim], expected, atol=1e-4)
    assert not table[:, dim:].any()


def test_a_span_is_a_stretch_of_its_passage_and_the_rest_is_what_is_left(monkeypatch):
    monkeypatch.setattr(passage_trainer, "_STAYING_SHARE", 0)
    tokens = [0, 1, 1, 2, 1, 3, 4, 0]
    terms = TermCounts(np.int32(tokens), np.array([0, 8]), 5)

    def weights(words):
        counts = np.bincount(words, minlength=5)
        return np.where(counts, 1 + np.log(np.maximum(counts, 1)), 0)

    cuts = [
        (weights(tokens[a : a + n]), weights(tokens[:a] + tokens[a + n :]))
        for n in (2, 3, 4)
        for a in range(9 - n)
    ]
    sampler = SpanSampler(terms, np.ones(5, np.float32), SETTINGS)
    for _ in range(20):
        whole, *others = sampler.texts(np.array([0])).toarray()
        np.testing.assert_allclose(whole, weights(tokens), rtol=1e-6)
        for span, removal in zip(*np.split(np.array(others), 2), strict=True):
            assert any(np.allclose([span, whole - removal], cut, atol=1e-6) for cut in cuts)


def test_any_number_of_threads_gives_the_same_table_and_the_loss_falls(monkeypatch):
    monkeypatch.setattr(passage_trainer, "BATCH_PASSAGES", 13)
    random = np.random.default_rng(1)
    terms, start = random_terms(random), unit_rows(random.standard_normal((40, 20), np.float32))
    table, record = train_passages(terms, start, replace(SETTINGS, epochs=20))
    assert np.mean(record.losses[-3:]) < 0.8 * record.losses[0]
    for threads in (2, 5):
        again, _ = train_passages(terms, start, replace(SETTINGS, epochs=20, threads=threads))
        np.testing.assert_array_equal(again, table)
    assert not np.allclose(
        train_passages(terms, start, replace(SETTINGS, epochs=20, seed=2))[0], table
    )


@pytest.mark.parametrize("starts", [[0, 1, 2, 3], [0, 3]], ids=["single words", "one passage"])
def test_with_nothing_to_tell_apart_the_rows_keep_their_directions(starts):
    terms, start = TermCounts(np.int32([0, 1, 2]), np.array(starts), 3), np.eye(3, dtype="f4")
    table, _ = train_passages(terms, start, SETTINGS)
    np.testing.assert_allclose(unit_rows(table), start, atol=1e-6)
