/* The step of step.h, written once for every instruction set.
 *
 * Sharing the negatives Z between the rows X turns their part into three small matrix
 * products that stay in the cache: scores X Z', row gradients G Z and updates G' X.
 *
 * The including file defines STEP_NAME, TARGET, LANES and SCORE_ROWS, which is 4 where there
 * are 32 vector registers, and less where there are 16. */
#include <math.h>
#include <stddef.h>
#include <string.h>

#include "step.h"
#include "vector.h"

#define GROUP 4   /* the most outputs that move in one sweep over a row */
#define SLOTS 256 /* of the tables in limit_step, which are indexed by the low bits of an id */
#define MAX_AHEAD 128 /* the most vectors of the next step that are prefetched */
#define AHEAD_GROUP 4 /* how many of them with each negative */

_Static_assert(STEP_ROWS % SCORE_ROWS == 0 && STEP_ROWS % 4 == 0, "tiles must divide a step");

INLINE float *vector_of(const step *s, const side *side, int position) {
    return side->matrix + (ptrdiff_t)side->ids[position] * s->stride;
}

INLINE float *negative_vector(const step *s, int k) {
    return s->outputs.matrix + (ptrdiff_t)s->negative_ids[k] * s->stride;
}

/* Where row i and negative k meet in `negative_g` and `negative_n`. These are laid out in blocks
 * of STEP_PADDING negatives, so that rows are a constant distance apart. */
INLINE int negative_cell(unsigned i, unsigned k) {
    return (k / STEP_PADDING * STEP_ROWS + i) * STEP_PADDING + k % STEP_PADDING;
}

/* Points each x at its row's one input, or at the mean of several. The rest point at spare rows. */
INLINE void find_hidden(const step *s, float *x[STEP_ROWS], int width) {
    for (int i = 0; i < STEP_ROWS; i++) x[i] = s->hidden + i * s->stride;
    for (int i = 0; i < s->rows; i++) {
        int first = s->inputs.starts[i], end = s->inputs.starts[i + 1];
        if (end - first == 1) {
            x[i] = vector_of(s, &s->inputs, first);
            continue;
        }
        float share = 1.0f / (end - first);
        memset(x[i], 0, width * sizeof(float));
        for (int p = first; p < end; p++) {
            const float *input = vector_of(s, &s->inputs, p);
            for (int j = 0; j < width; j += LANES) AT(x[i] + j) += share * AT(input + j);
        }
    }
}

/* Fills `positive_g` with scores, 4 pairs at a time. The last pair fills up the last four. */
INLINE void score_outputs(const step *s, float *const x[], int width) {
    const int32_t *starts = s->outputs.starts;
    const int last = starts[s->rows] - 1;
    for (int p = starts[0], i = 0; p <= last; p += 4) {
        const float *a[4], *b[4];
        UNROLL for (int n = 0; n < 4; n++) {
            int pair = p + n < last ? p + n : last;
            i += pair == starts[i + 1];
            a[n] = x[i], b[n] = vector_of(s, &s->outputs, pair);
        }
        vec sums[4] = {{0}};
        for (int j = 0; j < width; j += LANES)
            UNROLL for (int n = 0; n < 4; n++) sums[n] += AT(a[n] + j) * AT(b[n] + j);
        *(quad *)(s->positive_g + p - starts[0]) = sum_lanes4(sums);
    }
}

/* Fills `negative_g` with scores, 4 negatives by SCORE_ROWS rows at a time. Tiles that overhang
 * read spare rows and later negatives, and those scores get the weight 0. */
