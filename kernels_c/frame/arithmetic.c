#include <inttypes.h>
#include <math.h>

#include "frame/pair.h"

/* The remainder takes the divisor's sign, as in Python. */
static double float_remainder(double a, double b) {
    double remainder = fmod(a, b);
    return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

/* Flooring `a / b` would be wrong where the quotient rounds up to a whole number, as 1 / 0.1 does.
 */
static double float_floor_divide(double a, double b) {
    if (b == 0) {
        return a / b;
    }
    double remainder = fmod(a, b);
    double quotient = round((a - remainder) / b);
    return remainder != 0 && (remainder < 0) != (b < 0) ? quotient - 1 : quotient;
}

static inline double float_result(wb_arithmetic operation, double a, double b) {
    switch (operation) {
    case WB_ADD:
        return a + b;
    case WB_SUBTRACT:
        return a - b;
    case WB_MULTIPLY:
        return a * b;
    case WB_DIVIDE:
        return a / b;
    case WB_FLOOR_DIVIDE:
        return float_floor_divide(a, b);
    case WB_REMAINDER:
        return float_remainder(a, b);
    default:
        return pow(a, b);
    }
}

static wb_status calculate_floats(void *context, int64_t start, int64_t count, wb_call *call) {
    const wb_pair *pair = context;
    double blocks[2][WB_BLOCK_ROWS];
    const double *left = wb_operand_floats(pair->left, start, count, blocks[0]);
    const double *right = wb_operand_floats(pair->right, start, count, blocks[1]);
    double *out = (double *)pair->out->values->data + start;
    wb_arithmetic operation = pair->operation;
    for (int64_t index = 0; index < count; index++) {
        out[index] = float_result(operation, left[index], right[index]);
        if (isnan(out[index])) {
            wb_bitmap_clear(pair->out->validity->data, start + index);
        }
    }
    return WB_OK;
}

typedef enum outcome {
    EXACT,
    UNDEFINED,
    TOO_LARGE,
    NEGATIVE_POWER,
} outcome;

static outcome integer_power(int64_t base, int64_t exponent, int64_t *result) {
    if (exponent < 0) {
        return NEGATIVE_POWER;
    }
    for (*result = 1; exponent > 0; exponent >>= 1) {
        if ((exponent & 1 && __builtin_mul_overflow(*result, base, result)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base))) {
            return TOO_LARGE;
        }
    }
    return EXACT;
}

static outcome integer_divide(bool want_remainder, int64_t a, int64_t b, int64_t *result) {
    if (b == 0) {
        return UNDEFINED;
    }
    /* The processor traps on INT64_MIN / -1. */
    if (b == -1) {
        return __builtin_sub_overflow(0, want_remainder ? 0 : a, result) ? TOO_LARGE : EXACT;
    }
    bool rounded_up = a % b != 0 && (a < 0) != (b < 0);
    *result = want_remainder ? a % b + (rounded_up ? b : 0) : a / b - rounded_up;
    return EXACT;
}

static inline outcome integer_result(wb_arithmetic operation, int64_t a, int64_t b,
                                     int64_t *result) {
    switch (operation) {
    case WB_ADD:
        return __builtin_add_overflow(a, b, result) ? TOO_LARGE : EXACT;
    case WB_SUBTRACT:
        return __builtin_sub_overflow(a, b, result) ? TOO_LARGE : EXACT;
    case WB_MULTIPLY:
        return __builtin_mul_overflow(a, b, result) ? TOO_LARGE : EXACT;
    case WB_POWER:
        return integer_power(a, b, result);
    default:
        return integer_divide(operation == WB_REMAINDER, a, b, result);
    }
}

static wb_status calculate_integers(void *context, int64_t start, int64_t count, wb_call *call) {
    static const char *const SYMBOLS[] = {"+", "-", "*", "/", "//", "%", "**"};
    const wb_pair *pair = context;
    int64_t blocks[2][WB_BLOCK_ROWS];
    const int64_t *left = wb_operand_integers(pair->left, start, count, blocks[0]);
    const int64_t *right = wb_operand_integers(pair->right, start, count, blocks[1]);
    int64_t *out = (int64_t *)pair->out->values->data + start;
    wb_arithmetic operation = pair->operation;
    for (int64_t index = 0; index < count; index++) {
        int64_t result = 0;
        outcome found = integer_result(operation, left[index], right[index], &result);
        out[index] = result;
        if (found == EXACT || !wb_column_has(pair->out, start + index)) {
            continue;
        }
        if (found != UNDEFINED) {
            return wb_call_fail(call, found == TOO_LARGE ? WB_OVERFLOW : WB_INVALID,
                                "%" PRId64 " %s %" PRId64 " is not a 64-bit integer; "
                                "multiply by 1.0 first to compute in floats",
                                left[index], SYMBOLS[operation], right[index]);
        }
        wb_bitmap_clear(pair->out->validity->data, start + index);
    }
    return WB_OK;
}

wb_status wb_column_calculate(wb_arithmetic operation, const wb_column *left,
                              const wb_column *right, wb_column *out, wb_call *call) {
    WB_REQUIRE(operation <= WB_POWER, call, "there is no arithmetic operation %d", (int)operation);
    WB_REQUIRE(left->storage != WB_TEXT && right->storage != WB_TEXT, call,
               "arithmetic needs numbers, not text");
    wb_pair pair = {left, right, out, operation};
    if (operation == WB_DIVIDE || left->storage == WB_FLOAT || right->storage == WB_FLOAT) {
        return wb_pair_run(&pair, WB_FLOAT, calculate_floats, call);
    }
    return wb_pair_run(&pair, WB_INT, calculate_integers, call);
}
