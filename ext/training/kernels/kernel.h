/* The step of step.h, written once for every instruction set.
 * The including file defines STEP_NAME, TARGET, LANES and TILE_VECTORS.
 *
 * Sharing the negatives Z between the rows X turns their part into three small matrix
 * products that stay in the cache: scores Z X', row gradients G' Z and updates G X. */
#include <math.h>
#include <stddef.h>
#include <string.h>

#include "step.h"
#include "vector.h"

#define TILE_ROWS 6
#define GROUP 4 /* the most outputs that move in one sweep over a row */
#define PIECE_LINES 10 /* the most cache lines that one tile prefetches */
#define SLOTS 512 /* of the small tables that are indexed by the low bits of an id */

INLINE float *vector_of(const step *s, const side *side, int position) {
    return side->matrix + (ptrdiff_t)side->ids[position] * s->stride;
}

/* The inner loop of each tile prefetches one piece of the next step's vectors, a little in
 * each turn. A burst of prefetches would stall on the core's few miss buffers. */
typedef struct {
    const float **row, **end;
    const char *idle; /* already in the cache */
    int offset, piece, row_bytes;
} prefetcher;

INLINE const char *next_piece(prefetcher *p) {
    if (p->row == p->end) return p->idle;
    const char *piece = (const char *)*p->row + p->offset;
    p->offset += p->piece;
    if (p->offset >= p->row_bytes) p->row++, p->offset = 0;
    return piece;
}

/* For writing: that takes the line from another thread's cache once, not twice. */
#define PREFETCH(address) __builtin_prefetch(address, 1, 2)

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

/* Fills `negative_g` with scores, 3 negatives by 4 rows at a time. Tiles that overhang
 * read spare rows, and their scores get the weight 0 or are not used. */
INLINE void score_negatives(const step *s, float *const hidden[], int width, prefetcher *ahead) {
    const int pace = ahead->piece * LANES / width + 1;
    for (int i = 0; i < s->rows; i += 4) {
        const float *x[4] = {hidden[i], hidden[i + 1], hidden[i + 2], hidden[i + 3]};
        for (int k = 0; k < s->negatives; k += 3) {
            const float *z[3] = {s->negative_rows[k], s->negative_rows[k + 1],
                                 s->negative_rows[k + 2]};
            vec sums[3][4] = {{{0}}};
            const char *piece = next_piece(ahead);
            for (int j = 0; j < width; j += LANES, piece += pace) {
                PREFETCH(piece);
                vec zj[3] = {AT(z[0] + j), AT(z[1] + j), AT(z[2] + j)};
                UNROLL for (int r = 0; r < 4; r++) {
                    vec xj = AT(x[r] + j);
                    IN_REGISTER(xj);
                    UNROLL for (int n = 0; n < 3; n++) sums[n][r] += xj * zj[n];
                }
            }
            UNROLL for (int n = 0; n < 3; n++)
                *(quad *)(s->negative_g + (k + n) * STEP_COLUMNS + i) = sum_lanes4(sums[n]);
        }
    }
}

/* Fills `negative_n`: how many of a row's pairs each negative stands for. */
INLINE void count_negatives(const step *s) {
    float outputs[STEP_COLUMNS] = {0};
    uint8_t drawn[SLOTS] = {0};
    const int32_t *starts = s->outputs.starts;
    for (int i = 0; i < s->rows; i++) outputs[i] = starts[i + 1] - starts[i];
    for (int k = 0; k < s->negatives; k++) {
        memcpy(s->negative_n + k * STEP_COLUMNS, outputs, sizeof outputs);
        drawn[s->negative_ids[k] & (SLOTS - 1)] = 1;
    }
    for (int i = 0; i < s->rows; i++)
        for (int p = starts[i]; p < starts[i + 1]; p++)
            if (drawn[s->outputs.ids[p] & (SLOTS - 1)])
                for (int k = 0; k < s->negatives; k++)
                    if (s->negative_ids[k] == s->outputs.ids[p])
                        s->negative_n[k * STEP_COLUMNS + i] -= 1;
}

static inline float softplus(float x) { return x > 15 ? x : log1pf(expf(x)); }

INLINE double loss_of_scores(const step *s, int pairs) {
    double loss = 0;
    for (int p = 0; p < pairs; p++) loss += softplus(-s->positive_g[p]);
    for (int k = 0; k < s->negatives; k++)
        for (int i = k * STEP_COLUMNS; i < k * STEP_COLUMNS + s->rows; i++)
            loss += s->negative_n[i] * softplus(s->negative_g[i]);
    return loss;
}

INLINE void scores_to_coefficients(const step *s, int pairs) {
    for (int p = 0; p < pairs; p += LANES)
        AT(s->positive_g + p) = s->lr * sigmoid(-AT(s->positive_g + p));
    for (int k = 0; k < s->negatives; k++)
        for (int i = k * STEP_COLUMNS; i < k * STEP_COLUMNS + s->rows; i += LANES)
            AT(s->negative_g + i) = -s->lr * AT(s->negative_n + i) * sigmoid(AT(s->negative_g + i));
}

INLINE float add_load(float loads[SLOTS], int32_t id, float load, float most) {
    float total = loads[id & (SLOTS - 1)] += load;
    return total > most ? total : most;
}

/* Summed updates can overshoot where one pair at a time would not, and then the vectors
 * grow until they are NaN. A step adds G C to the inputs W and G' W to the outputs C, so
 * it cannot overshoot by more than the spectral norm of G. That norm is at most
 * sqrt(a b), where a is the largest sum of |g| that one input takes part in and b is the
 * same for outputs (Schur's bound). A step whose bound exceeds STEP_LIMIT is shortened
 * to it as a whole, which keeps its direction. Ids that share a slot only raise the bound. */