INLINE void score_negatives(const step *s, float *const x[], int width) {
    for (int k = 0; k < s->negatives; k += 4) {
        const float *z[4];
        UNROLL for (int n = 0; n < 4; n++) z[n] = negative_vector(s, k + n);
        for (int i = 0; i < s->rows; i += SCORE_ROWS) {
            vec sums[SCORE_ROWS][4] = {{{0}}};
            for (int j = 0; j < width; j += LANES) {
                vec xj[SCORE_ROWS];
                UNROLL for (int r = 0; r < SCORE_ROWS; r++) xj[r] = AT(x[i + r] + j);
                UNROLL for (int n = 0; n < 4; n++) {
                    vec zj = AT(z[n] + j);
                    IN_REGISTER(zj);
                    UNROLL for (int r = 0; r < SCORE_ROWS; r++) sums[r][n] += xj[r] * zj;
                }
            }
            UNROLL for (int r = 0; r < SCORE_ROWS; r++)
                *(quad *)(s->negative_g + negative_cell(i + r, k)) = sum_lanes4(sums[r]);
        }
    }
}

/* Fills `negative_n`: how many of a row's pairs each negative stands for. Spare cells get 0. */
INLINE void count_negatives(const step *s) {
    ivec lanes;
    UNROLL for (int n = 0; n < LANES; n++) lanes[n] = n;
    for (int k = 0; k < s->negatives; k += LANES) {
        const ivec ids = *(const unaligned_ivec *)(s->negative_ids + k);
        const vec one = choose(lanes + k < s->negatives, splat(1), splat(0));
        for (int i = 0; i < STEP_ROWS; i++) {
            vec count = {0};
            if (i < s->rows)
                for (int p = s->outputs.starts[i]; p < s->outputs.starts[i + 1]; p++)
                    count += choose(ids != s->outputs.ids[p], one, splat(0));
            AT(s->negative_n + negative_cell(i, k)) = count;
        }
    }
}

static inline float softplus(float x) { return x > 15 ? x : log1pf(expf(x)); }

INLINE double loss_of_scores(const step *s, int pairs) {
    double loss = 0;
    for (int p = 0; p < pairs; p++) loss += softplus(-s->positive_g[p]);
    for (int i = 0; i < s->rows; i++)
        for (int k = 0; k < s->negatives; k++) {
            const int cell = negative_cell(i, k);
            loss += s->negative_n[cell] * softplus(s->negative_g[cell]);
        }
    return loss;
}

INLINE void scores_to_coefficients(const step *s, int pairs) {
    for (int p = 0; p < pairs; p += LANES)
        AT(s->positive_g + p) = s->lr * sigmoid(-AT(s->positive_g + p));
    for (int k = 0; k < s->negatives; k += LANES)
        for (int i = 0; i < STEP_ROWS; i++) {
            float *g = s->negative_g + negative_cell(i, k);
            AT(g) = -s->lr * AT(s->negative_n + negative_cell(i, k)) * sigmoid(AT(g));
        }
}

INLINE float add_load(float loads[SLOTS], int32_t id, float load, float most) {
    float total = loads[id & (SLOTS - 1)] += load;
    return total > most ? total : most;
}

/* An id's load is the sum of |g| that it takes part in. This adds the sum of all |g| to `all`. */
INLINE float largest_input_load(const step *s, float *all) {
    vec by_row[STEP_ROWS] = {{0}};
    for (int k = 0; k < s->negatives; k += LANES)
        UNROLL for (int i = 0; i < STEP_ROWS; i++)
            by_row[i] -= AT(s->negative_g + negative_cell(i, k));
    quad row_loads[STEP_ROWS / 4];
    UNROLL for (int i = 0; i < STEP_ROWS; i += 4) row_loads[i / 4] = sum_lanes4(by_row + i);

    float loads[SLOTS], most = 0;
    UNROLL for (int i = 0; i < SLOTS; i += LANES) *(unaligned_ivec *)(loads + i) = (ivec){0};
    const float *g = s->positive_g;
    for (int i = 0; i < s->rows; i++) {
        float load = row_loads[i / 4][i % 4];
        for (int p = s->outputs.starts[i]; p < s->outputs.starts[i + 1]; p++) load += *g++;
        for (int p = s->inputs.starts[i]; p < s->inputs.starts[i + 1]; p++)
            most = add_load(loads, s->inputs.ids[p], load, most);
        *all += load;
    }
    return most;
}

