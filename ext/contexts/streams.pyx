"""Turns a stretch of the store into a batch: (words, starts, contexts), as in `Batch`."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from batch cimport COPY_BLOCK, check_starts, copy_ids
from splitmix cimport random_bits, uniform


def select_pairs(const int32_t[:, ::1] pairs, const int32_t[::1] renumber):
    """Return the (word, context) rows whose context has a new id in `renumber`, not -1."""
    selected = np.empty((pairs.shape[0] + 1, 2), np.int32)
    cdef int32_t[:, ::1] out = selected
    cdef Py_ssize_t i, count = 0
    cdef int32_t context
    with nogil:
        for i in range(pairs.shape[0]):
            if <uint32_t>pairs[i, 1] >= <uint32_t>renumber.shape[0]:
                raise ValueError("a context id is outside its vocabulary")
            context = renumber[pairs[i, 1]]
            out[count, 0], out[count, 1] = pairs[i, 0], context
            count += context >= 0
    return selected[:count]


def pairs_within(batch, int32_t word_limit, int32_t context_limit):
    """Return a batch as (word, context) rows, without those that have an id from a limit on."""
    cdef const int32_t[::1] words = batch[0], starts = batch[1], contexts = batch[2]
    selected = np.empty((contexts.shape[0] + 1, 2), np.int32)
    cdef int32_t[:, ::1] out = selected
    cdef Py_ssize_t row, i, count = 0
    with nogil:
        check_starts(starts, words.shape[0], contexts.shape[0])
        for row in range(words.shape[0]):
            for i in range(starts[row], starts[row + 1]):
                out[count, 0], out[count, 1] = words[row], contexts[i]
                count += (words[row] < word_limit) & (contexts[i] < context_limit)
    return selected[:count]


def count_words(const int32_t[:, ::1] pairs, const float[::1] rates, double[::1] counts):
    """Add to each word's count the rates of the contexts that it is paired with."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(pairs.shape[0]):
            check_pair(pairs[i, 0], pairs[i, 1], counts.shape[0], rates.shape[0])
            counts[pairs[i, 0]] += rates[pairs[i, 1]]


cdef inline int check_pair(
    uint32_t word, uint32_t context, uint32_t words, uint32_t contexts
) except -1 nogil:
    if word >= words or context >= contexts:
        raise ValueError("an id is outside its vocabulary")
    return 0


def pair_batch(
    const int32_t[:, ::1] pairs,
    const float[::1] keep_word,
    const float[::1] keep_context,
    uint64_t seed,
):
    """Keep each pair with the product of its two chances. Neighbours with one word share a row."""
    word_array = np.empty(pairs.shape[0] + 1, np.int32)
    start_array, context_array = np.empty_like(word_array), np.empty_like(word_array)
    cdef int32_t[::1] words = word_array, starts = start_array, contexts = context_array
    cdef Py_ssize_t i, kept = 0, rows = 0
    cdef int32_t word, context, last = -1
    with nogil:
        # Neither loop branches on its data, which is as good as random.
        for i in range(pairs.shape[0]):
            word, context = pairs[i, 0], pairs[i, 1]
            check_pair(word, context, keep_word.shape[0], keep_context.shape[0])
            words[kept], contexts[kept] = word, context
            kept += uniform(random_bits(seed, i)) < keep_word[word] * keep_context[context]
        for i in range(kept):
            word = words[i]
            words[rows], starts[rows] = word, i
            rows += word != last
            last = word
        starts[rows] = kept
    return word_array[:rows], start_array[:rows + 1], context_array[:kept]


