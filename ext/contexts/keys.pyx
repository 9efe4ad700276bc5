"""A hash table that numbers and counts 64-bit keys, without the GIL."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free
from libc.string cimport memset

from allocation cimport resized
from splitmix cimport random_bits

cdef extern from *:
    void __builtin_prefetch(const void* address) noexcept nogil

cdef enum:
    EMPTY = -1
    FIRST_SLOTS = 64
    MAX_KEYS = 1 << 30
    PREFETCH_DISTANCE = 16

cdef struct Entry:
    int64_t key
    int64_t count


@cython.final
cdef class KeyCounter:
    """Gives keys the ids 0, 1, 2, ... in order of first appearance, and counts each.

    A counter is for one thread at a time.
    """

    cdef int32_t* slots  # ids, by linear probing; at most half full
    cdef Entry* entries  # by id
    cdef Py_ssize_t slot_count, count

    def __cinit__(self):
        self.resize_slots(FIRST_SLOTS)

    def __dealloc__(self):
        free(self.slots)
        free(self.entries)

    def __len__(self):
        return self.count

    def add(self, const int64_t[::1] keys):
        """Count each key, and return its id."""
        id_array = np.empty(keys.shape[0], np.int32)
        cdef int32_t[::1] ids = id_array
        cdef Py_ssize_t i
        cdef int32_t ahead
        with nogil:
            for i in range(keys.shape[0]):
                # A rare key misses the cache twice, at its slot and then at its entry.
                if i + 2 * PREFETCH_DISTANCE < keys.shape[0]:
                    __builtin_prefetch(self.slots + self.home(keys[i + 2 * PREFETCH_DISTANCE]))
                    ahead = self.slots[self.home(keys[i + PREFETCH_DISTANCE])]
                    __builtin_prefetch(self.entries + max(ahead, 0))
                ids[i] = self.add_one(keys[i])
        return id_array

    def frequent(self, int64_t min_count):
        """Return the ids, keys and counts of the keys that occur at least `min_count` times."""
        cdef Py_ssize_t id, found = 0
        for id in range(self.count):
            found += self.entries[id].count >= min_count
        table = np.empty((3, found), np.int64)
        cdef int64_t[:, ::1] out = table
        found = 0
        for id in range(self.count):
            if self.entries[id].count >= min_count:
                out[0, found] = id
                out[1, found] = self.entries[id].key
                out[2, found] = self.entries[id].count
                found += 1
        return tuple(table)

    cdef inline Py_ssize_t home(self, int64_t key) noexcept nogil:
        """Return the slot at which the search for a key starts."""
        return random_bits(key, 1) & (self.slot_count - 1)

    cdef inline Py_ssize_t find(self, int64_t key) noexcept nogil:
        """Return the slot that holds a key's id, or else the empty one where it belongs."""
        cdef Py_ssize_t place = self.home(key)
        while self.slots[place] != EMPTY and self.entries[self.slots[place]].key != key:
            place = (place + 1) & (self.slot_count - 1)
        return place

    cdef inline int32_t add_one(self, int64_t key) except -1 nogil:
        cdef int32_t id = self.slots[self.find(key)]
        if id == EMPTY:
            if self.count == MAX_KEYS:
                raise MemoryError()
            if 2 * self.count == self.slot_count:
                self.resize_slots(2 * self.slot_count)
            id = self.count
            self.slots[self.find(key)] = id
            self.entries[id] = Entry(key, 0)
            self.count += 1
        self.entries[id].count += 1
        return id

    cdef int resize_slots(self, Py_ssize_t slot_count) except -1 nogil:
        cdef int32_t id
        self.entries = <Entry*>resized(self.entries, slot_count // 2 * sizeof(Entry))
        self.slots = <int32_t*>resized(self.slots, slot_count * sizeof(int32_t))
        self.slot_count = slot_count
        memset(self.slots, EMPTY, slot_count * sizeof(int32_t))
        for id in range(self.count):
            self.slots[self.find(self.entries[id].key)] = id
        return 0
