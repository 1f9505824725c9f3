/* Keeping sums accurate, and powers in range. */
#pragma once

#include <math.h>

/* A sum that carries its own rounding error along (Knuth's TwoSum). Starts zeroed. */
typedef struct wb_sum {
    double rounded;
    double error;
} wb_sum;

static inline void wb_sum_add(wb_sum *sum, double value) {
    double total = sum->rounded + value;
    double part = total - sum->rounded;
    sum->error += (sum->rounded - (total - part)) + (value - part);
    sum->rounded = total;
}

static inline double wb_sum_total(wb_sum sum) {
    return isfinite(sum.rounded) ? sum.rounded + sum.error : sum.rounded;
}

/* A power of two that brings values between `low` and `high` near one, so that their squares
 * neither overflow nor vanish. Multiplying by it is exact. */
static inline double wb_unit_scale(double low, double high) {
    int exponent;
    frexp(fmax(fabs(low), fabs(high)), &exponent);
    return ldexp(1, exponent < -1000 ? 1000 : exponent > 1000 ? -1000 : -exponent);
}

/* The point `weight` of the way from `below` to `above`, rounded as NumPy rounds it. */
static inline double wb_interpolate(double below, double above, double weight) {
    double gap = above - below;
    if (weight == 0 || below == above) {
        return below;
    }
    return isinf(gap)     ? below * (1 - weight) + above * weight
           : weight < 0.5 ? below + gap * weight
                          : above - gap * (1 - weight);
}
