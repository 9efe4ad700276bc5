"""A benchmark's `words` are all that its outcomes depend on."""

import numpy as np
import pytest

from ctxopt import Vectors
from ctxopt.api.scores import read_benchmarks
from ctxopt.embedder.lookup import WordLookup
from helpers import write

ROWS = {
    "similarity": "W{a}\tw{b}-x\t{a}",
    "questions": "W{a}\tw{b} x\tw{c}",
    "groups": "W{a}\tw{b} x\tw{c}",
    "labels": "label{label}\tW{a} w{b} w{c} !",
}


def saved(name, kind, numbers):
    rows = [ROWS[kind].format(a=n, b=n + 100, c=n + 200, label=n % 2) for n in numbers]
    return write(name, "\n".join(rows))


@pytest.mark.parametrize(
    ("kind", "has_test"), [*((kind, False) for kind in ROWS), ("labels", True)]
)
def test_the_vectors_of_other_words_change_no_outcome(kind, has_test):
    words = ["!", *(f"w{n}{end}" for n in range(300) for end in ("", "_x"))]
    vectors = Vectors(words, np.random.default_rng(0).normal(size=(601, 4)).astype(np.float32))
    test = saved("test.tsv", kind, range(30, 60)) if has_test else None
    entry = {"path": saved("b.tsv", kind, range(30)), "kind": kind}
    (benchmark,) = read_benchmarks(entry, test).values()
    own = sorted(benchmark.words() & set(words))
    assert len(own) < 200
    few = Vectors(own, np.array([vectors[word] for word in own]))
    expected = benchmark.outcomes(vectors, WordLookup(words))
    assert not np.isnan(expected).any()
    assert benchmark.outcomes(few, WordLookup(own)).tolist() == expected.tolist()


def test_analogies_rank_the_whole_vocabulary():
    assert read_benchmarks(write("b.txt", ": section\na b c d\n"))["b"].words() is None