cdef class WindowCutter:
    """Forms windows over the tokens that survive a draw.

    A token's fate depends on the seed and its position alone, so a window that reaches
    into the next batch sees the tokens that the next batch sees.

    `bounds` are the positions that no window crosses, from 0 to the number of tokens.
    `keep` is each word's chance to survive; words beyond it never do. `chances` falls,
    and is that of a neighbour at distance 1, 2 and so on. `slots`, if given, holds for
    each word its context id at the offsets -L..-1, 1..L, or -1 for none.
    """

    cdef const int32_t[::1] tokens
    cdef const int64_t[::1] bounds
    cdef const float[::1] keep, chances
    cdef const int32_t[:, ::1] slots
    cdef bint left, right, positional

    def __init__(self, tokens, bounds, keep, chances, left, right, slots=None):
        if bounds[0] != 0 or bounds[len(bounds) - 1] != len(tokens):
            raise ValueError("the bounds do not span the tokens")
        if slots is not None and slots.shape != (len(keep), 2 * len(chances)):
            raise ValueError("the slots do not match the words and the window")
        self.tokens, self.bounds, self.chances = tokens, bounds, chances
        self.keep = np.append(keep, np.float32(0))  # the last stands for all words beyond `keep`
        self.left, self.right = left, right
        self.slots, self.positional = slots, slots is not None

    cdef inline bint survives(self, int64_t position, uint64_t seed) noexcept nogil:
        cdef uint32_t word = self.tokens[position]
        word = min(word, <uint32_t>self.keep.shape[0] - 1)
        return uniform(random_bits(seed, position)) < self.keep[word]

    cdef inline int gather(
        self, int32_t *kept, int64_t position, int64_t stop, int most, uint64_t seed
    ) noexcept nogil:
        """Write up to `most` survivors from `position` on, and return their number."""
        cdef int count = 0
        while position < stop and count < most:
            kept[count] = self.tokens[position]
            count += self.survives(position, seed)
            position += 1
        return count

    cdef inline int write_row(
        self, const int32_t *centre, int before, int after, int32_t *contexts
    ) noexcept nogil:
        cdef int size = self.chances.shape[0], offset, count = 0
        cdef int32_t context
        if not self.positional:
            copy_ids(contexts, centre - before, before)
            copy_ids(contexts + before, centre + 1, after)
            return before + after
        for offset in range(-before, after + 1):
            context = self.slots[centre[offset], size + offset - (offset > 0)]
            contexts[count] = context
            count += (offset != 0) & (context >= 0)
        return count

    def batch(self, int64_t first, int64_t end, uint64_t seed):
        """Return the rows of the tokens from `first` up to `end`."""
        if not 0 <= first <= end <= self.tokens.shape[0]:
            raise ValueError("the batch lies outside the corpus")
        cdef int size = self.chances.shape[0]
        word_array = np.empty(end - first + 1, np.int32)
        start_array = np.zeros(end - first + 1, np.int32)
        context_array = np.empty((end - first) * 2 * size + COPY_BLOCK, np.int32)
        cdef int32_t[::1] words = word_array, starts = start_array, contexts = context_array
        cdef int32_t[::1] kept = np.empty(end - first + 2 * size + 1 + COPY_BLOCK, np.int32)
        cdef Py_ssize_t segment = np.searchsorted(self.bounds, first, "right") - 1
        cdef int64_t low, high, stop, position
        cdef int lead, own, total, i, d, reach, written, rows = 0
        cdef float draw
        with nogil:
            while first < end:
                low, high = self.bounds[segment], self.bounds[segment + 1]
                if not 0 <= low <= first <= high <= self.tokens.shape[0]:
                    raise ValueError("the bounds are out of order")
                stop = min(high, end)
                position, lead = first, 0
                while position > low and lead < size:
                    position -= 1
                    lead += self.survives(position, seed)
                own = self.gather(&kept[0], position, stop, kept.shape[0], seed)
                total = own + self.gather(&kept[own], stop, high, size, seed)
                for i in range(lead, own):
                    # One draw sets the reach of both sides, as in word2vec.
                    draw, reach = uniform(random_bits(~seed, first + i - lead)), 0
                    for d in range(size):
                        reach += draw < self.chances[d]
                    written = self.write_row(
                        &kept[i],
                        min(reach, i) * self.left,
                        min(reach, total - 1 - i) * self.right,
                        &contexts[starts[rows]],
                    )
                    words[rows], starts[rows + 1] = kept[i], starts[rows] + written
                    rows += written > 0
                first, segment = stop, segment + 1
        return word_array[:rows], start_array[:rows + 1], context_array[:starts[rows]]
