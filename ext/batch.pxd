"""What the modules that make and rearrange batches share."""

from libc.stdint cimport int32_t
from libc.string cimport memcpy


cdef enum:
    COPY_BLOCK = 8


cdef inline void copy_ids(int32_t *target, const int32_t *source, Py_ssize_t count) noexcept nogil:
    """Copy `count` ids and up to COPY_BLOCK more, for which both arrays need room.

    Rows are short and of random length, so an exact loop would be mispredicted for most of them.
    """
    cdef Py_ssize_t done = COPY_BLOCK
    memcpy(target, source, COPY_BLOCK * sizeof(int32_t))
    while done < count:
        memcpy(target + done, source + done, COPY_BLOCK * sizeof(int32_t))
        done += COPY_BLOCK


cdef inline int check_starts(
    const int32_t[::1] starts, Py_ssize_t rows, Py_ssize_t ids
) except -1 nogil:
    """Refuse `starts` unless they cut so many ids into so many rows, none of them empty."""
    cdef Py_ssize_t i
    cdef bint sound = starts.shape[0] == rows + 1 > 0 and starts[0] == 0 and starts[rows] == ids
    for i in range(starts.shape[0] - 1):
        sound &= starts[i] < starts[i + 1]
    if not sound:
        raise ValueError("a batch has an empty row, or rows that do not span its ids")
    return 0
