/* Two operands of a row-wise operation, either of which may be a scalar. */
#pragma once

#include "frame/column.h"

typedef struct wb_pair {
    const wb_column *left;
    const wb_column *right;
    wb_column *out;
    int operation;
} wb_pair;

/* Starts `pair->out` with the operands' length, missing wherever either of them is. */
wb_status wb_pair_start(const wb_pair *pair, wb_storage storage, wb_call *call);

/* Starts `pair->out`, fills it with `task`, whose context is the pair, and finishes it. */
wb_status wb_pair_run(wb_pair *pair, wb_storage storage, wb_block_task task, wb_call *call);

/* One word of an operand's bitmap, repeating a scalar's bit. A NULL bitmap has every bit set. */
uint64_t wb_operand_word(const wb_column *operand, const wb_buffer *bitmap, int64_t word);

/* As `wb_column_floats` and `wb_column_integers`, repeating a scalar. */
const double *wb_operand_floats(const wb_column *operand, int64_t start, int64_t count,
                                double *block);
const int64_t *wb_operand_integers(const wb_column *operand, int64_t start, int64_t count,
                                   int64_t *block);
