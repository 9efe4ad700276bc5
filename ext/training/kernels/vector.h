/* Vectors of LANES floats in the vector extension of GCC and Clang.
 * The including file defines LANES, and TARGET as the instruction set's attribute. */
#ifndef CTXOPT_VECTOR_H
#define CTXOPT_VECTOR_H

#include <stdint.h>

#define INLINE static inline __attribute__((always_inline)) TARGET
#define UNROLL _Pragma("GCC unroll 16")

typedef float vec __attribute__((vector_size(4 * LANES), may_alias));
typedef int32_t ivec __attribute__((vector_size(4 * LANES)));
typedef float quad __attribute__((vector_size(16), may_alias));

#define AT(pointer) (*(vec *)(pointer))

#if defined(__clang__)
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
typedef int32_t iquad __attribute__((vector_size(16)));
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (iquad){__VA_ARGS__})
#endif

/* Keeps GCC from loading a vector again for each use, which would make loads the bottleneck. */
#if defined(__x86_64__)
#define IN_REGISTER(v) __asm__("" : "+x"(v))
#else
#define IN_REGISTER(v)
#endif

INLINE vec splat(float x) { return x - (vec){0}; }

INLINE vec choose(ivec mask, vec yes, vec no) {
    return (vec)((mask & (ivec)yes) | (~mask & (ivec)no));
}

INLINE quad fold(vec v) {
    union {
        vec whole;
        quad parts[LANES / 4];
    } u = {v};
    quad sum = u.parts[0];
    UNROLL for (int i = 1; i < LANES / 4; i++) sum += u.parts[i];
    return sum;
}

INLINE float sum_lanes(vec v) {
    quad q = fold(v);
    q += SHUFFLE(q, q, 2, 3, 0, 1);
    return q[0] + q[1];
}

/* The lane sums of four vectors, for little more than the price of one. */
INLINE quad sum_lanes4(const vec v[4]) {
    quad a = fold(v[0]), b = fold(v[1]), c = fold(v[2]), d = fold(v[3]);
    quad ab = SHUFFLE(a, b, 0, 4, 1, 5) + SHUFFLE(a, b, 2, 6, 3, 7);
    quad cd = SHUFFLE(c, d, 0, 4, 1, 5) + SHUFFLE(c, d, 2, 6, 3, 7);
    return SHUFFLE(ab, cd, 0, 1, 4, 5) + SHUFFLE(ab, cd, 2, 3, 6, 7);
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
