/* The core's side of a `wb_host`. */
#pragma once

#include "runtime/memory.h"
#include "wb_compiled.h"

typedef struct wb_reserve {
    void *memory;
    int64_t size;
} wb_reserve;

typedef struct wb_runner {
    wb_host host; /* First, so that a host is its runner. */
    const wb_launch *launch;
    wb_call *call;
    wb_field *fields;
    wb_reserve *reserves; /* One for each field, and a last one for parallel loops. */
} wb_runner;

/* Starts a zeroed runner with its own copy of `fields`. Release it even if this fails. */
wb_status wb_runner_start(wb_runner *runner, const wb_launch *launch, const wb_field *fields,
                          const wb_loop *functions, wb_call *call);

void wb_runner_release(wb_runner *runner);

/* The elements of a field that has memory. */
int64_t wb_field_size(const wb_field *field);

/* Makes `field` describe the row-major `data`, through `starts`, which has room for its
 * components. */
void wb_field_lay_out(wb_field *field, void **starts, char *data);

bool wb_host_distribute(wb_host *host, wb_parallel *loop);

/* `bytes`, up to a whole number of cache lines. */
static inline int64_t wb_whole_lines(int64_t bytes) {
    return wb_pieces(bytes, 64) * 64;
}
