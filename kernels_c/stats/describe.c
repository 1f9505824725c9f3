#include "runtime/accuracy.h"
#include "runtime/pool.h"
#include "stats/distribution.h"
#include "stats/moments.h"

/* The finite part of a tally. Values are measured from `origin`, which is zero except for integers
 * so large that floats could not tell them apart. */
typedef struct distribution {
    wb_storage storage;
    const uint64_t *keys;
    const int64_t *counts;
    int64_t size;
    int64_t rows;
    int64_t origin;
} distribution;

static inline double value_at(const distribution *values, int64_t index) {
    uint64_t key = values->keys[index];
    return values->storage == WB_FLOAT ? wb_key_to_float(key)
                                       : (double)(wb_key_to_integer(key) - values->origin);
}

/* Interpolates linearly between the two nearest rows, as NumPy and pandas do. */
static void fill_quantiles(const distribution *values, wb_summary *out) {
    static const double SHARES[] = {0, 0.01, 0.25, 0.5, 0.75, 0.99, 1};
    double *figures[] = {&out->min, &out->q01, &out->q25, &out->median,
                         &out->q75, &out->q99, &out->max};
    int64_t index = 0;
    int64_t rows_through = values->counts[0];
    for (size_t figure = 0; figure < sizeof SHARES / sizeof *SHARES; figure++) {
        double position = SHARES[figure] * (double)(values->rows - 1);
        int64_t row = (int64_t)position;
        double weight = position - (double)row;
        while (rows_through <= row) {
            rows_through += values->counts[++index];
        }
        double below = value_at(values, index);
        double above = weight > 0 && row + 1 == rows_through ? value_at(values, index + 1) : below;
        *figures[figure] = (double)values->origin + wb_interpolate(below, above, weight);
    }
}

/* Fills a block with scaled values and their rows. Returns its length, padded with no weight. */
static int64_t load(const distribution *values, int64_t start, double scale, double *restrict block,
                    double *restrict weights) {
    int64_t count = wb_min(WB_MOMENT_BLOCK, values->size - start);
    for (int64_t index = 0; index < count; index++) {
        block[index] = value_at(values, start + index) * scale;
    }
    for (int64_t index = 0; index < count; index++) {
        weights[index] = values->size == values->rows ? 1 : (double)values->counts[start + index];
    }
    for (; count % WB_MOMENT_LANES; count++) {
        block[count] = weights[count] = 0;
    }
    return count;
}

static int64_t origin_of(wb_storage storage, uint64_t lowest, uint64_t highest) {
    const int64_t exact = (int64_t)1 << 53;
    int64_t low = wb_key_to_integer(lowest);
    int64_t high = wb_key_to_integer(highest);
    return storage == WB_FLOAT ? 0 : low > exact ? low : high < -exact ? high : 0;
}

/* The corrected two-pass method (Chan, Golub and LeVeque, 1983): powers are summed around the
 * rounded mean, then moved to the exact one. */
void wb_outline_measure(wb_storage storage, const uint64_t *keys, const int64_t *counts,
                        int64_t size, wb_outline *out) {
    int64_t origin = origin_of(storage, out->lowest, out->highest);
    const distribution *values =
        &(distribution){storage, keys, counts, size, out->count - out->infinite, origin};
    distribution ends = {storage, (uint64_t[]){out->lowest, out->highest}, .origin = origin};
    double n = (double)values->rows;
    double scale = wb_unit_scale(value_at(&ends, 0), value_at(&ends, 1));
    const wb_moment_loops *loops = WB_DISPATCH(wb_moments);
    double block[WB_MOMENT_BLOCK];
    double weights[WB_MOMENT_BLOCK];
    wb_sum total = {0};
    for (int64_t start = 0; start < values->size; start += WB_MOMENT_BLOCK) {
        loops->add_values(block, weights, load(values, start, scale, block, weights), &total);
    }
    double center =
        out->lowest == out->highest ? value_at(values, 0) * scale : wb_sum_total(total) / n;
    wb_sum powers[4] = {0};
    for (int64_t start = 0; start < values->size; start += WB_MOMENT_BLOCK) {
        int64_t count = load(values, start, scale, block, weights);
        loops->add_powers(block, weights, count, center, powers);
    }
    double shift = wb_sum_total(powers[0]) / n;
    double squares = wb_sum_total(powers[1]) / n;
    double cubes = wb_sum_total(powers[2]) / n;
    double fourths = wb_sum_total(powers[3]) / n;
    double m2 = squares - shift * shift;
    double m3 = cubes - shift * (3 * squares - 2 * shift * shift);
    double m4 = fourths - shift * (4 * cubes - shift * (6 * squares - 3 * shift * shift));

    out->spread = (wb_dispersion){origin, center / scale, shift / scale, sqrt(m2) / scale};
    out->std = sqrt(m2 * n / (n - 1)) / scale;
    out->third = m2 > 0 ? m3 / (m2 * sqrt(m2)) : 0;
    out->fourth = m2 > 0 ? m4 / (m2 * m2) : 0;
}

/* Skew and kurtosis are the G1 and G2 of Joanes and Gill (1998). */
void wb_outline_finish(const wb_outline *outline, wb_summary *out) {
    double n = (double)(outline->count - outline->infinite);
    wb_dispersion spread = outline->spread;
    out->mean = (double)spread.origin + spread.center;
    out->std = n >= 2 ? outline->std : NAN;
    out->skew = out->kurtosis = NAN;
    if (spread.deviation > 0 && n >= 3) {
        out->skew = sqrt(n * (n - 1)) / (n - 2) * outline->third;
    }
    if (spread.deviation > 0 && n >= 4) {
        out->kurtosis = (n - 1) / ((n - 2) * (n - 3)) * ((n + 1) * (outline->fourth - 3) + 6);
    }
}

