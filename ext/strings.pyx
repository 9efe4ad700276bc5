"""A hash table that numbers byte strings, without the GIL."""

import numpy as np

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcmp, memcpy, memset

from allocation cimport resized
from corpus.lines cimport Cursor, eight_bytes, end_of_line

cdef enum:
    EMPTY = -1
    FIRST_SLOTS = 64
    MAX_STRINGS = 1 << 30
    HEAD_BYTES = 7  # most words are no longer, and are found without a look at `content`
    BATCH = 32  # spans whose slots are fetched from memory at the same time

cdef extern from *:
    void prefetch "__builtin_prefetch"(const void*) nogil

cdef struct Slot:
    uint64_t head  # the first bytes, and in the top one the length, up to HEAD_BYTES + 1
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
        cdef Slot[BATCH] keys
        cdef Py_ssize_t first = 0, last, i, start, end
        with nogil:
            while first < spans.shape[0]:
                last = min(first + BATCH, spans.shape[0])
                for i in range(first, last):
                    start, end = spans[i, 0], spans[i, 1]
                    if not 0 <= start <= end <= text.shape[0]:
                        raise ValueError("a span is outside its text")
                    keys[i - first] = key_of(&text[start], end - start, text.shape[0] - start)
                    prefetch(self.slots + (keys[i - first].hash & (self.slot_count - 1)))
                for i in range(first, last):
                    start, end = spans[i, 0], spans[i, 1]
                    ids[i] = self.add(keys[i - first], &text[start], end - start)
                first = last
        return id_array

    def add_lines(self, bytes lines not None):
        """Return the id of each string that a line feed ends."""
        if len(lines) > INT32_MAX:
            raise ValueError("the lines are too long for 32-bit offsets")
        span_array = np.empty((lines.count(b"\n"), 2), np.int32)
        cdef int32_t[:, ::1] spans = span_array
        cdef Cursor origin = lines
        cdef Cursor end, start = origin, last = origin + len(lines)
        cdef Py_ssize_t i
        with nogil:
            for i in range(spans.shape[0]):
                end = end_of_line(start, last)
                spans[i, 0], spans[i, 1] = start - origin, end - origin
                start = end + 1
        return self.add_spans(lines, span_array)

    cdef inline int32_t add(self, Slot key, Cursor string, Py_ssize_t length) except -1 nogil:
        cdef Py_ssize_t place = key.hash & (self.slot_count - 1)
        cdef Slot* slot = self.slots + place
        while slot.id != EMPTY:
            if slot.head == key.head and slot.hash == key.hash:
                if length <= HEAD_BYTES or self.holds(slot.id, string, length):
                    return slot.id
            place = (place + 1) & (self.slot_count - 1)
            slot = self.slots + place
        return self.insert(key, string, length)

    cdef inline bint holds(self, int32_t id, Cursor string, Py_ssize_t length) noexcept nogil:
        if self.starts[id + 1] - self.starts[id] - 1 != length:
            return False
        return memcmp(self.content + self.starts[id], string, length) == 0

    cdef int32_t insert(self, Slot key, Cursor string, Py_ssize_t length) except -1 nogil:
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
        fill_free_slot(self.slots, self.slot_count, Slot(key.head, id, key.hash))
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


cdef inline Slot key_of(Cursor string, Py_ssize_t length, Py_ssize_t readable) noexcept nogil:
    """Return a string's slot without an id. So many bytes from its start may be read."""
    cdef uint64_t head = first_bytes(string, min(length, HEAD_BYTES), readable)
    head |= <uint64_t>min(length, HEAD_BYTES + 1) << 8 * HEAD_BYTES
    cdef uint64_t hash = mixed(head)
    cdef Py_ssize_t done = HEAD_BYTES
    while done < length:
        hash = mixed(
            hash ^ first_bytes(string + done, min(length - done, HEAD_BYTES), readable - done)
        )
        done += HEAD_BYTES
    return Slot(head, EMPTY, <uint32_t>(mixed(hash)))


cdef inline uint64_t first_bytes(
    Cursor start, Py_ssize_t count, Py_ssize_t readable
) noexcept nogil:
    """Return up to seven bytes as a number. Reading eight at once spares a branch on each."""
    cdef uint64_t number = 0
    if readable >= 8:
        return eight_bytes(start) & ((1ULL << 8 * count) - 1)
    while count:
        count -= 1
        number = number << 8 | start[count]
    return number


cdef inline uint64_t mixed(uint64_t number) noexcept nogil:
    """Multiply, and fold the halves, since a product's low bits alone mix poorly."""
    number *= 0x9E3779B97F4A7C15ULL
    return number ^ (number >> 32)
