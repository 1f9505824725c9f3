#include <inttypes.h>
#include <math.h>

#include "frame/column.h"
#include "wb_values.h"

enum {
    /* At ten to this power, every integer rounds to zero. */
    MOST_INTEGER_DIGITS = 20
};

typedef struct rounding {
    const wb_column *column;
    int64_t decimals;
    void *out;
} rounding;

static wb_status round_floats(void *context, int64_t start, int64_t count, wb_call *call) {
    const rounding job = *(const rounding *)context;
    const double *values = job.column->values->data;
    double power = pow(10, fabs((double)job.decimals));
    for (int64_t row = start; row < start + count; row++) {
        double scaled = job.decimals < 0 ? values[row] / power : values[row] * power;
        double rounded = job.decimals < 0 ? rint(scaled) * power : rint(scaled) / power;
        /* From 2^52 there is no fraction to lose, and scaling back could only add an error. */
        ((double *)job.out)[row] = fabs(scaled) < 0x1p52 ? rounded : values[row];
    }
    return WB_OK;
}

static wb_status round_integers(void *context, int64_t start, int64_t count, wb_call *call) {
    const rounding job = *(const rounding *)context;
    __int128_t step = 1;
    for (int64_t digit = 0; digit < wb_min(-job.decimals, MOST_INTEGER_DIGITS); digit++) {
        step *= 10;
    }
    for (int64_t row = start; row < start + count; row++) {
        int64_t value =
            wb_column_has(job.column, row) ? ((int64_t *)job.column->values->data)[row] : 0;
        __int128_t size = value < 0 ? -(__int128_t)value : value;
        __int128_t steps = size / step;
        steps += 2 * (size - steps * step) + steps % 2 > step;
        if (__builtin_mul_overflow(value < 0 ? -steps : steps, step, (int64_t *)job.out + row)) {
            return wb_call_fail(call, WB_OVERFLOW, "%" PRId64 " rounds to more than 64 bits hold",
                                value);
        }
    }
    return WB_OK;
}

wb_status wb_column_round(const wb_column *column, int64_t decimals, wb_column *out,
                          wb_call *call) {
    WB_REQUIRE((column->storage == WB_INT || column->storage == WB_FLOAT) && decimals >= -308 &&
                   decimals <= 308,
               call, "rounding needs numbers, and at most 308 places");
    WB_TRY(wb_column_start_like(column, column->storage, out, call));
    wb_column_finish(out);
    wb_block_task task = column->storage == WB_INT ? round_integers : round_floats;
    return wb_blocks_run(column->length, task, &(rounding){column, decimals, out->values->data},
                         call);
}
