/* The loops for one dtype, in plain C that the compiler vectorises. loops.simd.c includes this once
 * for each, after defining DTYPE, its C type Item and, if it is a float, SMALLEST_NORMAL. */

#ifdef SMALLEST_NORMAL
#define Total double
#define Wrapping double
#define HIGHEST INFINITY
#define LOWEST (-INFINITY)
#define IS_NAN(value) ((value) != (value))
#else
#define Total int64_t
/* Unsigned arithmetic gives the same bits as signed, and wraps as NumPy's does. */
#define Wrapping uint64_t
#define HIGHEST INT64_MAX
#define LOWEST INT64_MIN
#define IS_NAN(value) false
#endif

WB_INLINE Total NAME(identity)(wb_reduction kind) {
    return kind == WB_REDUCE_MAX ? LOWEST : kind == WB_REDUCE_MIN ? HIGHEST : kind != WB_REDUCE_SUM;
}

WB_INLINE Total NAME(combine)(wb_reduction kind, Total total, Total item) {
    switch (kind) {
    case WB_REDUCE_SUM:
        return (Total)((Wrapping)total + (Wrapping)item);
    case WB_REDUCE_PRODUCT:
        return (Total)((Wrapping)total * (Wrapping)item);
    case WB_REDUCE_MAX:
        return ((item > total) | IS_NAN(item)) ? item : total;
    default:
        return ((item < total) | IS_NAN(item)) ? item : total;
    }
}

WB_INLINE void NAME(reduce_down)(wb_reduction kind, Total *restrict totals, const Item *in,
                                 int64_t rows, int64_t columns, int64_t stride) {
    for (int64_t column = 0; column < columns; column++) {
        totals[column] = NAME(identity)(kind);
    }
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t column = 0; column < columns; column++) {
            totals[column] = NAME(combine)(kind, totals[column], in[row * stride + column]);
        }
    }
}

/* A long run is folded into lanes, which break the chain of operations. */
WB_INLINE Total NAME(reduce_run)(wb_reduction kind, const Item *in, int64_t count) {
    enum {
        LANES = 32
    };
    Total total = NAME(identity)(kind);
    int64_t folded = count - count % LANES;
    if (folded > 0) {
        Total lanes[LANES];
        NAME(reduce_down)(kind, lanes, in, count / LANES, LANES, LANES);
        for (int half = LANES / 2; half > 0; half /= 2) {
            for (int lane = 0; lane < half; lane++) {
                lanes[lane] = NAME(combine)(kind, lanes[lane], lanes[lane + half]);
            }
        }
        total = lanes[0];
    }
    for (int64_t index = folded; index < count; index++) {
        total = NAME(combine)(kind, total, in[index]);
    }
    return total;
}

#define REDUCTION(name, kind)                                                                      \
    static void NAME(name)(void *totals, const void *in, int64_t rows, int64_t columns,            \
                           int64_t stride) {                                                       \
        if (stride == 1) {                                                                         \
            *(Total *)totals = NAME(reduce_run)(kind, in, rows);                                   \
        } else {                                                                                   \
            NAME(reduce_down)(kind, totals, in, rows, columns, stride);                            \
        }                                                                                          \
    }
REDUCTION(sum, WB_REDUCE_SUM)
REDUCTION(product, WB_REDUCE_PRODUCT)
REDUCTION(max, WB_REDUCE_MAX)
REDUCTION(min, WB_REDUCE_MIN)
#undef REDUCTION

static void NAME(find_extremes)(int64_t *out, const void *in, int64_t rows, int64_t columns,
                                bool largest) {
    for (int64_t row = 0; row < rows; row++) {
        const Item *items = (const Item *)in + row * columns;
        Item best = items[0];
        out[row] = 0;
        for (int64_t index = 1; index < columns && !IS_NAN(best); index++) {
            if (!(largest ? items[index] <= best : items[index] >= best)) {
                best = items[index];
                out[row] = index;
            }
        }
    }
}

static void NAME(add_rows)(void *out, const void *in, const int64_t *positions, int64_t count,
                           int64_t columns, int64_t stride) {
    for (int64_t row = 0; row < count; row++) {
        Item *restrict sums = (Item *)out + positions[row] * stride;
        const Item *items = (const Item *)in + row * stride;
        for (int64_t column = 0; column < columns; column++) {
            sums[column] = (Item)NAME(combine)(WB_REDUCE_SUM, sums[column], items[column]);
        }
    }
}

#ifdef SMALLEST_NORMAL
#include "tensor/updates.typed.h"

static void NAME(row_peaks)(void *peaks, const void *in, int64_t rows, int64_t columns) {
    for (int64_t row = 0; row < rows; row++) {
        const Item *items = (const Item *)in + row * columns;
        ((Item *)peaks)[row] = (Item)NAME(reduce_run)(WB_REDUCE_MAX, items, columns);
    }
}

static void NAME(shift_rows)(void *out, const void *in, const void *shifts, int64_t rows,
                             int64_t columns) {
    for (int64_t row = 0; row < rows; row++) {
        Item *restrict shifted = (Item *)out + row * columns;
        const Item *items = (const Item *)in + row * columns;
        Item shift = ((const Item *)shifts)[row];
        for (int64_t column = 0; column < columns; column++) {
            shifted[column] = items[column] - shift;
        }
    }
}

static void NAME(normalize_rows)(void *items, int64_t rows, int64_t columns) {
    for (int64_t row = 0; row < rows; row++) {
        Item *shares = (Item *)items + row * columns;
        Item total = (Item)NAME(reduce_run)(WB_REDUCE_SUM, shares, columns);
        for (int64_t column = 0; column < columns; column++) {
            shares[column] /= total;
        }
    }
}

static void NAME(surprise)(void *out, const void *exponentials, const void *shifted,
                           const int64_t *labels, int64_t rows, int64_t columns) {
    for (int64_t row = 0; row < rows; row++) {
        const Item *items = (const Item *)exponentials + row * columns;
        Item total = (Item)NAME(reduce_run)(WB_REDUCE_SUM, items, columns);
        ((Item *)out)[row] = log(total) - ((const Item *)shifted)[row * columns + labels[row]];
    }
}
#endif

static const wb_typed_loops NAME(loops) = {
    .reduce = {NAME(sum), NAME(product), NAME(max), NAME(min)},
    .find_extremes = NAME(find_extremes),
    .add_rows = NAME(add_rows),
#ifdef SMALLEST_NORMAL
    .row_peaks = NAME(row_peaks),
    .shift_rows = NAME(shift_rows),
    .normalize_rows = NAME(normalize_rows),
    .surprise = NAME(surprise),
    .update = {NAME(sgd), NAME(adam), NAME(rmsprop)},
#endif
};

#undef DTYPE
#undef Item
#undef SMALLEST_NORMAL
#undef Total
#undef Wrapping
#undef HIGHEST
#undef LOWEST
#undef IS_NAN
