"""Rearranges a batch, (words, starts, contexts), into rows of the length and order that train best.

Neither function adds, drops or changes a pair.
"""

import numpy as np

from libc.stdint cimport int32_t

from batch cimport check_starts


cdef enum:
    SLOTS = 1 << 15  # of the table of open rows, which is indexed by the low bits of a word
    LANES = 4
    BLOCK_TURNS = 24


def joined(
    const int32_t[::1] words, const int32_t[::1] starts, const int32_t[::1] contexts, int longest
):
    """Append each row to the last one of the same word, if that makes at most `longest` pairs."""
    check_starts(starts, words.shape[0], contexts.shape[0])
    cdef Py_ssize_t row, pair, rows = words.shape[0], count = 0
    cdef int32_t word, length, host
    cdef bint fits
    word_array, start_array = np.zeros(rows, np.int32), np.zeros(rows + 2, np.int32)
    context_array = np.empty_like(contexts)
    cdef int32_t[::1] new_words = word_array, new_contexts = context_array, ends = start_array[1:]
    cdef int32_t[::1] open_rows = np.zeros(SLOTS, np.int32), hosts = np.empty(rows, np.int32)
    cdef int32_t[::1] lengths = np.zeros(rows, np.int32)
    with nogil:
        for row in range(rows):  # without branches, since the data is as good as random
            word, length = words[row], starts[row + 1] - starts[row]
            host = open_rows[word & (SLOTS - 1)]
            fits = (host < count) & (new_words[host] == word) & (lengths[host] + length <= longest)
            host = count + fits * (host - count)
            count += not fits
            hosts[row] = open_rows[word & (SLOTS - 1)] = host
            new_words[host] = word
            lengths[host] += length
        # Each row's end begins at its start, and moves up as the row is filled.
        for row in range(count):
            ends[row + 1] = ends[row] + lengths[row]
        for row in range(rows):
            host = hosts[row]
            for pair in range(starts[row], starts[row + 1]):
                new_contexts[ends[host]] = contexts[pair]
                ends[host] += 1
    return word_array[:count], start_array[:count + 1], context_array


def dealt(
    const int32_t[::1] words, const int32_t[::1] starts, const int32_t[::1] contexts, int longest
):
    """Deal out the rows from several stretches of a batch in turn, in pieces of `longest` at most.

    Neighbouring rows share their topic and their contexts, so their updates of a shared negative
    add up rather than average out. The pieces of a row come a few steps apart: far enough to
    meet other negatives, and near enough to find their vectors in the cache.
    """
    check_starts(starts, words.shape[0], contexts.shape[0])
    if longest < 1:
        raise ValueError("a row needs room for a pair")
    cdef int rows = words.shape[0], turns = (rows + LANES - 1) // LANES
    cdef int block, sweep, sweeps, turn, lane, row, pieces, pair, written = 0, count = 0
    word_array = np.empty(rows + contexts.shape[0] // longest, np.int32)
    start_array, context_array = np.zeros(len(word_array) + 1, np.int32), np.empty_like(contexts)
    cdef int32_t[::1] new_words = word_array, new_starts = start_array, new_contexts = context_array
    with nogil:
        for block in range((turns + BLOCK_TURNS - 1) // BLOCK_TURNS):
            sweep, sweeps = 0, 1
            while sweep < sweeps:
                for turn in range(block * BLOCK_TURNS, min((block + 1) * BLOCK_TURNS, turns)):
                    for lane in range(LANES):
                        row = lane * turns + turn
                        if row >= rows:
                            break
                        pieces = (starts[row + 1] - starts[row] - 1) // longest + 1
                        sweeps = max(sweeps, pieces)
                        if sweep < pieces:
                            pair = starts[row] + sweep
                            while pair < starts[row + 1]:
                                new_contexts[written] = contexts[pair]
                                written, pair = written + 1, pair + pieces
                            new_words[count], new_starts[count + 1] = words[row], written
                            count += 1
                sweep += 1
    return word_array[:count], start_array[:count + 1], context_array
