/* The rows of each group, laid end to end by a counting sort. */
#pragma once

#include "frame/codes.h"

/* Group g's rows are `rows[starts[g]]` up to `rows[starts[g + 1]]`. */
typedef struct wb_members {
    int64_t *starts;
    int64_t *rows;
} wb_members;

/* Lists the rows in the order given, or in their own if `order` is NULL. */
static inline wb_status wb_members_list(const wb_column *groups, int64_t group_count,
                                        const int64_t *order, wb_scratch *scratch, wb_members *out,
                                        wb_call *call) {
    WB_TRY(wb_codes_check(groups, groups->length, group_count, false, call));
    const int64_t *group_of = groups->values->data;
    WB_TAKE_ZEROED(out->starts, scratch, group_count + 2, call);
    WB_TAKE(out->rows, scratch, groups->length, call);
    for (int64_t row = 0; row < groups->length; row++) {
        out->starts[group_of[row] + 2]++;
    }
    for (int64_t group = 2; group <= group_count; group++) {
        out->starts[group] += out->starts[group - 1];
    }
    for (int64_t index = 0; index < groups->length; index++) {
        int64_t row = order ? order[index] : index;
        out->rows[out->starts[group_of[row] + 1]++] = row;
    }
    return WB_OK;
}
