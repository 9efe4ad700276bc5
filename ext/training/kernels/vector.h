/* Vectors of LANES floats in the vector extension of GCC and Clang.
 * The including file defines LANES, and TARGET as the instruction set's attribute. */
#ifndef CTXOPT_VECTOR_H
#define CTXOPT_VECTOR_H

#include <stdint.h>

#define INLINE static inline __attribute__((always_inline)) TARGET
#define UNROLL _Pragma("GCC unroll 16")

typedef float vec __attribute__((vector_size(4 * LANES), may_alias));
typedef int32_t ivec __attribute__((vector_size(4 * LANES)));
typedef int32_t unaligned_ivec __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef float quad __attribute__((vector_size(16), may_alias));

#define AT(pointer) (*(vec *)(pointer))

/* PICK(a, b, i, j) holds lanes i and j of a, and then those of b, in each group of four lanes. */
#define QUAD_LANES(first, i, j) first + i, first + j, LANES + first + i, LANES + first + j
#if LANES == 4
#define PICKED_LANES(i, j) QUAD_LANES(0, i, j)
#elif LANES == 8
#define PICKED_LANES(i, j) QUAD_LANES(0, i, j), QUAD_LANES(4, i, j)
#else
#define PICKED_LANES(i, j) \
    QUAD_LANES(0, i, j), QUAD_LANES(4, i, j), QUAD_LANES(8, i, j), QUAD_LANES(12, i, j)
#endif
#if defined(__clang__)
#define PICK(a, b, i, j) __builtin_shufflevector(a, b, PICKED_LANES(i, j))
#else
#define PICK(a, b, i, j) __builtin_shuffle(a, b, (ivec){PICKED_LANES(i, j)})
#endif

/* Keeps GCC from loading a vector again for each use, which would make loads the bottleneck. */
#if defined(__x86_64__)
#define IN_REGISTER(v) __asm__("" : "+v"(v))
#else
#define IN_REGISTER(v)
#endif

INLINE vec splat(float x) { return x - (vec){0}; }

INLINE vec choose(ivec mask, vec yes, vec no) {
    return (vec)((mask & (ivec)yes) | (~mask & (ivec)no));
}

/* The sum of a vector's groups of four lanes. */
INLINE quad sum_quads(vec v) {
    union {
        vec whole;
        quad parts[LANES / 4];
    } u = {v};
    quad sum = u.parts[0];
    UNROLL for (int i = 1; i < LANES / 4; i++) sum += u.parts[i];
    return sum;
}

/* The lane sums of four vectors, for little more than the price of one. */
INLINE quad sum_lanes4(const vec v[4]) {
    vec ab = PICK(v[0], v[1], 0, 1) + PICK(v[0], v[1], 2, 3);
    vec cd = PICK(v[2], v[3], 0, 1) + PICK(v[2], v[3], 2, 3);
    return sum_quads(PICK(ab, cd, 0, 2) + PICK(ab, cd, 1, 3));
}

/* 1 / (1 + e^-x), within 2e-6. With -x = k ln 2 + r and |r| <= ln 2 / 2, e^-x is
 * 2^k e^r: the first factor is written as an exponent, the second is a Taylor series.
 * The clamp keeps the result, and so the updates, clear of slow subnormal numbers. */
INLINE vec sigmoid(vec x) {
    const float rounder = 12582912.0f; /* adding 1.5 * 2^23 leaves k in the low bits */
    vec t = choose(x > 16.0f, splat(-16.0f), choose(x < -16.0f, splat(16.0f), -x));
    vec shifted = t * 1.44269504f + rounder;
    vec r = t - (shifted - rounder) * 0.69314718f;
    vec power = (vec)(((ivec)shifted - (ivec)splat(rounder) + 127) << 23);
    vec series = r * (1.0f / 120) + 1.0f / 24;
    series = (((series * r + 1.0f / 6) * r + 0.5f) * r + 1.0f) * r + 1.0f;
    return 1.0f / (1.0f + power * series);
}

#endif
