/* For `*.simd.c` files only. The build defines WB_ISA_NAME and WB_VECTOR_BYTES for each. */
#pragma once

#include <stdint.h>

#define WB_PASTE_TOKENS(a, b) a##_##b
#define WB_PASTE(a, b) WB_PASTE_TOKENS(a, b)

/* The name under which this build exports its table. */
#define WB_VARIANT(name) WB_PASTE(name, WB_ISA_NAME)

/* One register of `type`, which may be loaded from any address that holds a `type`. */
#define WB_VECTOR(type)                                                                            \
    type __attribute__((vector_size(WB_VECTOR_BYTES), aligned(sizeof(type)), may_alias))

#define WB_LANES(type) (WB_VECTOR_BYTES / (int)sizeof(type))

#define WB_INLINE static inline __attribute__((always_inline))

/* Lanes of `a` and `b`, numbered through both. `Word` is the unsigned integer as wide as a lane. */
#ifdef __clang__
#define WB_SHUFFLE(Word, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define WB_SHUFFLE(Word, a, b, ...)                                                                \
    __builtin_shuffle(a, b, (Word __attribute__((vector_size(sizeof a)))){__VA_ARGS__})
#endif

typedef WB_VECTOR(float) wb_floats;

/* The sum of a register's lanes, by halves. */
WB_INLINE float wb_add_lanes(wb_floats sums) {
    float lanes[WB_LANES(float)];
    *(wb_floats *)lanes = sums;
#pragma GCC unroll 4
    for (int half = WB_LANES(float) / 2; half > 0; half /= 2) {
        for (int lane = 0; lane < half; lane++) {
            lanes[lane] += lanes[lane + half];
        }
    }
    return lanes[0];
}
