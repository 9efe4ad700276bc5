"""The training loop: cuts a batch into steps, draws their negatives and runs a kernel."""

import numpy as np

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from batch cimport check_starts
from splitmix cimport random_bits


cdef extern from "step.h" nogil:
    enum:
        STEP_ROWS
        STEP_PADDING
        MAX_KERNELS

    ctypedef struct side:
        const int32_t *ids
        const int32_t *starts
        float *matrix

    ctypedef struct step:
        int dim, stride, rows, negatives, next_rows, columns
        side inputs, outputs
        const int32_t *negative_ids
        float lr
        int wants_loss
        float *hidden
        float *gradient
        float *negative_g
        float *negative_n
        float *positive_g

    ctypedef double (*step_function)(const step *) noexcept nogil

    ctypedef struct kernel:
        const char *name
        step_function run

    int usable_kernels(kernel *found)


cdef enum:
    # The loss and the vectors' lengths are costly, and are measured at one step in this many.
    MEASURE_INTERVAL = 128
    MEASURED_VECTORS = 8
    MAX_SCORE_CHANGE = 4  # see `rate_divisor`

ROWS_PER_STEP = STEP_ROWS

cdef kernel found[MAX_KERNELS]
KERNELS = tuple([found[i].name.decode() for i in range(usable_kernels(found))])


cdef Py_ssize_t padded(Py_ssize_t count) noexcept:
    return (count + STEP_PADDING - 1) // STEP_PADDING * STEP_PADDING


def zero_matrix(Py_ssize_t rows, Py_ssize_t dim):
    """Return zeros in the kernels' layout: rows padded to whole, aligned cache lines."""
    stride = padded(dim)
    memory = np.zeros(rows * stride + STEP_PADDING, np.float32)
    skip = -memory.ctypes.data % (4 * STEP_PADDING) // 4
    return memory[skip:skip + rows * stride].reshape(rows, stride)


cdef class AliasTable:
    """Draws ids in proportion to their weights, with one memory access (Vose 1991).

    Each id owns a cell, which yields the id below a threshold and another id above it.
    """

    cdef uint32_t[:, ::1] cells

    def __init__(self, weights):
        if not np.sum(weights) > 0:
            raise ValueError("no id has a weight")
        cdef Py_ssize_t count = len(weights), i, light = 0, heavy = count
        cdef double[::1] mass = np.asarray(weights, np.float64) * (count / np.sum(weights))
        # Two stacks in one array: light ids grow from the left, heavy ids from the right.
        cdef int32_t[::1] stacks = np.empty(count, np.int32)
        cdef int32_t small, large
        self.cells = np.zeros((count, 2), np.uint32)
        for i in range(count):
            self.cells[i, 1] = i
            if mass[i] < 1:
                stacks[light] = i
                light += 1
            else:
                heavy -= 1
                stacks[heavy] = i
        while light > 0 and heavy < count:
            light -= 1
            small, large = stacks[light], stacks[heavy]
            self.cells[small, 0] = <uint32_t>(mass[small] * 4294967295.0)
            self.cells[small, 1] = large
            mass[large] = max(0.0, mass[large] + mass[small] - 1)
            if mass[large] < 1:
                heavy += 1
                stacks[light] = large
                light += 1

    cdef void fill(self, int32_t[::1] ids, uint64_t seed) noexcept nogil:
        cdef Py_ssize_t n
        cdef uint64_t bits, cell
        cdef uint32_t choices[2]
        for n in range(ids.shape[0]):
            bits = random_bits(seed, n)
            cell = (bits >> 32) * <uint64_t>self.cells.shape[0] >> 32
            choices[0], choices[1] = self.cells[cell, 1], cell
            ids[n] = choices[<uint32_t>bits < self.cells[cell, 0]]

    def draw(self, Py_ssize_t count, uint64_t seed):
        ids = np.empty(count, np.int32)
        cdef int32_t[::1] view = ids
        with nogil:
            self.fill(view, seed)
        return ids


cdef side checked_side(
    float[:, ::1] matrix, const int32_t[::1] ids, const int32_t[::1] starts
) except *:
    cdef Py_ssize_t i
    cdef bint sound = True
    with nogil:
        check_starts(starts, starts.shape[0] - 1, ids.shape[0])
        for i in range(ids.shape[0]):
            sound &= <uint32_t>ids[i] < <uint32_t>matrix.shape[0]
    if not sound:
        raise ValueError("a batch has an id outside its vocabulary")
    if <size_t>&matrix[0, 0] % (4 * STEP_PADDING) or matrix.shape[1] % STEP_PADDING:
        raise ValueError("a matrix does not have the layout of zero_matrix")
    return side(&ids[0], &starts[0], &matrix[0, 0])


