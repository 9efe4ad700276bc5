"""Counts how often each word has each context in a window, as expected under subsampling."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

cdef extern from *:
    void __builtin_prefetch(const void *) nogil

cdef enum:
    AHEAD = 8  # how many of a word's places further on the tokens are fetched
    FAR = 256  # tokens. No window reaches further, so a run of dropped ones is not slow.


def places_by_word(const int32_t[::1] tokens, int32_t first, const int64_t[::1] starts):
    """Return the places of the words from `first` on. Word first + i gets those from starts[i]."""
    cdef uint32_t word, words = starts.shape[0] - 1
    place_array = np.zeros(starts[words], np.int64)
    cdef int64_t[::1] places = place_array, ends = np.array(starts)
    cdef Py_ssize_t place
    with nogil:
        for place in range(tokens.shape[0]):
            word = tokens[place] - first
            if word < words:
                if not 0 <= ends[word] < min(starts[word + 1], places.shape[0]):
                    raise ValueError("a word has more tokens than its count")
                places[ends[word]] = place
                ends[word] += 1
    return place_array


cdef class WindowCounter:
    """Adds up the windows that `WindowCutter` would form, without drawing anything.

    A neighbour counts by its chance to survive, times the window's chance at its distance. That
    distance is 1, plus the survivors that are expected in between. `chances` is interpolated there.
    The words from `contexts` on take up room in a window, and are not counted.
    """

    cdef const int32_t[::1] tokens
    cdef const uint8_t[::1] is_bound  # a bit for each place
    cdef const float[::1] keep, chances
    cdef float[::1] sums
    cdef int32_t[::1] seen
    cdef uint32_t contexts
    cdef bint left, right

    def __init__(self, tokens, bounds, keep, chances, left, right, contexts):
        if bounds[0] != 0 or bounds[len(bounds) - 1] != len(tokens) or contexts > len(keep):
            raise ValueError("the bounds do not span the tokens, or a context is no word")
        is_bound = np.zeros(len(tokens) // 8 + 1, np.uint8)
        np.bitwise_or.at(is_bound, bounds // 8, (1 << bounds % 8).astype(np.uint8))
        self.tokens, self.is_bound = tokens, is_bound
        self.keep = np.append(keep, np.float32(0))  # the last stands for all words beyond `keep`
        self.chances = np.append(chances, np.float32(0))
        self.left, self.right, self.contexts = left, right, contexts
        self.sums, self.seen = np.zeros(contexts + 1, np.float32), np.empty(contexts + 2, np.int32)

    cdef inline int add_side(self, int64_t place, int step, int seen) noexcept nogil:
        """Add one side of a window to `sums`, and return the new number of ids in `seen`."""
        cdef float between = 0, size = self.chances.shape[0] - 1, chance, weight
        cdef uint32_t word, context
        cdef int64_t gap
        cdef int whole, _
        for _ in range(FAR):
            gap = place + (step > 0)
            if between >= size or self.is_bound[gap >> 3] >> (gap & 7) & 1:
                break
            place += step
            word = min(<uint32_t>self.tokens[place], <uint32_t>self.keep.shape[0] - 1)
            whole = <int>between
            chance = self.chances[whole]
            chance += (between - whole) * (self.chances[whole + 1] - chance)
            weight, context = chance * self.keep[word], min(word, self.contexts)
            self.seen[seen] = context
            seen += (self.sums[context] == 0) & (weight > 0)
            self.sums[context] += weight
            between += self.keep[word]
        return seen

    def rows(self, const int64_t[::1] places, const int64_t[::1] starts, Py_ssize_t entries):
        """Count row i over places[starts[i]:starts[i + 1]], until there are so many entries.

        Returns the values, columns and row starts of those rows, as a CSR matrix has them.
        """
        value_array = np.empty(entries + self.contexts + 1, np.float32)
        column_array = np.empty(len(value_array), np.int32)
        end_array = np.zeros(starts.shape[0], np.int32)
        cdef float[::1] values = value_array
        cdef int32_t[::1] columns = column_array, ends = end_array
        cdef Py_ssize_t i, row = 0, filled = 0, last = places.shape[0] - 1
        cdef int seen
        cdef uint32_t context
        with nogil:
            while row < starts.shape[0] - 1 and filled < entries:
                seen = 0
                for i in range(max(starts[row], 0), min(starts[row + 1], last + 1)):
                    if not 0 <= places[i] < self.tokens.shape[0]:
                        raise ValueError("a place lies outside the corpus")
                    __builtin_prefetch(&self.tokens[0] + places[min(i + AHEAD, last)])
                    if self.left:
                        seen = self.add_side(places[i], -1, seen)
                    if self.right:
                        seen = self.add_side(places[i], 1, seen)
                for i in range(seen):
                    context = self.seen[i]
                    columns[filled], values[filled] = context, self.sums[context]
                    filled += context < self.contexts
                    self.sums[context] = 0
                row += 1
                ends[row] = filled
        return value_array[:filled], column_array[:filled], end_array[:row + 1]
