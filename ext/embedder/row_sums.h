// Adds weighted rows up and scales the sum to length 1. The compiler vectorises the loops.

#include <math.h>
#include <stddef.h>

// Where the loader can choose, there is a copy of the function for each instruction set.
#if defined(__x86_64__) && defined(__GLIBC__) && defined(__GNUC__) && !defined(__clang__)
#define FOR_EACH_PROCESSOR __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define FOR_EACH_PROCESSOR
#endif

enum { LANES = 16 };

// Four rows are added at a time, so that the waits for them overlap.
FOR_EACH_PROCESSOR static void add_rows(float *restrict sum, const float *const *rows,
                                        const float *weights, ptrdiff_t count, ptrdiff_t dim) {
    ptrdiff_t r = 0;
    for (; r + 4 <= count; r += 4) {
        const float *restrict a = rows[r], *restrict b = rows[r + 1];
        const float *restrict c = rows[r + 2], *restrict d = rows[r + 3];
        float wa = weights[r], wb = weights[r + 1], wc = weights[r + 2], wd = weights[r + 3];
        for (ptrdiff_t i = 0; i < dim; i++) sum[i] += wa * a[i] + wb * b[i] + wc * c[i] + wd * d[i];
    }
    for (; r < count; r++) {
        const float *restrict a = rows[r];
        float weight = weights[r];
        for (ptrdiff_t i = 0; i < dim; i++) sum[i] += weight * a[i];
    }
}

// The squares are summed in lanes, since the compiler may not reorder a single sum.
FOR_EACH_PROCESSOR static void scale_to_unit(float *vector, ptrdiff_t dim) {
    float lanes[LANES] = {0}, square = 0;
    ptrdiff_t start = 0;
    for (; start + LANES <= dim; start += LANES)
        for (int i = 0; i < LANES; i++) lanes[i] += vector[start + i] * vector[start + i];
    for (int i = 0; i < LANES; i++) square += lanes[i];
    for (; start < dim; start++) square += vector[start] * vector[start];
    if (square > 0) {
        float factor = 1 / sqrtf(square);
        for (ptrdiff_t i = 0; i < dim; i++) vector[i] *= factor;
    }
}
