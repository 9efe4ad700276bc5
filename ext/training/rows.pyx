# cython: cdivision=True
"""Rearranges a batch, (words, starts, contexts), into rows of the length and order that train best.

Neither function adds, drops or changes a pair.
"""

import numpy as np

from libc.stdint cimport int32_t

from batch cimport COPY_BLOCK, check_starts, copy_ids


cdef enum:
    SLOTS = 1 << 15  # of the table of each word's last row, indexed by the low bits of the word


def regroup(
    const int32_t[::1] words,
    const int32_t[::1] starts,
    const int32_t[::1] contexts,
    int row_pairs,
    int stretches,
):
    """Return each word's pairs in rows of `row_pairs`, in the order that `interleave` gives.

    A row stands where its first pair stood, and fills up with the word's next pairs. So only a
    word's last row is short, unless another word takes its slot in the meantime.
    """
    check_starts(starts, words.shape[0], contexts.shape[0])
    if row_pairs < 1:
        raise ValueError("a row needs room for a pair")
    cdef Py_ssize_t row, i, last, cell, count = 1, pairs = contexts.shape[0]
    cdef int32_t word, given, room, joining, rest, added
    cdef const int32_t *source
    cdef const int32_t[::1] sources = with_spare_ids(contexts)
    # Each given row leaves at most one new row short.
    cdef Py_ssize_t most = 1 + min(pairs, words.shape[0] + pairs // row_pairs)
    cdef int32_t[::1] new_words = np.empty(most + COPY_BLOCK, np.int32)
    cdef int32_t[::1] lengths = np.full(most, row_pairs, np.int32)
    cdef int32_t[::1] cells = np.empty(most * row_pairs + COPY_BLOCK, np.int32)
    cdef int32_t[::1] last_rows = np.zeros(SLOTS, np.int32)
    # Row 0 is full, and is dropped in the end. It stands for "no row", which spares the loop
    # branches on data that is as good as random.
    new_words[0] = -1
    with nogil:
        for row in range(words.shape[0]):
            word, source, given = words[row], &sources[starts[row]], starts[row + 1] - starts[row]
            last = last_rows[word & (SLOTS - 1)]
            last *= new_words[last] == word

            # The first pairs fill up the word's last row.
            room = row_pairs - lengths[last]
            joining = min(room, given)
            cell = last * row_pairs + lengths[last]
            for i in range(row_pairs - 1):
                cells[(cell + i) * (i < joining)] = source[i * (i < joining)]
            lengths[last] += joining

            # The rest go into new rows, whose cells follow one another.
            rest = given - joining
            added = (rest + row_pairs - 1) // row_pairs
            copy_ids(&cells[count * row_pairs], source + joining, rest)
            fill_ids(&new_words[count], word, added)
            count += added
            last += (added > 0) * (count - 1 - last)
            lengths[last] -= added * row_pairs - rest
            last_rows[word & (SLOTS - 1)] = last
    firsts = np.arange(row_pairs, count * row_pairs, row_pairs, np.intp)
    return interleaved(new_words[1:count], firsts, lengths[1:], cells, pairs, stretches)


def interleave(
    const int32_t[::1] words, const int32_t[::1] starts, const int32_t[::1] contexts, int stretches
):
    """Cut the rows into equal stretches, and return the first row of each, the second, and so on.

    Neighbouring rows share their topic and their contexts, so in one step their updates of a
    negative would add up rather than average out. With a stretch for each row of a step, they fall
    into consecutive steps, where they meet other negatives and find their vectors in the cache.
    """
    check_starts(starts, words.shape[0], contexts.shape[0])
    firsts = np.asarray(starts, np.intp)
    cells = with_spare_ids(contexts)
    return interleaved(words, firsts, np.diff(starts), cells, contexts.shape[0], stretches)


cdef object with_spare_ids(const int32_t[::1] ids):
    """Return a copy that `copy_ids` can read from."""
    return np.append(ids, np.zeros(COPY_BLOCK, np.int32))


cdef inline void fill_ids(int32_t *target, int32_t value, Py_ssize_t count) noexcept nogil:
    """Write a value `count` times and, like `copy_ids`, up to COPY_BLOCK times more."""
    cdef Py_ssize_t i
    for i in range(COPY_BLOCK):
        target[i] = value
    for i in range(COPY_BLOCK, count):
        target[i] = value


cdef tuple interleaved(
    const int32_t[::1] words,
    const Py_ssize_t[::1] firsts,
    const int32_t[::1] lengths,
    const int32_t[::1] cells,
    Py_ssize_t pairs,
    int stretches,
):
    """Interleave rows, of which row i has its `lengths[i]` contexts from `cells[firsts[i]]` on."""
    if stretches < 1:
        raise ValueError("there must be a stretch")
    cdef Py_ssize_t rows = words.shape[0], stretch_rows = (rows + stretches - 1) // stretches
    cdef Py_ssize_t turn, row, count = 0, written = 0
    word_array, start_array = np.empty(rows, np.int32), np.zeros(rows + 1, np.int32)
    context_array = np.empty(pairs + COPY_BLOCK, np.int32)
    cdef int32_t[::1] new_words = word_array, new_starts = start_array, contexts = context_array
    with nogil:
        for turn in range(stretch_rows):
            row = turn
            while row < rows:
                copy_ids(&contexts[written], &cells[firsts[row]], lengths[row])
                written += lengths[row]
                new_words[count], new_starts[count + 1] = words[row], written
                count += 1
                row += stretch_rows
    return word_array, start_array, context_array[:pairs]
