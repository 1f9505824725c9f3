/* How strongly categories go with other categories, with numbers, and gaps with gaps. */
#include "frame/tally.h"
#include "runtime/accuracy.h"
#include "runtime/pool.h"
#include "wb_stats.h"

enum {
    MANY_CATEGORIES = 20
};

typedef struct matrix_job {
    const wb_column *const *columns;
    int64_t count;
    double *out;
} matrix_job;

static bool is_categorical(const wb_column *column) {
    return column->storage == WB_TEXT || column->storage == WB_BOOL;
}

static int64_t code_limit(const wb_column *column) {
    return column->storage == WB_TEXT ? column->level_count : 2;
}

static inline int64_t code_at(const wb_column *column, int64_t row) {
    return wb_key_to_integer(wb_column_key(column, row));
}

static double count_used(const double *sizes, int64_t limit) {
    double used = 0;
    for (int64_t code = 0; code < limit; code++) {
        used += sizes[code] > 0;
    }
    return used;
}

/* With so few repeats, the corrected figures are all noise. */
static bool is_identifier(double categories, double rows) {
    return categories == rows || (categories > MANY_CATEGORIES && rows < 1.5 * categories);
}

/* Bergsma's (2013) correction. */
static wb_status cramers_v(const wb_column *a, const wb_column *b, double *out, wb_call *call) {
    WB_SCRATCH(scratch);
    WB_COLUMN(cells);
    WB_TALLY(tally);
    int64_t width = code_limit(b);
    double *down;
    double *across;
    WB_TAKE_ZEROED(down, &scratch, code_limit(a), call);
    WB_TAKE_ZEROED(across, &scratch, width, call);
    WB_TRY(wb_column_start(WB_INT, a->length, &cells, call));
    wb_column_finish(&cells);
    cells.length = 0;
    for (int64_t row = 0; row < a->length; row++) {
        if (wb_column_has(a, row) && wb_column_has(b, row)) {
            down[code_at(a, row)]++;
            across[code_at(b, row)]++;
            ((int64_t *)cells.values->data)[cells.length++] =
                code_at(a, row) * width + code_at(b, row);
        }
    }
    WB_TRY(wb_tally_column(&cells, false, &tally, call));
    double phi_squared = -1;
    for (int64_t cell = 0; cell < tally.size; cell++) {
        int64_t number = wb_key_to_integer(tally.keys[cell]);
        double count = (double)tally.counts[cell];
        phi_squared += count * count / (down[number / width] * across[number % width]);
    }
    double n = (double)cells.length;
    double r = count_used(down, code_limit(a)) - 1;
    double k = count_used(across, width) - 1;
    double excess = fmax(0, phi_squared - r * k / (n - 1));
    *out = r < 1 || k < 1 ? NAN
           : is_identifier(fmax(r, k) + 1, n)
               ? 0
               : fmin(1, sqrt(excess / fmin(r - r * r / (n - 1), k - k * k / (n - 1))));
    return WB_OK;
}

/* The root of Kelley's (1935) epsilon squared: the variance that the categories explain, less what
 * as many arbitrary ones would. */
static wb_status correlation_ratio(const wb_column *categories, const wb_column *numbers,
                                   double *out, wb_call *call) {
    WB_SCRATCH(scratch);
    int64_t limit = code_limit(categories);
    double *values;
    double *sizes;
    double *means;
    WB_TAKE(values, &scratch, numbers->length, call);
    WB_TAKE_ZEROED(sizes, &scratch, limit, call);
    WB_TAKE_ZEROED(means, &scratch, limit, call);
    const double *loaded = wb_column_floats(numbers, 0, numbers->length, values);
    double low = INFINITY;
    double high = -INFINITY;
    for (int64_t row = 0; row < numbers->length; row++) {
        values[row] = isfinite(loaded[row]) && wb_column_has(categories, row) ? loaded[row] : NAN;
        low = values[row] < low ? values[row] : low;
        high = values[row] > high ? values[row] : high;
    }
    *out = NAN;
    if (!(low < high)) {
        return WB_OK;
    }
    double scale = wb_unit_scale(low, high);
    double n = 0;
    double mean = 0;
    for (int64_t row = 0; row < numbers->length; row++) {
        values[row] = values[row] * scale - low * scale;
        if (!isnan(values[row])) {
            n++;
            mean += values[row];
            sizes[code_at(categories, row)]++;
            means[code_at(categories, row)] += values[row];
        }
    }
    mean /= n;
    for (int64_t code = 0; code < limit; code++) {
        means[code] /= fmax(1, sizes[code]);
    }
    double within = 0;
    double total = 0;
    for (int64_t row = 0; row < numbers->length; row++) {
        if (!isnan(values[row])) {
            double residual = values[row] - means[code_at(categories, row)];
            within += residual * residual;
            total += (values[row] - mean) * (values[row] - mean);
        }
    }
    double k = count_used(sizes, limit);
    if (k > 1) {
        *out = is_identifier(k, n) ? 0 : sqrt(fmax(0, 1 - within / (n - k) / (total / (n - 1))));
    }
    return WB_OK;
}

static wb_status associate_row(void *context, int64_t row, int worker, wb_call *call) {
    const matrix_job *job = context;
    const wb_column *own = job->columns[row];
    for (int64_t column = 0; is_categorical(own) && column < job->count; column++) {
        const wb_column *other = job->columns[column];
        if (column > row && is_categorical(other)) {
            continue;
        }
        double strength;
        WB_TRY(wb_call_check(call));
        WB_TRY(
            (is_categorical(other) ? cramers_v : correlation_ratio)(own, other, &strength, call));
        strength = column == row && !isnan(strength) ? 1 : strength;
        job->out[row * job->count + column] = job->out[column * job->count + row] = strength;
    }
    return WB_OK;
}

wb_status wb_stats_association(const wb_column *const *columns, int64_t count, double *out,
                               wb_call *call) {
    WB_TRY(wb_table_check(columns, count, call));
    return wb_pool_run(count, associate_row, &(matrix_job){columns, count, out}, call);
}

static wb_status overlap_row(void *context, int64_t row, int worker, wb_call *call) {
    const matrix_job *job = context;
    const uint64_t *own = job->columns[row]->values->data;
    int64_t words = wb_bitmap_words(job->columns[row]->length);
    for (int64_t column = 0; column <= row; column++) {
        const uint64_t *other = job->columns[column]->values->data;
        int64_t both = 0;
        for (int64_t word = 0; word < words; word++) {
            both += own[word] & other[word] ? __builtin_popcountll(own[word] & other[word]) : 0;
        }
        job->out[row * job->count + column] = job->out[column * job->count + row] = (double)both;
    }
    return WB_OK;
}

wb_status wb_stats_overlaps(const wb_column *const *masks, int64_t count, double *out,
                            wb_call *call) {
    for (int64_t index = 0; index < count; index++) {
        const wb_column *mask = masks[index];
        WB_REQUIRE(mask->storage == WB_BOOL && !mask->missing && mask->length == masks[0]->length,
                   call, "overlaps need masks of one length with no gaps");
    }
    return wb_pool_run(count, overlap_row, &(matrix_job){masks, count, out}, call);
}
