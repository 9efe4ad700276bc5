/* Runs one step of a named kernel on a problem from standard input, for processors that
 * are emulated. It writes the two matrices to standard output. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "step.h"

static void *zeros(size_t words) {
    size_t bytes = (4 * words / 64 + 1) * 64;
    return memset(aligned_alloc(64, bytes), 0, bytes);
}

static void *take(size_t words) {
    void *memory = zeros(words);
    if (fread(memory, 4, words, stdin) != words) exit(2);
    return memory;
}

static side take_side(int rows, int floats) {
    const int32_t *starts = take(rows + 1);
    const int32_t *ids = take(starts[rows]);
    return (side){ids, starts, take(floats)};
}

int main(int argc, char **argv) {
    const int32_t *sizes = take(5);
    step s = {.dim = sizes[0], .stride = sizes[1], .rows = sizes[2], .negatives = sizes[3]};
    const int floats = sizes[4] * s.stride;
    s.lr = *(float *)take(1);
    s.columns = (s.negatives + STEP_PADDING - 1) / STEP_PADDING * STEP_PADDING;
    s.negative_ids = take(s.negatives + STEP_PADDING);
    s.inputs = take_side(s.rows, floats);
    s.outputs = take_side(s.rows, floats);
    s.hidden = zeros(STEP_ROWS * s.stride);
    s.gradient = zeros(STEP_ROWS * s.stride);
    s.negative_g = zeros(STEP_ROWS * s.columns);
    s.negative_n = zeros(STEP_ROWS * s.columns);
    s.positive_g = zeros(s.outputs.starts[s.rows] + STEP_PADDING);

    kernel found[MAX_KERNELS];
    for (int k = usable_kernels(found); argc == 2 && k--;)
        if (!strcmp(found[k].name, argv[1])) {
            found[k].run(&s);
            fwrite(s.inputs.matrix, 4, floats, stdout);
            fwrite(s.outputs.matrix, 4, floats, stdout);
            return 0;
        }
    return 1;
}
