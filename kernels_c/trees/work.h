/* Sharing out the work on a node, which is often too little to be worth it. */
#pragma once

#include "runtime/pool.h"

/* As `wb_pool_run`, but inline unless the loop takes some microseconds. `work` is about how many
 * rows or bins it visits. */
static inline wb_status wb_work_run(int64_t count, int64_t work, wb_task task, void *context,
                                    wb_call *call) {
    if (count > 1 && work >= 2048) {
        return wb_pool_run(count, task, context, call);
    }
    for (int64_t index = 0; index < count; index++) {
        WB_TRY(task(context, index, 0, call));
    }
    return WB_OK;
}
