/* The one parallel loop. */
#pragma once

#include "runtime/call.h"

/* One piece of a parallel loop. `worker` is below `wb_pool_size()` and `count`, and no two pieces
 * run at once with the same value, so it can index per-thread state. */
typedef wb_status (*wb_task)(void *context, int64_t index, int worker, wb_call *call);

/* Runs `task` for each index below `count`, in any order, and stops at the first failure or on
 * cancellation. Loops may nest, and several threads may start loops at once.
 *
 * To keep results independent of the pool's size, cut work into pieces by the shape of the input
 * alone, and combine partial results in index order. */
wb_status wb_pool_run(int64_t count, wb_task task, void *context, wb_call *call);

/* The processors this process may use, going by its affinity and its control group's quota. */
int wb_processor_count(void);
