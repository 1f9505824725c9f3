/* Plans: fixed lists of instructions over preassigned buffers, run step after step. */
#pragma once

#include "wb_tensor.h"

typedef struct wb_plan wb_plan;

/* Checks and copies `count` instructions, and retains their buffers. */
wb_status wb_plan_create(const wb_instruction *instructions, int64_t count, wb_plan **out,
                         wb_call *call);

/* NULL is harmless. */
void wb_plan_free(wb_plan *plan);

/* Joins a tensor that the instructions use to a stream with one such tensor per step, back to back.
 * Both are contiguous. */
typedef struct wb_port {
    wb_tensor slot;
    wb_tensor stream;
    bool is_output; /* Copied to the stream after each step, instead of from it before. */
} wb_port;

/* Runs steps `*cursor` up to `stop`, advancing `*cursor` after each, and returns early once
 * `seconds` have passed. A step is never cancelled half done. One thread runs a plan at a time. */
wb_status wb_plan_run(const wb_plan *plan, const wb_port *ports, int64_t port_count,
                      int64_t *cursor, int64_t stop, double seconds, wb_call *call);
