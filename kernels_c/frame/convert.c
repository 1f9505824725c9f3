/* Numbers to other numbers. */
#include <inttypes.h>
#include <math.h>

#include "frame/column.h"
#include "wb_values.h"

typedef struct conversion {
    const wb_column *column;
    bool rounding;
    wb_column *out;
} conversion;

static wb_status convert_block(void *context, int64_t start, int64_t count, wb_call *call) {
    const conversion *job = context;
    wb_storage from = job->column->storage;
    void *values = job->out->values->data;
    for (int64_t row = start; row < start + count; row++) {
        uint64_t key = wb_column_key(job->column, row);
        bool present = wb_column_has(job->column, row);
        double number = present ? wb_key_to_number(from, key) : 0;
        int64_t integer = present ? wb_key_to_integer(key) : 0;
        bool fits = number >= -0x1p63 && number < 0x1p63;
        if (job->out->storage == WB_BOOL) {
            ((uint64_t *)values)[row >> 6] |= (uint64_t)(number != 0) << (row & 63);
        } else if (job->out->storage == WB_FLOAT) {
            WB_REQUIRE(from == WB_FLOAT || job->rounding || (fits && (int64_t)number == integer),
                       call, "%" PRId64 " would be rounded in a float", integer);
            ((double *)values)[row] = number;
        } else {
            WB_REQUIRE(from != WB_FLOAT || (fits && (job->rounding || number == rint(number))),
                       call, "%.15g is not a 64-bit integer", number);
            ((int64_t *)values)[row] = from == WB_FLOAT ? (int64_t)rint(number) : integer;
        }
    }
    return WB_OK;
}

wb_status wb_column_convert(const wb_column *column, wb_storage storage, bool rounding,
                            wb_column *out, wb_call *call) {
    WB_REQUIRE(column->storage != WB_TEXT && storage < WB_TEXT, call,
               "text is parsed, not converted");
    WB_TRY(wb_column_start_like(column, storage, out, call));
    wb_column_finish(out);
    return wb_blocks_run(column->length, convert_block, &(conversion){column, rounding, out}, call);
}

typedef struct binning {
    const wb_column *column;
    uint64_t *edges;
    int64_t edge_count;
    int64_t *bins;
} binning;

static wb_status bin_block(void *context, int64_t start, int64_t count, wb_call *call) {
    const binning *job = context;
    for (int64_t row = start; row < start + count; row++) {
        job->bins[row] = wb_keys_rank(job->edges, job->edge_count, wb_column_key(job->column, row));
    }
    return WB_OK;
}

wb_status wb_column_bin(const wb_column *column, const wb_column *edges, wb_column *out,
                        wb_call *call) {
    WB_REQUIRE(column->storage != WB_TEXT && edges->storage == column->storage && !edges->missing,
               call, "binning needs numbers, and edges of the same storage");
    WB_SCRATCH(scratch);
    WB_TRY(wb_column_start_like(column, WB_INT, out, call));
    wb_column_finish(out);
    binning job = {column, NULL, edges->length, out->values->data};
    WB_TRY(wb_column_all_keys(edges, &scratch, &job.edges, call));
    return wb_blocks_run(column->length, bin_block, &job, call);
}