cdef float mean_square(const step *s, const side *vectors) noexcept nogil:
    """Return the mean squared length of the step's first vectors on one side."""
    cdef int i, j, count = min(vectors.starts[s.rows] - vectors.starts[0], MEASURED_VECTORS)
    cdef const float *vector
    cdef float total = 0
    for i in range(vectors.starts[0], vectors.starts[0] + count):
        vector = vectors.matrix + <Py_ssize_t>vectors.ids[i] * s.stride
        for j in range(s.dim):
            total += vector[j] * vector[j]
    return total / count


cdef float rate_divisor(const step *s, float lr) noexcept nogil:
    """Return what to divide the rate by.

    An update moves the score of (x, c) by up to lr (|x|² + |c|²). A move far across the sigmoid's
    slope lengthens both vectors, which makes the next move longer still. At usual rates the
    divisor is 1.
    """
    cdef float move = lr * (mean_square(s, &s.inputs) + mean_square(s, &s.outputs))
    return max(move / MAX_SCORE_CHANGE, 1)


cdef class Descent:
    """Gradient descent on two matrices. Threads may share one: they race without locks."""

    cdef float[:, ::1] input_matrix, output_matrix
    cdef int dim, negatives
    cdef AliasTable noise
    cdef step_function run
    cdef uint8_t[::1] stopped, reached

    def __init__(self, inputs, outputs, int dim, AliasTable noise not None, int negatives, kernel):
        self.input_matrix, self.output_matrix = inputs, outputs
        if not 0 < dim <= inputs.shape[1] == outputs.shape[1] or negatives < 1:
            raise ValueError("the matrices do not have this dimension, or there are no negatives")
        if noise.cells.shape[0] != outputs.shape[0]:
            raise ValueError("the noise distribution is not over the outputs")
        self.dim, self.noise, self.negatives = dim, noise, negatives
        self.run = found[<int>KERNELS.index(kernel)].run
        self.stopped = np.zeros(1, np.uint8)
        self.reached = np.zeros(inputs.shape[0], np.uint8)

    def trained_inputs(self):
        """Return the ids of the inputs that `learn` has been given, in ascending order."""
        return np.flatnonzero(self.reached)

    def stop(self):
        """Make every call of `learn`, now or later, return after its current step."""
        self.stopped[0] = 1

    def is_stopped(self):
        """Return whether `stop` was called."""
        return bool(self.stopped[0])

    def learn(self, inputs, outputs, float first_lr, float last_lr, uint64_t seed):
        """Train on rows given as two (ids, starts) couples, with a rate that moves linearly.

        Returns the loss of some of the steps, and the number of pairs in those.
        """
        cdef int rows = len(inputs[1]) - 1
        if rows != len(outputs[1]) - 1:
            raise ValueError("inputs and outputs differ in their number of rows")
        if rows < 1:
            return 0.0, 0
        cdef side ins = checked_side(self.input_matrix, inputs[0], inputs[1])
        cdef side outs = checked_side(self.output_matrix, outputs[0], outputs[1])
        cdef int first, i, longest = 0, loss_pairs = 0
        cdef double loss = 0
        cdef float lr, divisor = 1
        with nogil:
            for i in range(rows):
                longest = max(longest, outs.starts[i + 1] - outs.starts[i])
            for i in range(ins.starts[rows]):
                if not self.reached[ins.ids[i]]:  # a needless write would slow other threads
                    self.reached[ins.ids[i]] = 1

        cdef step s
        s.dim, s.stride = self.dim, self.input_matrix.shape[1]
        s.negatives, s.columns = self.negatives, padded(self.negatives)
        s.inputs, s.outputs = ins, outs
        cdef Py_ssize_t steps = (rows + STEP_ROWS - 1) // STEP_ROWS
        cdef const int32_t[::1] drawn = self.noise.draw(steps * s.negatives + STEP_PADDING, seed)
        cdef float[:, ::1] vectors = zero_matrix(2 * STEP_ROWS, s.stride)
        cdef float[:, ::1] negative_cells = zero_matrix(2, STEP_ROWS * s.columns)
        cdef float[:, ::1] positive_cells = zero_matrix(1, STEP_ROWS * longest + STEP_PADDING)
        s.hidden, s.gradient = &vectors[0, 0], &vectors[STEP_ROWS, 0]
        s.negative_g, s.negative_n = &negative_cells[0, 0], &negative_cells[1, 0]
        s.positive_g, s.negative_ids = &positive_cells[0, 0], &drawn[0]

        with nogil:
            first = 0
            while first < rows and not self.stopped[0]:
                s.rows = min(rows - first, STEP_ROWS)
                s.next_rows = min(rows - first - s.rows, STEP_ROWS)
                s.inputs.starts, s.outputs.starts = ins.starts + first, outs.starts + first
                lr = first_lr + (last_lr - first_lr) * first / rows
                s.wants_loss = first % (MEASURE_INTERVAL * STEP_ROWS) == 0
                if s.wants_loss:
                    divisor = rate_divisor(&s, lr)
                    loss_pairs += s.outputs.starts[s.rows] - s.outputs.starts[0]
                s.lr = lr / divisor
                loss += self.run(&s)
                s.negative_ids += s.negatives
                first += s.rows
        return loss, loss_pairs