INLINE float largest_output_load(const step *s, int pairs) {
    float loads[SLOTS] = {0}, most = 0;
    for (int k = 0; k < s->negatives; k += LANES) {
        vec by_negative = {0};
        UNROLL for (int i = 0; i < STEP_ROWS; i++)
            by_negative -= AT(s->negative_g + negative_cell(i, k));
        for (int n = 0; n < LANES && k + n < s->negatives; n++)
            most = add_load(loads, s->negative_ids[k + n], by_negative[n], most);
    }
    const int32_t *ids = s->outputs.ids + s->outputs.starts[0];
    for (int p = 0; p < pairs; p++) most = add_load(loads, ids[p], s->positive_g[p], most);
    return most;
}

/* Summed updates can overshoot where one pair at a time would not, and then the vectors
 * grow until they are NaN. A step adds G C to the inputs W and G' W to the outputs C, so
 * it cannot overshoot by more than the spectral norm of G. That norm is at most
 * sqrt(a b), where a and b are the largest loads of an input and of an output (Schur's
 * bound). A step whose bound exceeds STEP_LIMIT is shortened to it as a whole, which keeps
 * its direction. Ids that share a slot only raise the bound. */
INLINE void limit_step(const step *s, int pairs) {
    float all = 0;
    const float a = largest_input_load(s, &all);
    if (a * all <= STEP_LIMIT * STEP_LIMIT) return; /* the usual case; b is at most `all` */
    const float b = largest_output_load(s, pairs);
    if (a * b <= STEP_LIMIT * STEP_LIMIT) return;
    float scale = STEP_LIMIT / sqrtf(a * b);
    for (int p = 0; p < pairs; p += LANES) AT(s->positive_g + p) *= scale;
    for (int i = 0; i < STEP_ROWS * s->columns; i += LANES) AT(s->negative_g + i) *= scale;
}

INLINE int list_vectors(const float **list, int count, const step *s, const float *matrix,
                        const int32_t *ids, int id_count) {
    if (id_count > MAX_AHEAD - count) id_count = MAX_AHEAD - count;
    for (int i = 0; i < id_count; i++) list[count + i] = matrix + (ptrdiff_t)ids[i] * s->stride;
    return count + id_count;
}

/* Lists the vectors of the next step, in whole groups, and returns their number. Many are in the
 * cache already, but finding out which costs more than fetching them again. */
INLINE int list_next_vectors(const step *s, const float *list[MAX_AHEAD]) {
    const int32_t *ins = s->inputs.starts + s->rows, *outs = s->outputs.starts + s->rows;
    const int rows = s->next_rows;
    if (!rows) return 0;
    int count = list_vectors(list, 0, s, s->outputs.matrix, s->negative_ids + s->negatives,
                             s->negatives);
    count = list_vectors(list, count, s, s->inputs.matrix, s->inputs.ids + ins[0],
                         ins[rows] - ins[0]);
    count = list_vectors(list, count, s, s->outputs.matrix, s->outputs.ids + outs[0],
                         outs[rows] - outs[0]);
    while (count % AHEAD_GROUP) list[count++] = s->hidden;
    return count;
}

/* For writing: that takes the line from another thread's cache once, not twice. */
INLINE void prefetch_group(const float *const *vectors, int j) {
    UNROLL for (int n = 0; n < AHEAD_GROUP; n++) __builtin_prefetch(vectors[n] + j, 1, 2);
}

/* Moves the negatives one after the other, and fills `gradient` with their part of each row's
 * gradient. That is both products of G in one sweep, which loads a coefficient once for two uses.
 * The sweep also prefetches the next step's vectors, a few lines at a time, since a burst of
 * prefetches would stall on the core's few miss buffers. */
