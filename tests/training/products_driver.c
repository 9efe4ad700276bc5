/* Checks the loops of products.h against plain ones, for processors that are emulated. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "products.h"

enum { ROWS = 7, INNER = 5, WIDTH = 176 }; /* which leave a rest at every tiling */

static _Alignas(64) float b[INNER][WIDTH], out[ROWS][WIDTH], table[ROWS][WIDTH], scratch[WIDTH];
static float a[ROWS][INNER], expected[ROWS][WIDTH], squares[ROWS];

static int differs(float found[ROWS][WIDTH], const float *factors) {
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < WIDTH; j++)
            if (!(fabsf(found[i][j] - (factors ? factors[i] : 1) * expected[i][j]) < 1e-5f)) return 1;
    return 0;
}

int main(void) {
    int32_t starts[ROWS + 1] = {0}, columns[ROWS * INNER], ids[ROWS];
    float factors[ROWS];
    for (int k = 0; k < INNER; k++)
        for (int j = 0; j < WIDTH; j++) b[k][j] = rand() / (float)RAND_MAX - 0.5f;
    for (int i = 0; i < ROWS; i++) {
        float square = 0;
        starts[i + 1] = (i + 1) * INNER;
        ids[i] = i;
        for (int k = 0; k < INNER; k++) {
            a[i][k] = rand() / (float)RAND_MAX - 0.5f;
            columns[i * INNER + k] = k;
            for (int j = 0; j < WIDTH; j++) expected[i][j] += a[i][k] * b[k][j];
        }
        for (int j = 0; j < WIDTH; j++) square += expected[i][j] * expected[i][j];
        factors[i] = -0.5f / sqrtf(square);
    }
    const sparse entries = {starts, columns, a[0], ROWS};
    PRODUCTS_NAME.sparse_product(entries, b[0], WIDTH, out[0]);
    if (differs(out, NULL)) return 1;
    memset(out, 0, sizeof out);
    PRODUCTS_NAME.dense_product((matrix_view){a[0], ROWS, INNER, INNER, 1}, b[0], WIDTH, out[0]);
    if (differs(out, NULL)) return 2;
    PRODUCTS_NAME.descend(entries, b[0], WIDTH, ids, table[0], squares, 0.5f, scratch);
    return 3 * differs(table, factors);
}
