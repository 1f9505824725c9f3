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