INLINE void limit_step(const step *s, int pairs) {
    float input_loads[SLOTS] = {0}, output_loads[SLOTS] = {0}, a = 0, b = 0;
    vec row_loads[STEP_COLUMNS / LANES] = {{0}};
    for (int k = 0; k < s->negatives; k++) {
        vec load = {0};
        for (int i = 0; i < s->rows; i += LANES) {
            vec g = AT(s->negative_g + k * STEP_COLUMNS + i);
            load -= g;
            row_loads[i / LANES] -= g;
        }
        b = add_load(output_loads, s->negative_ids[k], sum_lanes(load), b);
    }
    const float *g = s->positive_g;
    for (int i = 0; i < s->rows; i++) {
        float load = row_loads[i / LANES][i % LANES];
        for (int p = s->outputs.starts[i]; p < s->outputs.starts[i + 1]; p++, g++) {
            load += *g;
            b = add_load(output_loads, s->outputs.ids[p], *g, b);
        }
        for (int p = s->inputs.starts[i]; p < s->inputs.starts[i + 1]; p++)
            a = add_load(input_loads, s->inputs.ids[p], load, a);
    }
    if (a * b <= STEP_LIMIT * STEP_LIMIT) return;
    float scale = STEP_LIMIT / sqrtf(a * b);
    for (int p = 0; p < pairs; p += LANES) AT(s->positive_g + p) *= scale;
    for (int i = 0; i < s->negatives * STEP_COLUMNS; i += LANES) AT(s->negative_g + i) *= scale;
}

/* to[m] (+)= sum over k of g[m * g_to + k * g_from] * from[k]. The rows of `to` may
 * repeat, so each is read and written whole, after the sums are made. */
typedef struct {
    float *const *to, *const *from;
    int to_count, from_count;
    const float *g;
    int g_to, g_from, adds;
} product;

INLINE void product_tile(const product p, int m, int j, const int rows, const int vectors,
                         const char *piece, int pace) {
    vec sums[TILE_ROWS][TILE_VECTORS] = {{{0}}};
    const float *g = p.g + m * p.g_to;
    for (int k = 0; k < p.from_count; k++, g += p.g_from, piece += pace) {
        PREFETCH(piece);
        vec from[TILE_VECTORS];
        UNROLL for (int v = 0; v < vectors; v++) from[v] = AT(p.from[k] + j + v * LANES);
        UNROLL for (int r = 0; r < rows; r++)
            UNROLL for (int v = 0; v < vectors; v++) sums[r][v] += g[r * p.g_to] * from[v];
    }
    UNROLL for (int r = 0; r < rows; r++) {
        float *to = p.to[m + r] + j;
        UNROLL for (int v = 0; v < vectors; v++) {
            if (p.adds) sums[r][v] += AT(to + v * LANES);
            AT(to + v * LANES) = sums[r][v];
        }
    }
}

INLINE void product_band(const product p, int m, const int rows, int width, prefetcher *ahead) {
    int j = 0, pace = ahead->piece / p.from_count + 1;
    for (; j + TILE_VECTORS * LANES <= width; j += TILE_VECTORS * LANES)
        product_tile(p, m, j, rows, TILE_VECTORS, next_piece(ahead), pace);
    for (; j < width; j += LANES) product_tile(p, m, j, rows, 1, next_piece(ahead), pace);
}

INLINE void multiply(const product p, int width, prefetcher *ahead) {
    /* Bands of even height: 15 rows run faster as 5 + 5 + 5 than as 6 + 6 + 3. */
    for (int m = 0, bands = (p.to_count + TILE_ROWS - 1) / TILE_ROWS; bands; bands--) {
        int rows = (p.to_count - m + bands - 1) / bands;
        switch (rows) {
            case 6: product_band(p, m, 6, width, ahead); break;
            case 5: product_band(p, m, 5, width, ahead); break;
            case 4: product_band(p, m, 4, width, ahead); break;
            case 3: product_band(p, m, 3, width, ahead); break;
            case 2: product_band(p, m, 2, width, ahead); break;
            default: product_band(p, m, 1, width, ahead);
        }
        m += rows;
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
    float *hidden[STEP_ROWS], *gradient[STEP_ROWS];
    find_hidden(s, hidden, width);
    for (int i = 0; i < STEP_ROWS; i++) gradient[i] = s->gradient + i * s->stride;
    for (int k = 0; k < s->negatives + 2; k++)
        s->negative_rows[k] = k < s->negatives
                                  ? s->outputs.matrix + (ptrdiff_t)s->negative_ids[k] * s->stride
                                  : s->hidden;
    const int row_lines = s->stride / STEP_PADDING;
    const int pieces = (row_lines + PIECE_LINES - 1) / PIECE_LINES;
    prefetcher ahead = {s->ahead, s->ahead + s->ahead_count, (const char *)s->hidden, 0,
                        64 * ((row_lines + pieces - 1) / pieces), 64 * row_lines};

    score_outputs(s, hidden, width);
    score_negatives(s, hidden, width, &ahead);
    count_negatives(s);
    double loss = s->wants_loss ? loss_of_scores(s, pairs) : 0;
    scores_to_coefficients(s, pairs);
    limit_step(s, pairs);
    multiply((product){gradient, s->negative_rows, s->rows, s->negatives, s->negative_g, 1,
                       STEP_COLUMNS, 0},
             width, &ahead);
    multiply((product){s->negative_rows, hidden, s->negatives, s->rows, s->negative_g,
                       STEP_COLUMNS, 1, 1},
             width, &ahead);
    update_rows(s, hidden, width);
    return loss;
}
