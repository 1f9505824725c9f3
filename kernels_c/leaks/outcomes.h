#pragma once

#include "frame/column.h"

/* Fails unless the outcomes make a table with a number on every row. */
static inline wb_status wb_outcomes_check(const wb_column *const *outcomes, int64_t count,
                                          wb_call *call) {
    WB_TRY(wb_table_check(outcomes, count, call));
    for (int64_t index = 0; index < count; index++) {
        WB_REQUIRE(outcomes[index]->storage != WB_TEXT && !outcomes[index]->missing, call,
                   "an outcome needs a number on every row");
    }
    return WB_OK;
}
