#pragma once

#include <inttypes.h>

#include "frame/column.h"

/* Fails unless `codes` has `length` integers from zero up to `limit`, with gaps only if allowed. */
static inline wb_status wb_codes_check(const wb_column *codes, int64_t length, int64_t limit,
                                       bool allow_gaps, wb_call *call) {
    WB_REQUIRE(codes->storage == WB_INT && codes->length == length &&
                   (allow_gaps || !codes->missing),
               call, "expected an integer code for each of %" PRId64 " rows", length);
    const int64_t *values = codes->values->data;
    for (int64_t row = 0; row < length; row++) {
        if ((values[row] < 0 || values[row] >= limit) && wb_column_has(codes, row)) {
            return wb_call_fail(call, WB_INDEX, "code %" PRId64 " is outside 0 to %" PRId64,
                                values[row], limit - 1);
        }
    }
    return WB_OK;
}
