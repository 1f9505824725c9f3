/* The figures of a column that come from sorting it. */
#include "frame/column.h"
#include "frame/sort.h"
#include "runtime/accuracy.h"
#include "runtime/pool.h"
#include "scaling/strips.h"

typedef struct ordering ordering;

struct ordering {
    const wb_numbers *numbers;
    void (*read)(const ordering *job, const uint64_t *keys, int64_t count, double *out);
    const double *shares;
    int64_t figures; /* For each column. */
    double *out;
    uint64_t **spaces; /* Each worker's keys, and as many again for the sort to work in. */
    wb_scratch *memories;
};

static wb_status order_column(void *context, int64_t column, int worker, wb_call *call) {
    const ordering *job = context;
    int64_t rows = job->numbers->rows;
    if (!job->spaces[worker]) {
        WB_TAKE(job->spaces[worker], &job->memories[worker], 2 * rows, call);
    }
    uint64_t *keys = job->spaces[worker];
    int64_t count = 0;
    wb_strip strip;
    for (strip.start = 0; strip.start < rows; strip.start += WB_STRIP_ROWS) {
        strip.count = wb_min(WB_STRIP_ROWS, rows - strip.start);
        wb_strip_load(job->numbers, column, &strip);
        for (int64_t row = 0; row < strip.count; row++) {
            keys[count] = wb_key_from_float(strip.values[row]);
            count += !isnan(strip.values[row]);
        }
    }
    WB_TRY(wb_keys_sort_with(keys, NULL, count, keys + rows, call));
    double *out = job->out + column * job->figures;
    for (int64_t figure = 0; figure < job->figures; figure++) {
        out[figure] = NAN;
    }
    if (count > 0) {
        job->read(job, keys, count, out);
    }
    return WB_OK;
}

static wb_status order_columns(ordering job, wb_call *call) {
    WB_TRY(wb_numbers_check(job.numbers, call));
    int workers = wb_pool_size();
    WB_SCRATCH(scratch);
    WB_TAKE_ZEROED(job.spaces, &scratch, workers, call);
    WB_TAKE_ZEROED(job.memories, &scratch, workers, call);
    wb_status status = wb_pool_run(job.numbers->count, order_column, &job, call);
    for (int worker = 0; worker < workers; worker++) {
        wb_scratch_release(&job.memories[worker]);
    }
    return status;
}

static void read_quantiles(const ordering *job, const uint64_t *keys, int64_t count, double *out) {
    for (int64_t figure = 0; figure < job->figures; figure++) {
        double position = job->shares[figure] * (double)(count - 1);
        int64_t row = (int64_t)position;
        double above = wb_key_to_float(keys[wb_min(row + 1, count - 1)]);
        out[figure] = wb_interpolate(wb_key_to_float(keys[row]), above, position - (double)row);
    }
}

wb_status wb_numbers_quantiles(const wb_numbers *numbers, const double *shares, int64_t share_count,
                               double *out, wb_call *call) {
    for (int64_t index = 0; index < share_count; index++) {
        WB_REQUIRE(shares[index] >= 0 && shares[index] <= 1, call,
                   "a share must be from 0 to 1, not %g", shares[index]);
    }
    return order_columns((ordering){numbers, read_quantiles, shares, share_count, .out = out},
                         call);
}

static void read_mode(const ordering *job, const uint64_t *keys, int64_t count, double *out) {
    int64_t longest = 0;
    for (int64_t row = 0; row < count; row++) {
        if (keys[row] == keys[row - longest]) {
            *out = wb_key_to_float(keys[row]);
            longest++;
        }
    }
}

wb_status wb_numbers_modes(const wb_numbers *numbers, double *out, wb_call *call) {
    return order_columns((ordering){numbers, read_mode, .figures = 1, .out = out}, call);
}
