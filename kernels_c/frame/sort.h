#pragma once

#include "runtime/call.h"

/* Sorts `keys` in ascending order. `rows` may be NULL; if not, it is moved
 * along with the keys, and rows with equal keys keep their order. */
wb_status wb_keys_sort(uint64_t *keys, uint32_t *rows, int64_t count, wb_call *call);

/* The same, lent `count` keys of working space. */
wb_status wb_keys_sort_with(uint64_t *keys, uint32_t *rows, int64_t count, uint64_t *space,
                            wb_call *call);