INLINE void update_negatives(const step *s, float *const x[], int width) {
    const float *next[MAX_AHEAD];
    const int next_count = list_next_vectors(s, next);
    for (int j = 0; j < width; j += LANES) {
        int fetched = j % STEP_PADDING == 0 ? 0 : next_count; /* once for each cache line */
        vec xj[STEP_ROWS], sums[STEP_ROWS] = {{0}};
        UNROLL for (int i = 0; i < STEP_ROWS; i++) xj[i] = AT(x[i] + j);
        for (int k = 0; k < s->negatives; k++) {
            if (fetched < next_count) {
                prefetch_group(next + fetched, j);
                fetched += AHEAD_GROUP;
            }
            const float *g = s->negative_g + negative_cell(0, k);
            float *z = negative_vector(s, k) + j;
            vec old = AT(z);
            vec moved[2] = {old, {0}}; /* two sums, so that an addition need not await the last */
            UNROLL for (int i = 0; i < STEP_ROWS; i++) {
                vec gi = splat(g[i * STEP_PADDING]);
                IN_REGISTER(gi);
                sums[i] += gi * old;
                moved[i % 2] += gi * xj[i];
            }
            AT(z) = moved[0] + moved[1];
        }
        for (; fetched < next_count; fetched += AHEAD_GROUP) prefetch_group(next + fetched, j);
        UNROLL for (int i = 0; i < STEP_ROWS; i++) AT(s->gradient + i * s->stride + j) = sums[i];
    }
}

/* Moves `count` outputs from position p on, and writes to `to` the row's gradient with their
 * part of it added, plus x times `x_share`. */
INLINE void move_outputs(const step *s, int p, const int count, const float *x,
                         const float *gradient, float *to, float x_share, int width) {
    float *outputs[GROUP];
    vec g[GROUP];
    UNROLL for (int n = 0; n < count; n++) {
        outputs[n] = vector_of(s, &s->outputs, p + n);
        g[n] = splat(s->positive_g[p + n - s->outputs.starts[0]]);
    }
    for (int j = 0; j < width; j += LANES) {
        vec xj = AT(x + j), sum = AT(gradient + j);
        UNROLL for (int n = 0; n < count; n++) {
            vec c = AT(outputs[n] + j);
            IN_REGISTER(c);
            sum += g[n] * c;
            AT(outputs[n] + j) = c + g[n] * xj;
        }
        AT(to + j) = sum + x_share * xj;
    }
}

/* Row by row: the outputs move, and the inputs take the whole gradient of their row.
 * A row's only input is x itself, and takes it in the last sweep. */
INLINE void update_rows(const step *s, float *const x[], int width) {
    for (int i = 0; i < s->rows; i++) {
        float *gradient = s->gradient + i * s->stride;
        const int first = s->inputs.starts[i], inputs = s->inputs.starts[i + 1] - first;
        int p = s->outputs.starts[i], left = s->outputs.starts[i + 1] - p;
        for (; left > GROUP; p += GROUP, left -= GROUP)
            move_outputs(s, p, GROUP, x[i], gradient, gradient, 0, width);
        float *to = inputs == 1 ? x[i] : gradient;
        UNROLL for (int count = 1; count <= GROUP; count++)
            if (count == left) move_outputs(s, p, count, x[i], gradient, to, inputs == 1, width);
        for (p = first; inputs > 1 && p < first + inputs; p++) {
            float *input = vector_of(s, &s->inputs, p);
            for (int j = 0; j < width; j += LANES) AT(input + j) += AT(gradient + j);
        }
    }
}

TARGET double STEP_NAME(const step *given) {
    const step copy = *given, *s = &copy; /* so that no store to a vector can alias it */
    const int width = (s->dim + LANES - 1) / LANES * LANES;
    const int pairs = s->outputs.starts[s->rows] - s->outputs.starts[0];
    float *x[STEP_ROWS];
    find_hidden(s, x, width);
    score_negatives(s, x, width);
    score_outputs(s, x, width);
    count_negatives(s);
    double loss = s->wants_loss ? loss_of_scores(s, pairs) : 0;
    scores_to_coefficients(s, pairs);
    limit_step(s, pairs);
    update_negatives(s, x, width);
    update_rows(s, x, width);
    return loss;
}
