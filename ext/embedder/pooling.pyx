"""The two loops of `encode`: cutting texts at white space, and adding up their pieces' rows."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memset

from corpus.lines cimport Cursor, space_length

cdef extern from "embedder/row_sums.h" nogil:
    void add_rows(float*, const float**, const float*, Py_ssize_t count, Py_ssize_t dim)
    void scale_to_unit(float*, Py_ssize_t dim)

cdef enum:
    GATHERED = 64  # rows that are listed before they are added


def split(bytes text not None, uint8_t text_end):
    """Return the (start, end) of each piece between white space, and each text's first piece.

    The byte `text_end` follows each text. The last entry of the second array counts all pieces.
    """
    cdef Cursor data = text
    cdef Py_ssize_t size = len(text)
    span_array = np.empty((size // 2, 2), np.int32)
    first_array = np.empty(size + 1, np.int64)
    cdef int32_t[:, ::1] spans = span_array
    cdef int64_t[::1] firsts = first_array
    cdef Py_ssize_t gap, place = 0, start = 0, pieces = 0, texts = 0
    with nogil:
        firsts[0] = 0
        while place < size:
            gap = 1 if data[place] == text_end else space_length(data + place, data + size)
            if not gap:
                place += 1
                continue
            if place > start:
                spans[pieces, 0], spans[pieces, 1] = start, place
                pieces += 1
            if data[place] == text_end:
                texts += 1
                firsts[texts] = pieces
            place += gap
            start = place
    return span_array[:pieces], first_array[: texts + 1]


def pool(
    const int64_t[::1] firsts,
    const int32_t[::1] pieces,
    const int64_t[::1] starts,
    const int32_t[::1] rows,
    const float[::1] weights,
    const float[:, ::1] matrix,
    float[:, ::1] out,
):
    """Write each text's weighted sum of rows, scaled to length 1, into `out`.

    Text t has pieces[firsts[t]:firsts[t + 1]]. Piece p has rows[starts[p]:starts[p + 1]].
    """
    cdef const float* listed[GATHERED]
    cdef float[GATHERED] factors
    cdef Py_ssize_t text, place, part, count, dim = matrix.shape[1]
    if out.shape[0] != firsts.shape[0] - 1 or out.shape[1] != dim:
        raise ValueError("out needs a row for each text, as wide as the matrix")
    with nogil:
        for text in range(out.shape[0]):
            memset(&out[text, 0], 0, dim * sizeof(float))
            count = 0
            for place in range(firsts[text], firsts[text + 1]):
                for part in range(starts[pieces[place]], starts[pieces[place] + 1]):
                    listed[count], factors[count] = &matrix[rows[part], 0], weights[part]
                    count += 1
                    if count == GATHERED:
                        add_rows(&out[text, 0], listed, factors, count, dim)
                        count = 0
            add_rows(&out[text, 0], listed, factors, count, dim)
            scale_to_unit(&out[text, 0], dim)
