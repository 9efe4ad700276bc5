/* One SGNS step over a few rows that share a draw of negatives: the contract between
 * the training loop and the kernels.
 *
 * A row is a list of input ids and a list of output ids. Its hidden vector x is the mean
 * of its input vectors. Skip-gram has one input a row and CBOW has one output. With n
 * outputs c and the shared negatives z, the row's loss is
 *
 *     - sum_c log sigmoid(x.c) - n sum_z log sigmoid(-x.z)
 *
 * which in expectation is that of n pairs with negatives of their own. Gradient descent
 * gives each scored couple (x, v) one coefficient g, with x += g v and v += g x:
 *
 *     g = lr sigmoid(-x.c)  for an output,    g = -lr n sigmoid(x.z)  for a negative.
 *
 * A negative that is among the row's outputs loses one from n for each time it is there.
 */
#ifndef CTXOPT_STEP_H
#define CTXOPT_STEP_H

#include <stdint.h>

#include "products.h"

#define STEP_ROWS 12    /* the most rows in a step */
#define STEP_PADDING 16 /* floats in a cache line, and in the widest vector */
#define STEP_LIMIT 1.0f /* see limit_step in kernel.h */

typedef struct {
    const int32_t *ids;
    const int32_t *starts; /* row i holds ids[starts[i]] up to ids[starts[i + 1]] */
    float *matrix;         /* aligned to 64 bytes; the padding of each row is zero */
} side;

typedef struct {
    int dim, stride; /* stride is dim, rounded up to STEP_PADDING */
    int rows, negatives;
    int next_rows; /* of the next step, which follow these in `inputs` and `outputs` */
    int columns;   /* negatives, rounded up to STEP_PADDING */
    side inputs, outputs;
    /* This step's negatives, then the next step's if there is one, then STEP_PADDING more ids. */
    const int32_t *negative_ids;
    float lr;
    int wants_loss;

    /* Working memory, aligned to 64 bytes and zero before the first step. */
    float *hidden, *gradient;       /* STEP_ROWS x stride */
    float *negative_g, *negative_n; /* STEP_ROWS x columns */
    float *positive_g;              /* one for each output, and STEP_PADDING more */
} step;

/* Updates both matrices. Returns the loss before the update if it is wanted, or 0. */
typedef double (*step_function)(const step *);

typedef struct {
    const char *name;
    step_function run;
    const products *products;
} kernel;

/* Fills `found` with the kernels that this processor runs, fastest first. */
#define MAX_KERNELS 3
int usable_kernels(kernel found[MAX_KERNELS]);

double step_avx512(const step *);
double step_avx2(const step *);
double step_neon(const step *);
double step_portable(const step *);

#endif
