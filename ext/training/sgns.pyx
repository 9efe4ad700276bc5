"""The training loop: cuts a batch into steps, draws their negatives and runs a kernel."""

import numpy as np

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from batch cimport check_starts
from splitmix cimport random_bits


cdef extern from "step.h" nogil:
    enum:
        STEP_ROWS
        STEP_COLUMNS
        STEP_PADDING
        MAX_KERNELS

    ctypedef struct side:
        const int32_t *ids
        const int32_t *starts
        float *matrix

    ctypedef struct step:
        int dim, stride, rows, negatives
        side inputs, outputs
        const int32_t *negative_ids
        float lr
        int wants_loss
        const float **ahead
        int ahead_count
        float *hidden
        float *gradient
        float *negative_g
        float *negative_n
        float *positive_g
        float **negative_rows

    ctypedef double (*step_function)(const step *) noexcept nogil

    ctypedef struct kernel:
        const char *name
        step_function run

    int usable_kernels(kernel *found)


cdef enum:
    # A shared negative takes the updates of all the step's pairs at once, so a step
    # ends at this many pairs even if it has rows to spare.
    STEP_PAIRS = 96
    # The loss and the vectors' lengths are dear, and are measured at one step in this many.
    SURVEY_INTERVAL = 64
    SURVEYED_VECTORS = 8
    LARGEST_MOVE = 4  # see `brake`
    MAX_AHEAD = 160
    RECENT = 256

cdef kernel found[MAX_KERNELS]
KERNELS = tuple([found[i].name.decode() for i in range(usable_kernels(found))])


def zero_matrix(Py_ssize_t rows, Py_ssize_t dim):
    """Return zeros in the kernels' layout: rows padded to whole, aligned cache lines."""
    stride = -(-dim // STEP_PADDING) * STEP_PADDING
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


cdef inline int step_end(const int32_t *starts, int first, int rows) noexcept nogil:
    cdef int end = first
    while end < rows and end - first < STEP_ROWS and starts[end] - starts[first] < STEP_PAIRS:
        end += 1
    return end


cdef float mean_square(const step *s, const side *vectors) noexcept nogil:
    """Return the mean squared length of the step's first vectors on one side."""
    cdef int i, j, count = min(vectors.starts[s.rows] - vectors.starts[0], SURVEYED_VECTORS)
    cdef const float *vector
    cdef float total = 0
    for i in range(vectors.starts[0], vectors.starts[0] + count):
        vector = vectors.matrix + <Py_ssize_t>vectors.ids[i] * s.stride
        for j in range(s.dim):
            total += vector[j] * vector[j]
    return total / count


cdef float brake(const step *s, float lr) noexcept nogil:
    """Return what to divide the rate by.

    An update moves the score of (x, c) by up to lr (|x|² + |c|²). A move far across the sigmoid's
    slope lengthens both vectors, which makes the next move longer still. Usual rates stay clear
    of this brake.
    """
    cdef float move = lr * (mean_square(s, &s.inputs) + mean_square(s, &s.outputs))
    return max(move / LARGEST_MOVE, 1)


cdef inline void look_ahead(
    step *s, float *matrix, const int32_t *ids, int count, int32_t *recent
) noexcept nogil:
    """Queue the vectors of `ids` for prefetching, less those that were queued of late."""
    cdef int i
    for i in range(min(count, MAX_AHEAD - s.ahead_count)):
        s.ahead[s.ahead_count] = matrix + <Py_ssize_t>ids[i] * s.stride
        s.ahead_count += recent[ids[i] & (RECENT - 1)] != ids[i]
        recent[ids[i] & (RECENT - 1)] = ids[i]


cdef class Descent:
    """Gradient descent on two matrices. Threads may share one: they race without locks."""

    cdef float[:, ::1] input_matrix, output_matrix
    cdef int dim, negatives
    cdef AliasTable noise
    cdef step_function run
    cdef uint8_t[::1] stopped

    def __init__(self, inputs, outputs, int dim, AliasTable noise not None, int negatives, kernel):
        self.input_matrix, self.output_matrix = inputs, outputs
        if not 0 < dim <= inputs.shape[1] == outputs.shape[1] or negatives < 1:
            raise ValueError("the matrices do not have this dimension, or there are no negatives")
        if noise.cells.shape[0] != outputs.shape[0]:
            raise ValueError("the noise distribution is not over the outputs")
        self.dim, self.noise, self.negatives = dim, noise, negatives
        self.run = found[<int>KERNELS.index(kernel)].run
        self.stopped = np.zeros(1, np.uint8)

    def stop(self):
        """Make every call of `learn`, now or later, return after its current step."""
        self.stopped[0] = 1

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
        cdef int stride = self.input_matrix.shape[1], negatives = self.negatives
        cdef int first = 0, end, after, steps = 0, loss_pairs = 0, longest = 0
        cdef double loss = 0
        cdef float lr, divisor = 1

        for end in range(rows):
            longest = max(longest, outs.starts[end + 1] - outs.starts[end])
        while first < rows:
            first = step_end(outs.starts, first, rows)
            steps += 1
        cdef const int32_t[::1] drawn = self.noise.draw(<Py_ssize_t>(steps + 1) * negatives, seed)
        cdef float[:, ::1] row_memory = zero_matrix(2 * STEP_ROWS, stride)
        cdef float[:, ::1] negative_memory = zero_matrix(2 * (negatives + 2), STEP_COLUMNS)
        cdef float[:, ::1] positive_memory = zero_matrix(1, STEP_PAIRS + longest + STEP_PADDING)
        cdef size_t[::1] pointers = np.zeros(negatives + 2 + MAX_AHEAD, np.uintp)
        cdef int32_t[:, ::1] recent = np.zeros((2, RECENT), np.int32)

        cdef step s
        s.dim, s.stride, s.negatives = self.dim, stride, negatives
        s.inputs, s.outputs = ins, outs
        s.hidden, s.gradient = &row_memory[0, 0], &row_memory[STEP_ROWS, 0]
        s.negative_g, s.negative_n = &negative_memory[0, 0], &negative_memory[negatives + 2, 0]
        s.positive_g = &positive_memory[0, 0]
        s.ahead, s.negative_rows = <const float **>&pointers[0], <float **>&pointers[MAX_AHEAD]
        s.negative_ids = &drawn[0]

        with nogil:
            first, end, steps = 0, step_end(outs.starts, 0, rows), 0
            while first < rows and not self.stopped[0]:
                after = step_end(outs.starts, end, rows)
                s.ahead_count = 0
                look_ahead(&s, outs.matrix, s.negative_ids + negatives, negatives, &recent[1, 0])
                look_ahead(
                    &s, ins.matrix, ins.ids + ins.starts[end],
                    ins.starts[after] - ins.starts[end], &recent[0, 0],
                )
                look_ahead(
                    &s, outs.matrix, outs.ids + outs.starts[end],
                    outs.starts[after] - outs.starts[end], &recent[1, 0],
                )
                s.rows = end - first
                s.inputs.starts, s.outputs.starts = ins.starts + first, outs.starts + first
                lr = first_lr + (last_lr - first_lr) * first / rows
                s.wants_loss = steps % SURVEY_INTERVAL == 0
                if s.wants_loss:
                    divisor = brake(&s, lr)
                s.lr = lr / divisor
                loss += self.run(&s)
                if s.wants_loss:
                    loss_pairs += outs.starts[end] - outs.starts[first]
                s.negative_ids += negatives
                first, end, steps = end, after, steps + 1
        return loss, loss_pairs
