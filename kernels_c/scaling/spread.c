/* Means and deviations in one pass over memory. Each strip is summed around its own mean while it
 * is in cache, and strips are merged by the formula of Chan, Golub and LeVeque (1983). */
#include "runtime/accuracy.h"
#include "scaling/loops.h"

/* Squares of values whose size is beyond this, or its inverse, may overflow or vanish. */
static const double SAFE_SIZE = 0x1p400;

typedef struct spread_job {
    const wb_numbers *numbers;
    const double *weights;
    int64_t segment_rows;
    double *units;
    wb_strip_moments *parts; /* For each segment, those of each column. */
} spread_job;

static void merge(wb_strip_moments *total, wb_strip_moments part) {
    if (total->weight == 0) {
        *total = part;
    } else if (part.weight > 0) {
        double distance = (part.origin - total->origin) + (part.offset - total->offset);
        double share = part.weight / (total->weight + part.weight);
        total->squares += part.squares + distance * distance * total->weight * share;
        total->offset += distance * share;
        total->weight += part.weight;
        total->min = part.min < total->min ? part.min : total->min;
        total->max = part.max > total->max ? part.max : total->max;
    }
}

static void add_strip(const void *context, wb_strip *strip) {
    const spread_job *job = context;
    double weights[WB_STRIP_ROWS];
    for (int64_t row = 0; job->weights && row < WB_STRIP_ROWS; row++) {
        weights[row] = row < strip->count ? job->weights[strip->start + row] : 0;
        strip->values[row] = weights[row] > 0 ? strip->values[row] : NAN;
    }
    wb_strip_moments part = WB_DISPATCH(wb_strips)->moments(
        strip->values, job->weights ? weights : NULL, job->units[strip->column]);
    merge(&job->parts[strip->start / job->segment_rows * job->numbers->count + strip->column],
          part);
}

static wb_status measure(spread_job job, wb_spread *out, wb_call *call) {
    int64_t count = job.numbers->count;
    int64_t segments = wb_pieces(job.numbers->rows, job.segment_rows);
    WB_SCRATCH(scratch);
    WB_TAKE_ZEROED(job.parts, &scratch, segments * count, call);
    WB_TRY(wb_numbers_walk(job.numbers, (wb_walk){.task = add_strip, .context = &job}, call));
    for (int64_t column = 0; column < count; column++) {
        wb_strip_moments total = {0};
        for (int64_t segment = 0; segment < segments; segment++) {
            merge(&total, job.parts[segment * count + column]);
        }
        double unit = job.units[column];
        double mean = (total.origin + total.offset) / unit;
        double std = sqrt(fmax(0, total.squares) / total.weight) / unit;
        out[column] = total.weight > 0 ? (wb_spread){total.weight, mean, std, total.min, total.max}
                                       : (wb_spread){0, NAN, NAN, NAN, NAN};
    }
    return WB_OK;
}

wb_status wb_numbers_spread(const wb_numbers *numbers, const double *weights, wb_spread *out,
                            wb_call *call) {
    WB_TRY(wb_numbers_check(numbers, call));
    for (int64_t row = 0; weights && row < numbers->rows; row++) {
        WB_REQUIRE(weights[row] >= 0 && weights[row] < INFINITY, call,
                   "a weight must be finite and not negative, not %g", weights[row]);
    }
    WB_SCRATCH(scratch);
    spread_job job = {
        .numbers = numbers, .weights = weights, .segment_rows = wb_segment_rows(numbers)};
    WB_TAKE(job.units, &scratch, numbers->count, call);
    for (int64_t column = 0; column < numbers->count; column++) {
        job.units[column] = 1;
    }
    WB_TRY(measure(job, out, call));
    bool safe = true;
    for (int64_t column = 0; column < numbers->count; column++) {
        double size = fmax(fabs(out[column].min), fabs(out[column].max));
        if ((size > SAFE_SIZE && size < INFINITY) || (size > 0 && size < 1 / SAFE_SIZE)) {
            job.units[column] = wb_unit_scale(size, size);
            safe = false;
        }
    }
    return safe ? WB_OK : measure(job, out, call);
}
