/* The loops of products.h, written once for every instruction set.
 * The including file defines PRODUCTS_NAME, TARGET and LANES. */
#include <math.h>

#include "products.h"
#include "vector.h"

#define SUM_VECTORS 8 /* of a sparse row's sum, which are kept in registers at a time */
#define TILE_ROWS 6   /* with two vectors each, they fill 12 of at least 16 registers */

INLINE void sum_some(sparse a, ptrdiff_t row, const float *b, ptrdiff_t width, float *out,
                     const int vectors) {
    vec sums[SUM_VECTORS] = {0};
    for (int32_t entry = a.starts[row]; entry < a.starts[row + 1]; entry++) {
        const float *other = b + a.columns[entry] * width;
        const vec value = splat(a.values[entry]);
        UNROLL for (int v = 0; v < vectors; v++) sums[v] += value * AT(other + v * LANES);
    }
    UNROLL for (int v = 0; v < vectors; v++) AT(out + v * LANES) = sums[v];
}

INLINE void sum_row(sparse a, ptrdiff_t row, const float *b, ptrdiff_t width, float *out) {
    ptrdiff_t j = 0;
    for (; j + SUM_VECTORS * LANES <= width; j += SUM_VECTORS * LANES)
        sum_some(a, row, b + j, width, out + j, SUM_VECTORS);
    for (; j < width; j += LANES) sum_some(a, row, b + j, width, out + j, 1);
}

TARGET static void sparse_product(sparse a, const float *b, ptrdiff_t width, float *out) {
    for (ptrdiff_t row = 0; row < a.rows; row++) sum_row(a, row, b, width, out + row * width);
}

INLINE void multiply_tile(matrix_view a, ptrdiff_t first, const float *b, ptrdiff_t width, float *out,
                          const int rows, const int vectors) {
    vec sums[TILE_ROWS][2] = {0};
    const float *column = a.values + first * a.row_step;
    for (ptrdiff_t k = 0; k < a.columns; k++, column += a.column_step, b += width)
        UNROLL for (int i = 0; i < rows; i++) {
            const vec value = splat(column[i * a.row_step]);
            UNROLL for (int v = 0; v < vectors; v++) sums[i][v] += value * AT(b + v * LANES);
        }
    UNROLL for (int i = 0; i < rows; i++)
        UNROLL for (int v = 0; v < vectors; v++)
            AT(out + (first + i) * width + v * LANES) = sums[i][v];
}

INLINE void multiply_columns(matrix_view a, const float *b, ptrdiff_t width, float *out,
                             const int vectors) {
    ptrdiff_t i = 0;
    for (; i + TILE_ROWS <= a.rows; i += TILE_ROWS)
        multiply_tile(a, i, b, width, out, TILE_ROWS, vectors);
    for (; i < a.rows; i++) multiply_tile(a, i, b, width, out, 1, vectors);
}

TARGET static void dense_product(matrix_view a, const float *b, ptrdiff_t width, float *out) {
    ptrdiff_t j = 0;
    for (; j + 2 * LANES <= width; j += 2 * LANES) multiply_columns(a, b + j, width, out + j, 2);
    if (j < width) multiply_columns(a, b + j, width, out + j, 1);
}

TARGET static void descend(sparse a, const float *b, ptrdiff_t width, const int32_t *ids,
                           float *table, float *squares, float rate, float *gradient) {
    for (ptrdiff_t i = 0; i < a.rows; i++) {
        float *row = table + ids[i] * width;
        for (ptrdiff_t j = 0; j < width; j += 16) __builtin_prefetch(row + j, 1);
        sum_row(a, i, b, width, gradient);
        vec lanes = {0};
        for (ptrdiff_t j = 0; j < width; j += LANES) lanes += AT(gradient + j) * AT(gradient + j);
        const quad square = sum_quads(lanes);
        squares[ids[i]] += square[0] + square[1] + square[2] + square[3];
        if (!(squares[ids[i]] > 0)) continue;
        const vec step = splat(rate / sqrtf(squares[ids[i]]));
        for (ptrdiff_t j = 0; j < width; j += LANES) AT(row + j) -= step * AT(gradient + j);
    }
}

const products PRODUCTS_NAME = {sparse_product, dense_product, descend};
