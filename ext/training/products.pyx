"""Matrix products and AdaGrad for the passage trainer. They release the GIL and start no thread."""

from libc.stdint cimport int32_t, uintptr_t


cdef extern from "step.h" nogil:
    enum:
        STEP_PADDING
        MAX_KERNELS

    ctypedef struct sparse:
        const int32_t *starts
        const int32_t *columns
        const float *values
        Py_ssize_t rows

    ctypedef struct matrix_view:
        const float *values
        Py_ssize_t rows, columns, row_step, column_step

    ctypedef struct products:
        void (*sparse_product)(sparse, const float *, Py_ssize_t, float *) noexcept nogil
        void (*dense_product)(matrix_view, const float *, Py_ssize_t, float *) noexcept nogil
        void (*descend)(
            sparse, const float *, Py_ssize_t, const int32_t *, float *, float *, float, float *
        ) noexcept nogil

    ctypedef struct kernel:
        const char *name
        const products *products

    int usable_kernels(kernel *found)


cdef class Products:
    """The loops of one kernel. All matrices but a left factor come from `_sgns.zero_matrix`.

    A sparse matrix is given by the three arrays of its CSR form. `starts` may be a slice.
    """

    cdef const products *loops

    def __cinit__(self, str name):
        cdef kernel found[MAX_KERNELS]
        for i in range(usable_kernels(found)):
            if found[i].name.decode() == name:
                self.loops = found[i].products
        if self.loops == NULL:
            raise ValueError(f"this processor has no kernel {name}")

    def sparse(
        self,
        const int32_t[::1] starts,
        const int32_t[::1] columns,
        const float[::1] values,
        const float[:, ::1] b,
        float[:, ::1] out,
    ):
        """Write a sparse matrix times `b` into `out`."""
        cdef sparse a = checked_sparse(starts, columns, values, b.shape[0])
        check_layout(b, b.shape[0], b.shape[1])
        check_layout(out, a.rows, b.shape[1])
        with nogil:
            self.loops.sparse_product(a, &b[0, 0], b.shape[1], &out[0, 0])

    def dense(self, const float[:, :] a, const float[:, ::1] b, float[:, ::1] out):
        """Write `a` times `b` into `out`. `a` may be any view, such as a transpose."""
        cdef Py_ssize_t size = sizeof(float)
        cdef matrix_view left = matrix_view(
            &a[0, 0], a.shape[0], a.shape[1], a.strides[0] // size, a.strides[1] // size
        )
        check_layout(b, a.shape[1], b.shape[1])
        check_layout(out, a.shape[0], b.shape[1])
        with nogil:
            self.loops.dense_product(left, &b[0, 0], b.shape[1], &out[0, 0])

    def descend(
        self,
        const int32_t[::1] starts,
        const int32_t[::1] columns,
        const float[::1] values,
        const float[:, ::1] b,
        const int32_t[::1] ids,
        float[:, ::1] table,
        float[::1] squares,
        float rate,
        float[:, ::1] scratch,
    ):
        """Move the rows `ids` of a table by AdaGrad. The gradient is a sparse matrix times `b`."""
        cdef sparse a = checked_sparse(starts, columns, values, b.shape[0])
        check_layout(b, b.shape[0], b.shape[1])
        check_layout(table, squares.shape[0], b.shape[1])
        check_layout(scratch, 1, b.shape[1])
        if ids.shape[0] != a.rows or not all_below(&ids[0], a.rows, table.shape[0]):
            raise ValueError("each gradient needs a row of the table")
        with nogil:
            self.loops.descend(
                a, &b[0, 0], b.shape[1], &ids[0], &table[0, 0], &squares[0], rate, &scratch[0, 0]
            )


cdef int check_layout(const float[:, ::1] matrix, Py_ssize_t rows, Py_ssize_t width) except -1:
    is_aligned = <uintptr_t> &matrix[0, 0] % (4 * STEP_PADDING) == 0 or rows == 0
    if matrix.shape[0] != rows or matrix.shape[1] != width or width % STEP_PADDING:
        raise ValueError("a matrix has the wrong shape")
    if not is_aligned:
        raise ValueError("a matrix is not aligned")
    return 0


cdef sparse checked_sparse(
    const int32_t[::1] starts, const int32_t[::1] columns, const float[::1] values, Py_ssize_t limit
) except *:
    cdef Py_ssize_t row, rows = starts.shape[0] - 1
    if rows < 0 or starts[0] < 0 or not starts[rows] <= columns.shape[0] == values.shape[0]:
        raise ValueError("a sparse matrix's arrays do not fit together")
    for row in range(rows):
        if starts[row] > starts[row + 1]:
            raise ValueError("a sparse matrix's starts must not fall")
    if not all_below(&columns[starts[0]], starts[rows] - starts[0], limit):
        raise ValueError("a sparse matrix has a column past the other's rows")
    return sparse(&starts[0], &columns[0], &values[0], rows)


cdef bint all_below(const int32_t *ids, Py_ssize_t count, Py_ssize_t limit) noexcept:
    cdef Py_ssize_t i
    cdef bint is_outside = False
    for i in range(count):
        is_outside |= ids[i] < 0 or ids[i] >= limit
    return not is_outside
