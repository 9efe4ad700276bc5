"""Rearranging a batch changes the rows, and never the pairs."""

from collections import Counter

import numpy as np
import pytest

from ctxopt.training import _rows


def batch(*rows):
    starts = np.cumsum([0, *(len(contexts) for _, contexts in rows)], dtype=np.int32)
    contexts = [context for _, contexts in rows for context in contexts]
    return np.int32([word for word, _ in rows]), starts, np.int32(contexts)


def rows_of(words, starts, contexts):
    assert (len(starts), starts[-1]) == (len(words) + 1, len(contexts))
    return [(word, contexts[starts[i] : starts[i + 1]].tolist()) for i, word in enumerate(words)]


def pairs_of(rows):
    return Counter((word, context) for word, contexts in rows for context in contexts)


def test_a_words_rows_are_joined_while_they_fit():
    given = batch((7, [0]), (8, [1, 2]), (7, [3, 4]), (8, [5, 6]), (7, [7]), (8, [8]))
    assert rows_of(*_rows.joined(*given, 3)) == [
        (7, [0, 3, 4]), (8, [1, 2]), (8, [5, 6, 8]), (7, [7]),
    ]  # fmt: skip


def test_rows_are_dealt_from_four_stretches_and_long_ones_are_cut():
    rows = [(0, [0]), (1, [1, 2]), (2, [3]), (3, [4]), (4, [5, 6, 7]), (5, [8])]
    assert rows_of(*_rows.dealt(*batch(*rows), 3)) == [rows[i] for i in (0, 2, 4, 1, 3, 5)]
    assert rows_of(*_rows.dealt(*batch(*rows), 2)) == [
        (0, [0]), (2, [3]), (4, [5, 7]), (1, [1, 2]), (3, [4]), (5, [8]), (4, [6]),
    ]  # fmt: skip


@pytest.mark.parametrize("count", [0, 1, 5, 97, 1000])
@pytest.mark.parametrize("longest", [1, 2, 4, 16])
def test_every_pair_is_kept_once_in_a_row_that_is_short_enough(count, longest):
    random = np.random.default_rng(count)
    # Words that differ in their high bits alone share a slot in the table of open rows.
    words = random.integers(5, size=count) + (random.integers(3, size=count) << 20)
    rows = [(word, random.integers(50, size=random.geometric(0.2)).tolist()) for word in words]
    found = rows_of(*_rows.dealt(*_rows.joined(*batch(*rows), longest), longest))
    assert pairs_of(found) == pairs_of(rows)
    assert all(1 <= len(contexts) <= longest for _, contexts in found)


@pytest.mark.parametrize("arrange", [_rows.joined, _rows.dealt])
@pytest.mark.parametrize("starts", [[], [0, 3], [0, 0, 3], [0, 1, 4], [0, 5, 3], [1, 2, 3]])
def test_rows_that_do_not_span_their_contexts_are_an_error_and_no_crash(arrange, starts):
    with pytest.raises(ValueError, match="do not span"):
        arrange(np.int32([0, 1]), np.int32(starts), np.int32([0, 1, 2]), 4)
