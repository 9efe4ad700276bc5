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


def test_a_words_pairs_fill_one_row_after_another():
    given = batch((7, [0]), (8, [1, 2]), (7, [3, 4, 5, 6]), (8, [7, 8, 9, 10, 11]), (7, [12]))
    assert rows_of(*_rows.regroup(*given, 3, 1)) == [
        (7, [0, 3, 4]), (8, [1, 2, 7]), (7, [5, 6, 12]), (8, [8, 9, 10]), (8, [11]),
    ]  # fmt: skip


def test_rows_are_taken_from_each_stretch_in_turn():
    rows = [(0, [0]), (1, [1, 2]), (2, [3]), (3, [4]), (4, list(range(20))), (5, [8]), (6, [9])]
    expected = [rows[i] for i in (0, 3, 6, 1, 4, 2, 5)]
    assert rows_of(*_rows.interleave(*batch(*rows), 3)) == expected
    assert rows_of(*_rows.regroup(*batch(*rows), 20, 3)) == expected


def random_rows(words, random):
    return [(word, random.integers(50, size=random.geometric(0.15)).tolist()) for word in words]


@pytest.mark.parametrize("count", [0, 1, 5, 97, 1000])
@pytest.mark.parametrize("row_pairs", [1, 2, 3, 16])
def test_regrouping_equals_a_plain_loop(count, row_pairs):
    random = np.random.default_rng(count)
    rows = random_rows(random.integers(30, size=count), random)
    expected, last_row = [], {}
    for word, contexts in rows:
        for context in contexts:
            if word not in last_row or len(last_row[word]) == row_pairs:
                last_row[word] = []
                expected.append((word, last_row[word]))
            last_row[word].append(context)
    assert rows_of(*_rows.regroup(*batch(*rows), row_pairs, 1)) == expected


@pytest.mark.parametrize("row_pairs", [1, 2, 3, 16])
def test_words_that_share_a_slot_keep_their_own_pairs(row_pairs):
    random = np.random.default_rng(row_pairs)
    words = random.integers(5, size=1000) + (random.integers(3, size=1000) << 20)
    rows = random_rows(words, random)
    found = rows_of(*_rows.regroup(*batch(*rows), row_pairs, 12))
    assert pairs_of(found) == pairs_of(rows)
    assert all(1 <= len(contexts) <= row_pairs for _, contexts in found)


@pytest.mark.parametrize("starts", [[], [0, 3], [0, 0, 3], [0, 1, 4], [0, 5, 3], [1, 2, 3]])
def test_rows_that_do_not_span_their_contexts_are_an_error_and_no_crash(starts):
    given = np.int32([0, 1]), np.int32(starts), np.int32([0, 1, 2])
    with pytest.raises(ValueError, match="do not span"):
        _rows.regroup(*given, 3, 4)
    with pytest.raises(ValueError, match="do not span"):
        _rows.interleave(*given, 4)
