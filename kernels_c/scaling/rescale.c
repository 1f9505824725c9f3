/* Rewriting values one by one: along a line, or where they are missing. */
#include "scaling/loops.h"

static void rescale_strip(const void *context, wb_strip *strip) {
    WB_DISPATCH(wb_strips)->rescale(strip->values, ((const wb_line *)context)[strip->column]);
}

wb_status wb_numbers_rescale(const wb_numbers *numbers, const wb_line *lines, const wb_tensor *out,
                             wb_call *call) {
    return wb_numbers_walk(numbers, (wb_walk){rescale_strip, lines, .out = out}, call);
}

typedef struct filling {
    const double *fills;
    int64_t count;
} filling;

static void fill_strip(const void *context, wb_strip *strip) {
    const filling *job = context;
    bool is_flag = strip->column >= job->count;
    double fill = is_flag ? 1 : job->fills[strip->column];
    for (int64_t row = 0, count = strip->count; row < count; row++) {
        double value = strip->values[row];
        strip->values[row] = value != value ? fill : is_flag ? 0 : value;
    }
}

wb_status wb_numbers_fill(const wb_numbers *numbers, const double *fills, const int64_t *flagged,
                          int64_t flag_count, const wb_tensor *out, wb_call *call) {
    filling job = {fills, numbers->count};
    return wb_numbers_walk(numbers, (wb_walk){fill_strip, &job, out, flagged, flag_count}, call);
}
