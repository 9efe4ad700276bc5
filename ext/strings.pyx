"""A hash table that numbers byte strings, without the GIL."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcmp, memcpy, memset

from allocation cimport resized
from corpus.lines cimport Cursor, end_of_line

cdef enum:
    EMPTY = -1
    FIRST_SLOTS = 64
    MAX_STRINGS = 1 << 30

cdef struct Slot:
    int32_t id
    uint32_t hash


@cython.final
cdef class StringTable:
    """Gives byte strings the ids 0, 1, 2, ... in order of first appearance.

    The strings hold no line feed. A table is for one thread at a time.
    """

    cdef Slot* slots  # linear probing, at most half full
    cdef Py_ssize_t slot_count, count
    cdef uint8_t* content  # every string, each followed by a line feed
    cdef Py_ssize_t content_capacity
    cdef int64_t* starts  # of each string in `content`, and then of the free space

    def __cinit__(self):
        self.resize_slots(FIRST_SLOTS)
        self.starts[0] = 0

    def __dealloc__(self):
        free(self.slots)
        free(self.content)
        free(self.starts)

    def __len__(self):
        return self.count

    def lines(self):
        """Return the strings in order of their ids, each followed by a line feed."""
        return self.content[: self.starts[self.count]] if self.count else b""

    def add_spans(self, const uint8_t[::1] text, const int32_t[:, :] spans):
        """Return the id of `text[start:end]` for each row (start, end)."""
        if spans.shape[1] != 2:
            raise ValueError("a span is a start and an end")
        id_array = np.empty(spans.shape[0], np.int32)
        cdef int32_t[::1] ids = id_array
        cdef Py_ssize_t i, start, end
        with nogil:
            for i in range(spans.shape[0]):
                start, end = spans[i, 0], spans[i, 1]
                if not 0 <= start <= end <= text.shape[0]:
                    raise ValueError("a span is outside its text")
                ids[i] = self.add(&text[start], end - start)
        return id_array

    def add_lines(self, bytes lines not None):
        """Return the id of each string that a line feed ends."""
        id_array = np.empty(lines.count(b"\n"), np.int32)
        cdef int32_t[::1] ids = id_array
        cdef Cursor start = lines
        cdef Cursor end, last = start + len(lines)
        cdef Py_ssize_t i
        with nogil:
            for i in range(ids.shape[0]):
                end = end_of_line(start, last)
                ids[i] = self.add(start, end - start)
                start = end + 1
        return id_array

    cdef inline int32_t add(self, Cursor string, Py_ssize_t length) except -1 nogil:
        cdef uint32_t hash = hash_bytes(string, length)
        cdef Py_ssize_t place = hash & (self.slot_count - 1)
        while self.slots[place].id != EMPTY:
            if self.slots[place].hash == hash and self.holds(self.slots[place].id, string, length):
                return self.slots[place].id
            place = (place + 1) & (self.slot_count - 1)
        return self.insert(string, length, hash)

    cdef inline bint holds(self, int32_t id, Cursor string, Py_ssize_t length) noexcept nogil:
        if self.starts[id + 1] - self.starts[id] - 1 != length:
            return False
        return memcmp(self.content + self.starts[id], string, length) == 0

    cdef int32_t insert(self, Cursor string, Py_ssize_t length, uint32_t hash) except -1 nogil:
        cdef int32_t id = self.count
        cdef Py_ssize_t start = self.starts[id]
        cdef Py_ssize_t end = start + length + 1
        if id == MAX_STRINGS:
            raise MemoryError()
        if 2 * self.count == self.slot_count:
            self.resize_slots(2 * self.slot_count)
        if end > self.content_capacity:
            self.content = <uint8_t*>resized(self.content, 2 * end)
            self.content_capacity = 2 * end
        memcpy(self.content + start, string, length)
        self.content[end - 1] = c"\n"
        self.starts[id + 1] = end
        fill_free_slot(self.slots, self.slot_count, Slot(id, hash))
        self.count += 1
        return id

    cdef int resize_slots(self, Py_ssize_t slot_count) except -1 nogil:
        self.starts = <int64_t*>resized(self.starts, (slot_count // 2 + 1) * sizeof(int64_t))
        cdef Slot* slots = <Slot*>resized(NULL, slot_count * sizeof(Slot))
        cdef Py_ssize_t i
        memset(slots, EMPTY, slot_count * sizeof(Slot))
        for i in range(self.slot_count):
            if self.slots[i].id != EMPTY:
                fill_free_slot(slots, slot_count, self.slots[i])
        free(self.slots)
        self.slots, self.slot_count = slots, slot_count
        return 0


cdef inline void fill_free_slot(Slot* slots, Py_ssize_t slot_count, Slot slot) noexcept nogil:
    cdef Py_ssize_t place = slot.hash & (slot_count - 1)
    while slots[place].id != EMPTY:
        place = (place + 1) & (slot_count - 1)
    slots[place] = slot


cdef inline uint32_t hash_bytes(Cursor string, Py_ssize_t length) noexcept nogil:
    """FNV-1a of 64 bits, with its halves folded, since its low bits alone mix poorly."""
    cdef uint64_t hash = 0xCBF29CE484222325ULL
    cdef Py_ssize_t i
    for i in range(length):
        hash = (hash ^ string[i]) * 0x100000001B3ULL
    return <uint32_t>(hash ^ (hash >> 32))
