/* Cumulative and rolling figures. */
#include "frame/column.h"
#include "runtime/accuracy.h"
#include "wb_table.h"

static wb_status accumulate_sums(const wb_column *column, wb_column *out, wb_call *call) {
    bool is_float = column->storage == WB_FLOAT;
    WB_TRY(wb_column_start_like(column, is_float ? WB_FLOAT : WB_INT, out, call));
    wb_sum real = {0};
    int64_t whole = 0;
    for (int64_t row = 0; row < column->length; row++) {
        bool present = wb_column_has(column, row);
        uint64_t key = wb_column_key(column, row);
        if (is_float) {
            wb_sum_add(&real, present ? wb_key_to_float(key) : 0);
            wb_column_set_float(out, row, wb_sum_total(real));
        } else if (__builtin_add_overflow(whole, present ? wb_key_to_integer(key) : 0, &whole)) {
            return wb_call_fail(call, WB_OVERFLOW,
                                "a sum is not a 64-bit integer; cast to float to allow rounding");
        } else {
            ((int64_t *)out->values->data)[row] = whole;
        }
    }
    return WB_OK;
}

static wb_status accumulate_rows(wb_reduction reduction, const wb_column *column, wb_column *out,
                                 wb_call *call) {
    WB_TRY(wb_column_start(WB_INT, column->length, out, call));
    bool fills_gaps = reduction == WB_FIRST || reduction == WB_LAST;
    uint64_t flip = reduction == WB_MAX ? UINT64_MAX : 0;
    uint64_t best = UINT64_MAX;
    int64_t chosen = -1;
    for (int64_t index = 0; index < column->length; index++) {
        int64_t row = reduction == WB_FIRST ? column->length - 1 - index : index;
        bool present = wb_column_has(column, row);
        uint64_t key = fills_gaps ? 0 : wb_column_key(column, row) ^ flip;
        if (present && key <= best) {
            best = key;
            chosen = row;
        }
        ((int64_t *)out->values->data)[row] = chosen;
        if (chosen < 0 || !(present || fills_gaps)) {
            wb_bitmap_clear(out->validity->data, row);
        }
    }
    return WB_OK;
}

wb_status wb_column_accumulate(wb_reduction reduction, const wb_column *column, wb_column *out,
                               wb_call *call) {
    WB_REQUIRE(reduction == WB_FIRST || reduction == WB_LAST ||
                   (column->storage != WB_TEXT && (reduction == WB_SUM || reduction >= WB_MIN)),
               call, "this reduction cannot accumulate over this column");
    WB_TRY(reduction == WB_SUM ? accumulate_sums(column, out, call)
                               : accumulate_rows(reduction, column, out, call));
    wb_column_finish(out);
    return WB_OK;
}

/* Some adjacent rows. `value` is their sum, minimum or maximum; or their mean, with `variation`. */
typedef struct stretch {
    int64_t count;
    double value;
    double variation;
} stretch;

static inline stretch merge(wb_reduction reduction, stretch a, stretch b) {
    if (a.count == 0 || b.count == 0) {
        return a.count ? a : b;
    }
    stretch both = {a.count + b.count, a.value + b.value, 0};
    if (reduction == WB_MIN || reduction == WB_MAX) {
        both.value = (a.value < b.value) == (reduction == WB_MIN) ? a.value : b.value;
    } else if (reduction == WB_STD) {
        /* Chan, Golub and LeVeque (1983). */
        double gap = b.value - a.value;
        double shift = gap * (double)b.count / (double)both.count;
        both.value = a.value + shift;
        both.variation = a.variation + b.variation + gap * shift * (double)a.count;
    }
    return both;
}

static inline stretch single(const wb_column *column, int64_t row) {
    double value = wb_key_to_number(column->storage, wb_column_key(column, row));
    return (stretch){wb_column_has(column, row), value, 0};
}

/* A window is the tail of one block of `window` rows and the head of the next (van Herk, 1992).
 * Nothing is ever subtracted, so a huge or infinite value leaves no trace once it has passed. */
wb_status wb_column_roll(wb_reduction reduction, const wb_column *column, int64_t window,
                         int64_t least, wb_column *out, wb_call *call) {
    WB_REQUIRE(column->storage != WB_TEXT && window >= 1 && least >= 1, call,
               "a rolling figure needs numbers, and a window of at least one row");
    WB_TRY(wb_column_start(WB_FLOAT, column->length, out, call));
    window = wb_min(window, column->length);
    WB_SCRATCH(scratch);
    stretch *tails;
    WB_TAKE_ZEROED(tails, &scratch, window + 1, call);
    for (int64_t start = 0; start < column->length; start += window) {
        int64_t count = wb_min(window, column->length - start);
        stretch head = {0};
        for (int64_t offset = 0; offset < count; offset++) {
            head = merge(reduction, head, single(column, start + offset));
            stretch all = merge(reduction, tails[offset + 1], head);
            double n = (double)all.count;
            wb_column_set_float(out, start + offset,
                                all.count < least      ? NAN
                                : reduction == WB_MEAN ? all.value / n
                                : reduction == WB_STD  ? sqrt(all.variation / (n - 1))
                                                       : all.value);
        }
        for (int64_t offset = count - 1; offset > 0; offset--) {
            tails[offset] = merge(reduction, single(column, start + offset), tails[offset + 1]);
        }
    }
    wb_column_finish(out);
    return WB_OK;
}
