/* The three loops of the passage trainer: the contract between products.pyx and the kernels.
 * ctxopt/training/passage_step.py derives the gradient that they compute.
 *
 * Every dense matrix is aligned to 64 bytes, and its width is a multiple of 16. Each loop works on
 * a range of rows, and a row's result does not depend on the range. So threads can share the work
 * in any way, and give the same bits. */
#ifndef CTXOPT_PRODUCTS_H
#define CTXOPT_PRODUCTS_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const int32_t *starts; /* row i holds the entries starts[i] up to starts[i + 1] */
    const int32_t *columns;
    const float *values;
    ptrdiff_t rows;
} sparse;

typedef struct {
    const float *values; /* the entry (i, k) is values[i * row_step + k * column_step] */
    ptrdiff_t rows, columns, row_step, column_step;
} matrix_view;

typedef struct {
    /* out = a b */
    void (*sparse_product)(sparse a, const float *b, ptrdiff_t width, float *out);
    void (*dense_product)(matrix_view a, const float *b, ptrdiff_t width, float *out);
    /* Row i of a b is the gradient of the row ids[i] of `table`, which takes a step of AdaGrad.
     * `squares` has each row's sum of squared gradient lengths, and `scratch` room for one row. */
    void (*descend)(sparse a, const float *b, ptrdiff_t width, const int32_t *ids, float *table,
                    float *squares, float rate, float *scratch);
} products;

extern const products products_avx512, products_avx2, products_neon, products_portable;

#endif