static void fill_moments(const distribution *values, wb_summary *out) {
    wb_outline outline = {
        .count = values->rows,
        .lowest = values->keys[0],
        .highest = values->keys[values->size - 1],
    };
    wb_outline_measure(values->storage, values->keys, values->counts, values->size, &outline);
    wb_outline_finish(&outline, out);
}

/* Walks inwards from one end, for as long as the values are outliers. */
static void count_tail(const distribution *values, int direction, wb_summary *out) {
    double spread = out->q75 - out->q25;
    double quartile = (direction > 0 ? out->q25 : out->q75) - (double)values->origin;
    double median = out->median - (double)values->origin;
    int64_t rows = 0;
    int64_t isolated = 0;
    for (int64_t step = 0; step + 1 < values->size; step++) {
        int64_t index = direction > 0 ? step : values->size - 1 - step;
        double value = value_at(values, index);
        double inner = value_at(values, index + direction);
        if (!(direction * (quartile - value) > 1.5 * spread)) {
            break;
        }
        rows += values->counts[index];
        if (spread > 0 && fabs(inner - value) > fmax(5 * spread, 2 * fabs(median - inner))) {
            isolated = rows;
        }
    }
    out->outliers += rows;
    out->isolated += isolated;
}

static void fill_lengths(const wb_column *column, const wb_tally *tally, wb_summary *out) {
    double total = 0;
    for (int64_t value = 0; value < tally->size; value++) {
        double length = (double)wb_string_length(
            wb_column_level(column, wb_key_to_integer(tally->keys[value])));
        total += length * (double)tally->counts[value];
        out->min_length = fmin(out->min_length, length);
        out->max_length = fmax(out->max_length, length);
    }
    out->mean_length = total / (double)out->count;
}

static int64_t first_row_of(const wb_column *column, uint64_t key) {
    for (int64_t row = 0; row < column->length; row++) {
        if (wb_column_key(column, row) == key && wb_column_has(column, row)) {
            return row;
        }
    }
    return -1;
}

static void fill_counts(const wb_column *column, const wb_tally *tally, wb_summary *out) {
    int64_t top = 0;
    /* Numbers come in order, so only text can win on a tie. */
    int64_t margin = column->storage != WB_TEXT;
    for (int64_t value = 1; value < tally->size; value++) {
        if (tally->counts[value] >= tally->counts[top] + margin &&
            wb_tally_is_commoner(column, tally, value, top)) {
            top = value;
        }
    }
    for (int64_t value = 0; value < tally->size; value++) {
        out->count += tally->counts[value];
    }
    out->top_count = tally->counts[top];
    out->top_row = first_row_of(column, tally->keys[top]);
    uint64_t zero = column->storage == WB_FLOAT ? wb_key_from_float(0) : wb_key_from_integer(0);
    int64_t place = wb_keys_rank(tally->keys, tally->size, zero) - 1;
    if (column->storage != WB_TEXT && place >= 0 && tally->keys[place] == zero) {
        out->zeros = tally->counts[place];
    }
}

static distribution finite_part(const wb_column *column, const wb_tally *tally, wb_summary *out) {
    distribution values = {column->storage, tally->keys, tally->counts, tally->size, 0, 0};
    if (column->storage == WB_FLOAT) {
        if (isinf(value_at(&values, values.size - 1))) {
            out->infinite += values.counts[--values.size];
        }
        if (values.size > 0 && isinf(value_at(&values, 0))) {
            out->infinite += *values.counts++;
            values.keys++;
            values.size--;
        }
    } else {
        out->lowest = wb_key_to_integer(values.keys[0]);
        out->highest = wb_key_to_integer(values.keys[values.size - 1]);
        values.origin = origin_of(column->storage, values.keys[0], values.keys[values.size - 1]);
    }
    values.rows = out->count - out->infinite;
    return values;
}

void wb_tally_describe(const wb_column *column, const wb_tally *tally, wb_summary *out) {
    *out = (wb_summary){.distinct = tally->size, .top_row = -1};
    out->mean = out->std = out->skew = out->kurtosis = NAN;
    out->min = out->q01 = out->q25 = out->median = out->q75 = out->q99 = out->max = NAN;
    out->min_length = out->mean_length = out->max_length = NAN;
    if (tally->size == 0) {
        return;
    }
    fill_counts(column, tally, out);
    if (column->storage == WB_TEXT) {
        fill_lengths(column, tally, out);
        return;
    }
    distribution values = finite_part(column, tally, out);
    if (values.size > 0) {
        fill_quantiles(&values, out);
        fill_moments(&values, out);
        count_tail(&values, 1, out);
        count_tail(&values, -1, out);
    }
}

typedef struct describe_job {
    const wb_column *const *columns;
    wb_summary *out;
} describe_job;

static wb_status describe_column(void *context, int64_t index, int worker, wb_call *call) {
    const describe_job *job = context;
    const wb_column *column = job->columns[index];
    WB_TALLY(tally);
    WB_TRY(wb_tally_column(column, false, &tally, call));
    wb_tally_describe(column, &tally, &job->out[index]);
    job->out[index].missing = column->missing;
    return WB_OK;
}

wb_status wb_stats_describe(const wb_column *const *columns, int64_t count, wb_summary *out,
                            wb_call *call) {
    return wb_pool_run(count, describe_column, &(describe_job){columns, out}, call);
}
