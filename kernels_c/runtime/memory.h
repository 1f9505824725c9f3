/* Checked allocation, and scratch memory that frees itself. */
#pragma once

#include <stddef.h>

#include "runtime/call.h"

/* `count` uninitialised items on a 64-byte boundary, to be given to `free`. On failure, records it
 * in `call` and returns NULL. */
void *wb_memory_allocate(int64_t count, int64_t item_size, wb_call *call);

/* Grows `*memory`, which holds `*capacity` items, until it holds `needed`. Keeps its contents. */
wb_status wb_memory_reserve(void **memory, int64_t *capacity, int64_t needed, int64_t item_size,
                            wb_call *call);

#define WB_THREAD_BYTES (2 << 20)

/* WB_THREAD_BYTES that belong to the calling thread until it ends, or NULL after recording the
 * failure. Any other kernel may overwrite them, and so may `wb_call_check`, which can run one. */
void *wb_memory_of_thread(wb_call *call);

/* Allocations that end together. One thread uses a scratch at a time. */
typedef struct wb_scratch {
    void *newest;
} wb_scratch;

void *wb_scratch_take(wb_scratch *scratch, int64_t count, int64_t item_size, bool zeroed,
                      wb_call *call);

void wb_scratch_release(wb_scratch *scratch);

/* Runs `release(&variable)` when the variable leaves scope, so that WB_TRY cannot leak. */
#define WB_SCOPED(release) __attribute__((cleanup(release)))

#define WB_SCRATCH(name) WB_SCOPED(wb_scratch_release) wb_scratch name = {0}

#define WB_TAKE_OR_RETURN(pointer, scratch, count, zeroed, call)                                   \
    do {                                                                                           \
        (pointer) = wb_scratch_take(scratch, count, sizeof *(pointer), zeroed, call);              \
        if (!(pointer)) {                                                                          \
            return WB_NO_MEMORY;                                                                   \
        }                                                                                          \
    } while (0)

/* Points `pointer` at `count` items of scratch, or returns from the enclosing function. */
#define WB_TAKE(pointer, scratch, count, call)                                                     \
    WB_TAKE_OR_RETURN(pointer, scratch, count, false, call)
#define WB_TAKE_ZEROED(pointer, scratch, count, call)                                              \
    WB_TAKE_OR_RETURN(pointer, scratch, count, true, call)

static inline int64_t wb_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t wb_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* How many pieces of `size` cover `count`. */
static inline int64_t wb_pieces(int64_t count, int64_t size) {
    return count / size + (count % size != 0);
}
