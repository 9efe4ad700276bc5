from libc.stdint cimport int32_t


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
