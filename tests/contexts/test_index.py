"""The building of an index, against the same steps in plain Python."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxopt.contexts import pair_table_writer
from ctxopt.contexts._pairs import pairs_of_arcs
from ctxopt.contexts.pair_table import PairTable
from ctxopt.contexts.pair_table_writer import count_keys, write_table
from ctxopt.corpus import store
from helpers import pairs_of

# The label 0 is in one bag, 1 in none, and 2 in two.
SUFFIXES = np.array([[[0, 1], [-1, -1]], [[-1, -1], [-1, -1]], [[2, 3], [4, 4]]], np.int32)
WORDS = np.array([7, 0, 7, 2**31 - 1], np.int32)


def columns(arcs):
    return np.array(arcs, np.int32).reshape(-1, 3).T.copy()


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.integers(0, 2))))
def test_pairs_come_by_token_and_then_by_arc_and_bag(arcs):
    expected = []
    for head, modifier, label in arcs:
        for suffix, inverse in SUFFIXES[label].tolist():
            if suffix >= 0:
                expected.append((head, suffix << 32 | int(WORDS[modifier])))
                expected.append((modifier, inverse << 32 | int(WORDS[head])))
    expected.sort(key=lambda pair: pair[0])
    words, keys = pairs_of_arcs(WORDS, *columns(arcs), SUFFIXES)
    assert words.tolist() == [WORDS[token] for token, _ in expected]
    assert keys.tolist() == [key for _, key in expected]


@pytest.mark.parametrize("arc", [(4, 0, 0), (0, -1, 0), (0, 1, 3)])
def test_an_arc_outside_its_tables_is_refused(arc):
    with pytest.raises(ValueError, match="outside"):
        pairs_of_arcs(WORDS, *columns([arc]), SUFFIXES)


def test_keys_are_counted_as_numpy_counts_them():
    keys = np.random.default_rng(0).integers(-3000, 3000, 20_000) << 32
    found = count_keys(np.array_split(keys, 7))
    np.testing.assert_array_equal(found, np.unique(keys, return_counts=True))


BLOCKS = st.lists(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9))), max_size=4)


@given(blocks=BLOCKS, min_count=st.integers(1, 3))
def test_a_table_keeps_frequent_contexts_by_count_and_then_key(monkeypatch, blocks, min_count):
    monkeypatch.setattr(pair_table_writer, "_BLOCK_BYTES", 24)
    source = SimpleNamespace(
        pairs=lambda: (np.array(block, np.int64).reshape(-1, 2).T.copy() for block in blocks),
        words=lambda: ["a", "b", "c"],
        describe=lambda key: (str(key), "group"),
    )
    pairs = [pair for block in blocks for pair in block]
    counts = Counter(key for _, key in pairs)
    keys = sorted((k for k in counts if counts[k] >= min_count), key=lambda k: (-counts[k], k))
    kept = [[word, keys.index(key)] for word, key in pairs if word < 3 and key in keys]
    kept_counts = Counter(context for _, context in kept)
    with TemporaryDirectory(dir=".") as folder:
        write_table(source, min_count, Path(folder))
        table = PairTable(Path(folder))
        assert table.context_names() == list(map(str, keys))
        assert table.pairs.tolist() == kept
        assert table.context_counts.tolist() == [kept_counts[i] for i in range(len(keys))]


def test_the_pairs_do_not_depend_on_the_length_of_a_span(planted, monkeypatch, workspace):
    whole = pairs_of(planted[0], "deps-all")
    monkeypatch.setenv("CTXOPT_CACHE", str(workspace))
    monkeypatch.setattr(store, "SPAN_TOKENS", 1000)
    assert pairs_of(planted[0], "deps-all") == whole
