#include "frame/members.h"
#include "runtime/random.h"
#include "wb_learning.h"

wb_status wb_rows_deal(int64_t length, const wb_column *strata, int64_t stratum_count,
                       const double *shares, int64_t part_count, bool seed_first_part,
                       uint64_t seed, wb_column *out, wb_call *call) {
    WB_REQUIRE(part_count >= 1, call, "rows need at least one part to go to");
    WB_TRY(wb_column_start(WB_INT, length, out, call));
    WB_SCRATCH(scratch);
    int64_t *order;
    double *owed;
    WB_TAKE(order, &scratch, length, call);
    WB_TAKE_ZEROED(owed, &scratch, part_count, call);
    wb_random_order(wb_random_key(seed, UINT64_MAX), length, order);
    const int64_t *stratum_of = NULL;
    if (strata) {
        WB_REQUIRE(strata->length == length, call, "expected a stratum for each row");
        wb_members members;
        WB_TRY(wb_members_list(strata, stratum_count, order, &scratch, &members, call));
        stratum_of = strata->values->data;
        order = members.rows;
    }

    /* Each row goes to the part that is furthest behind its share, so any stretch of the order, and
     * with it any stratum, is shared out fairly. */
    int64_t *parts = out->values->data;
    for (int64_t index = 0; index < length; index++) {
        int64_t row = order[index];
        bool opens_stratum =
            index == 0 || (stratum_of && stratum_of[row] != stratum_of[order[index - 1]]);
        int64_t chosen = 0;
        for (int64_t part = 0; part < part_count; part++) {
            owed[part] += shares[part];
            chosen = owed[part] > owed[chosen] ? part : chosen;
        }
        parts[row] = seed_first_part && opens_stratum ? 0 : chosen;
        owed[parts[row]] -= 1;
    }
    wb_column_finish(out);
    return WB_OK;
}
