"""Lines and white space in UTF-8, by the rules of Python's `str`.

Each function looks only at the bytes from `start` up to `end`, whether or not they are valid UTF-8.
"""

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memchr, memcmp, memcpy

ctypedef const uint8_t* Cursor

cdef extern from *:
    const bint IS_BIG_ENDIAN "(__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)"
    uint64_t swap_bytes "__builtin_bswap64"(uint64_t) nogil
    int trailing_zeros "__builtin_ctzll"(uint64_t) nogil


cdef inline uint64_t eight_bytes(Cursor start) noexcept nogil:
    """Return them as a number, with the first one lowest."""
    cdef uint64_t number = 0
    memcpy(&number, start, 8)
    return swap_bytes(number) if IS_BIG_ENDIAN else number


cdef inline Cursor end_of_line(Cursor start, Cursor end) noexcept nogil:
    """Return the place of the next line feed, or `end`."""
    cdef Cursor found = <Cursor>memchr(start, c"\n", end - start)
    return found if found != NULL else end


cdef inline int space_length(Cursor start, Cursor end) noexcept nogil:
    """Return the bytes that the first character takes if it is white space, or else 0."""
    cdef int code
    if start >= end:
        return 0
    if start[0] < 0x80:
        return start[0] <= 0x20 and (start[0] >= 0x1C or 0x09 <= start[0] <= 0x0D)
    if start[0] == 0xC2 and end - start >= 2:
        return 2 if start[1] in (0x85, 0xA0) else 0
    if 0xE1 <= start[0] <= 0xE3 and end - start >= 3:
        code = (start[0] & 0x0F) << 12 | (start[1] & 0x3F) << 6 | (start[2] & 0x3F)
        if 0x2000 <= code <= 0x200A or code in (0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000):
            return 3
    return 0


cdef inline Cursor skip_spaces(Cursor start, Cursor end) noexcept nogil:
    """Return where the text starts after `str.lstrip()`."""
    cdef int length = space_length(start, end)
    while length:
        start += length
        length = space_length(start, end)
    return start


cdef inline Cursor end_of_word(Cursor start, Cursor end) noexcept nogil:
    """Return the place of the next white space, or `end`."""
    cdef uint64_t block, may_be_space
    while start < end:
        if end - start >= 8:
            # The top bit marks the first byte that is below 0x21, and so borrows, or is not ASCII.
            block = eight_bytes(start)
            may_be_space = ((block - 0x2121212121212121ULL) | block) & 0x8080808080808080ULL
            if not may_be_space:
                start += 8
                continue
            start += trailing_zeros(may_be_space) >> 3
        if space_length(start, end):
            break
        start += 1
    return start


cdef inline Cursor trim_spaces(Cursor start, Cursor end) noexcept nogil:
    """Return where the text ends after `str.rstrip()`."""
    cdef Cursor last
    while end > start:
        last = end - 1
        while last > start and last[0] & 0xC0 == 0x80:  # a continuation byte
            last -= 1
        if space_length(last, end) != end - last:
            break
        end = last
    return end


cdef inline Cursor skip_indent(Cursor start, Cursor end) noexcept nogil:
    """Return where a line starts after its leading spaces and byte-order marks."""
    while start < end:
        if start[0] == c" ":
            start += 1
        elif end - start >= 3 and start[0] == 0xEF and start[1] == 0xBB and start[2] == 0xBF:
            start += 3
        else:
            break
    return start


cdef inline bint opens_document(Cursor start, Cursor end) noexcept nogil:
    """Return whether a line is a `# newdoc` comment."""
    if start == end or start[0] != c"#":
        return False
    start = skip_spaces(start + 1, end)
    return end - start >= 6 and memcmp(start, b"newdoc", 6) == 0
